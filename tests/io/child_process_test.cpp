#include "io/file/child_process.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace kiln {
namespace {

TEST(ChildProcess, HandsBackALargeResult) {
  const ChildOutcome outcome = run_in_child_process([] { return std::string(1 << 20, 'k'); });
  EXPECT_EQ(outcome.ending, ChildOutcome::Ending::returned);
  EXPECT_EQ(outcome.result, std::string(1 << 20, 'k'));
}

TEST(ChildProcess, SurvivesACrashAndARunawayAllocation) {
  const auto crash = []() -> std::string { std::abort(); };
  const auto hog = [] { return std::string(std::size_t{4} << 30, 'k'); };
  EXPECT_EQ(run_in_child_process(crash).ending, ChildOutcome::Ending::crashed);
  EXPECT_EQ(run_in_child_process(hog).ending, ChildOutcome::Ending::crashed);
}

}  // namespace
}  // namespace kiln
