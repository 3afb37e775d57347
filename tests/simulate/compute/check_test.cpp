// Each test plants a mistake that one CPU thread forgives and a GPU does not.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <stdexcept>

#include "tests/simulate/compute/toy_stages.h"

namespace kiln {
namespace {

void follow_neighbour(const ToyArrays& w, std::int32_t item) {
  w.values[item] = item == 0 ? 1 : w.values[item - 1] + 1;
}
void append_unsorted(const ToyArrays& w, std::int32_t item) {
  w.values[atomic_add(w.counters[0], 1)] = item;
}
void write_own_index(const ToyArrays& w, std::int32_t item) { w.values[item] = item; }
void read_unwritten(const ToyArrays& w, std::int32_t item) { w.values[item] = w.scratch[item]; }

template <auto Kernel>
std::vector<std::int32_t> planted_result(std::unique_ptr<HostDevice> device) {
  return Toy(std::move(device), 32).run([](ToyExecutor& run) {
    run.for_each<Kernel>(toy_items(run), Cost::tiny);
  });
}

template <auto Kernel>
bool check_agrees_with_cpu() {
  return planted_result<Kernel>(make_check_device()) == planted_result<Kernel>(make_cpu_device(1));
}

TEST(Check, ARaceChangesTheResult) {
  EXPECT_TRUE(check_agrees_with_cpu<write_own_index>());
  EXPECT_FALSE(check_agrees_with_cpu<follow_neighbour>());
  EXPECT_FALSE(check_agrees_with_cpu<append_unsorted>());
}

TEST(Check, UnwrittenMemoryReadsAsNanOrAWildIndex) {
  const std::vector<std::int32_t> words = planted_result<read_unwritten>(make_check_device());
  for (const std::int32_t word : words) {
    EXPECT_GT(word, 1 << 30);
    EXPECT_TRUE(std::isnan(std::bit_cast<float>(word)));
  }
  EXPECT_TRUE(std::isnan(std::bit_cast<double>(std::array{words[0], words[1]})));
}

TEST(Check, AHostReadOfADeviceBufferFaults) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto peek = [](const Toy& toy) { return atomic_load(toy.arrays().values[0]); };
  EXPECT_EQ(peek(Toy(make_cpu_device(1), 1)), 0);
  Toy toy(make_check_device(), 1);
  EXPECT_DEATH(peek(toy), "");
  toy.run([](ToyExecutor& run) { run.once<write_own_index>(); });
  EXPECT_DEATH(peek(toy), "");
}

template <class Data>
concept ShowsValues = requires(Data data) { data.values[0]; };

template <class Executor>
concept ReadsValues = requires(Executor run) { run.read(&ToyArrays::values); };

TEST(Check, AHostReadBetweenStagesDoesNotCompile) {
  EXPECT_TRUE(ShowsValues<ToyArrays>);
  EXPECT_FALSE(ReadsValues<ToyExecutor>);
}

TEST(Check, ACopyPastTheEndOfABufferThrows) {
  Toy toy(make_check_device(), 4);
  std::array<std::int32_t, 8> host{};
  EXPECT_THROW(toy.device().download(host.data(), toy.arrays().values.data, sizeof host),
               std::logic_error);
  EXPECT_THROW(toy.device().upload(host.data(), host.data(), sizeof host), std::logic_error);
}

}  // namespace
}  // namespace kiln
