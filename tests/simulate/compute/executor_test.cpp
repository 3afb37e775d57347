#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

#include "core/threads.h"
#include "tests/simulate/compute/toy_stages.h"

namespace kiln {
namespace {

using testing::Each;
using testing::ElementsAre;

void count_visit(const ToyArrays& w, std::int32_t item) { atomic_add(w.values[item], 1); }
void set_counter(const ToyArrays& w, std::int32_t counter, std::int32_t to) {
  w.counters[counter] = to;
}
void count_down(const ToyArrays& w, std::int32_t /*item*/) { --w.counters[0]; }
void keep_value(const ToyArrays& w, std::int32_t item) { w.scratch[item] = w.values[item]; }
void follow_mirror_image(const ToyArrays& w, std::int32_t item) {
  w.values[item] = w.scratch[w.sizes.items - 1 - item] + 1;
}

void number_item(const ToyArrays& w, std::int32_t item) { w.values[item] = item; }
void sum_own_hundred(const ToyArrays& w, std::int32_t item, Group group) {
  const std::int32_t first = 100 * item;
  group.each(100, [&](std::int32_t i) { w.scratch[first + i] = first + i; });
  const auto term = [&](std::int32_t i) { return w.scratch[first + i]; };
  const double sum = group.sum(100, term);
  const double largest = group.largest(100, term);
  group.once([&] {
    w.values[first] = static_cast<std::int32_t>(sum);
    w.values[first + 1] = static_cast<std::int32_t>(largest);
  });
}

/// The parameter counts threads; 0 is the check device.
class AnyDevice : public testing::TestWithParam<int> {
 protected:
  static Toy toy(std::int32_t items) {
    set_thread_count(std::max(GetParam(), 1));
    return {GetParam() == 0 ? make_check_device() : make_cpu_device(GetParam()), items};
  }
};

TEST_P(AnyDevice, VisitsEveryItemOnce) {
  for (const std::int32_t items : {0, 1, 7, 64, 65, 513, 20011}) {
    for (const Cost cost : {Cost::tiny, Cost::light, Cost::heavy, Cost::huge}) {
      const auto visits = toy(items).run(
          [&](ToyExecutor& run) { run.for_each<count_visit>(toy_items(run), cost); });
      EXPECT_EQ(std::ranges::count(visits, 1), items);
    }
  }
}

TEST_P(AnyDevice, AStageSeesAllOfTheOneBefore) {
  constexpr int rounds = 300;
  const auto values = toy(1000).run([](ToyExecutor& run) {
    for (int round = 0; round < rounds; ++round) {
      run.for_each<keep_value>(toy_items(run), Cost::heavy);
      run.for_each<follow_mirror_image>(toy_items(run), Cost::heavy);
    }
  });
  EXPECT_THAT(values, Each(rounds));
}

TEST_P(AnyDevice, CountersBoundAStage) {
  const auto visits = toy(6).run([](ToyExecutor& run) {
    run.for_each<set_counter>(Items::fixed({0, 1}), Cost::tiny, 2);
    run.for_each<set_counter>(Items::fixed({1, 1}), Cost::tiny, 5);
    run.for_each<count_visit>(run.between(0, 1), Cost::huge);
    run.for_each<count_visit>(run.counted(1), Cost::huge);
  });
  EXPECT_THAT(visits, ElementsAre(1, 1, 2, 2, 2, 0));
}

TEST_P(AnyDevice, CountersSteerStages) {
  const auto visits = toy(1).run([](ToyExecutor& run) {
    run.when(0, [] { FAIL(); });
    run.once<set_counter>(4);
    run.when(0, [&] { run.once<count_visit>(); });
    run.repeat_while(0, [&] {
      run.once<count_visit>();
      run.once<count_down>();
    });
  });
  EXPECT_THAT(visits, ElementsAre(5));
}

TEST_P(AnyDevice, GoesOnAfterAListOfStagesThrows) {
  Toy arrays = toy(100);
  EXPECT_THROW(arrays.run([](ToyExecutor&) { throw std::runtime_error("full"); }),
               std::runtime_error);
  EXPECT_THAT(
      arrays.run([](ToyExecutor& run) { run.for_each<count_visit>(toy_items(run), Cost::huge); }),
      Each(1));
}

TEST_P(AnyDevice, AScanGivesEachItemTheSumOfThoseBefore) {
  for (const std::int32_t items : {0, 1, 255, 256, 257, 5003}) {
    const auto sums = toy(items).run([](ToyExecutor& run) {
      run.for_each<number_item>(toy_items(run), Cost::tiny);
      exclusive_scan<&ToyArrays::values, &ToyArrays::totals>(run);
    });
    for (std::int32_t i = 0; i < items; ++i) ASSERT_EQ(sums[i], i * (i - 1) / 2);
  }
}

TEST_P(AnyDevice, AGroupSeesWhatItsThreadsWrote) {
  for (const bool backwards : {false, true}) {
    const auto values =
        toy(300).run([](ToyExecutor& run) { run.for_each_group<sum_own_hundred>(Items::fixed(3)); },
                     {.groups_run_backwards = backwards});
    EXPECT_THAT((std::vector{values[0], values[100], values[200]}),
                ElementsAre(4950, 14950, 24950));
    EXPECT_THAT((std::vector{values[1], values[101], values[201]}), ElementsAre(99, 199, 299));
  }
}

TEST(Group, SumsInItsStatedOrder) {
  // Terms 0 and 32 meet before any other does. In rising order, the large one would absorb the
  // rest.
  const auto term = [](std::int32_t i) { return i == 0 ? 1e30 : i == 32 ? -1e30 : 1.0; };
  EXPECT_EQ(Group().sum(33, term), 31);
}

TEST(Group, SelectsInRisingOrder) {
  std::vector<std::int32_t> kept(10);
  kept.resize(Group().select(
      10, [](std::int32_t i) { return i % 3 == 1; },
      [&](std::int32_t place, std::int32_t i) { kept[place] = i; }));
  EXPECT_THAT(kept, ElementsAre(1, 4, 7));
}

INSTANTIATE_TEST_SUITE_P(, AnyDevice, testing::Values(0, 1, 2, 3, 7));

TEST(Executor, NamesEachStageEvenAnEmptyOne) {
  std::vector<std::string> names;
  Toy(make_cpu_device(1), 1)
      .run(
          [](ToyExecutor& run) {
            run.for_each<count_visit>(Items::fixed(0), Cost::tiny);
            run.once<set_counter>(1);
          },
          {.after_stage = [&](std::string_view name) { names.emplace_back(name); }});
  EXPECT_THAT(names, ElementsAre("count_visit", "set_counter"));
  EXPECT_TRUE(kernel_name<Span<Range>>().starts_with("Span<"));
}

}  // namespace
}  // namespace kiln
