// The same bits on any thread count, lane width, set of envs, backend, compiler and build type.
#include <gtest/gtest.h>

#include <string>

#include "core/threads.h"
#include "selftest/golden_run.h"
#include "simulate/compute/device.h"

namespace kiln {
namespace {

class Golden : public testing::TestWithParam<GoldenScene> {
 protected:
  GoldenOutcome run(const WorldOptions& options, std::int64_t hop = 0) const {
    set_thread_count(options.threads);
    return scene_.run(options, hop);
  }

 private:
  const GoldenRun scene_{GetParam()};
};

TEST_P(Golden, MatchesTheHashOfThisPhysicsRevision) {
  static_assert(physics_revision == 3);
  const GoldenOutcome outcome = run({.envs = golden_envs});
  EXPECT_EQ(outcome.hash(), known_hash(GetParam()))
      << "If the physics changed on purpose, build kiln and run scripts/refresh-hashes";
  EXPECT_EQ(outcome.fault, std::nullopt);
  EXPECT_NE(outcome.episodes[0], outcome.episodes[1]);
}

TEST_P(Golden, NoWayOfRunningChangesABit) {
  const auto alone = run({.lanes = 1}).episodes;
  EXPECT_EQ(run({.envs = 2, .threads = 2, .lanes = 4}).episodes, alone);
  EXPECT_EQ(run({.envs = 5, .threads = 7, .lanes = widest_lanes()}).episodes, alone);
  EXPECT_EQ(run({.backend = Backend::check, .envs = 3}).episodes, alone);
  EXPECT_EQ(run({.envs = 3}, 7).episodes, alone) << "from checkpoints";
}

INSTANTIATE_TEST_SUITE_P(, Golden, testing::ValuesIn(golden_scenes),
                         [](const auto& scene) { return std::string(scene.param.name); });

}  // namespace
}  // namespace kiln
