#include "tests/fuzz/targets.h"

#include <gtest/gtest.h>

#include "tests/fuzz/mutate.h"
#include "tests/fuzz/small_run.h"

namespace kiln {
namespace {

class Fuzzing : public testing::TestWithParam<const FuzzTarget*> {};

// A target that refused everything, or nothing, would fuzz nothing.
TEST_P(Fuzzing, AcceptsItsFirstSeedAndRefusesSomeMutants) {
  constexpr int mutants = 24;
  const FuzzTarget& target = *GetParam();
  const std::vector<std::string> seeds = target.seeds();
  target.read(seeds.front());
  int refused = 0;
  for (int number = 0; number < mutants; ++number) {
    const std::string input = mutated_input(seeds[number % seeds.size()], number);
    refused += is_accepted([&] { target.read(input); }) ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, mutants);
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzzing, testing::ValuesIn(fuzz_targets()),
                         [](const auto& test) { return std::string(test.param->name); });

}  // namespace
}  // namespace kiln
