#include <gmock/gmock.h>

#include <cfenv>

#include "io/scene/scene_file.h"
#include "selftest/golden_run.h"

namespace kiln {
namespace {

/// The first 30 steps of one episode.
std::string shortened_scene(const GoldenScene& golden) {
  std::string text(golden.text);
  const std::size_t first = text.find("episodes:");
  const std::size_t end = text.find('\n', text.find("steps:"));
  return text.replace(first, end - first, "steps: 30");
}

TEST(Trace, EveryStageLeavesTheSameStateOnEachBackend) {
  for (const GoldenScene& golden : golden_scenes) {
    const GoldenRun scene({golden.name, shortened_scene(golden), golden.solver});
    const std::vector<TracedStage> plain = scene.trace({.lanes = 1});
    ASSERT_GT(plain.size(), 1000U);
    // A link that shares a register with a free body flies with it, until its robot overwrites
    // that.
    const WorldOptions wide{.lanes = golden.text.find("robots:") != std::string_view::npos ? 1 : 0};
    for (const WorldOptions& options : {WorldOptions{.backend = Backend::check}, wide}) {
      const auto stage = first_different_stage(plain, scene.trace(options));
      if (stage) ADD_FAILURE() << golden.name << ": " << stage->name << ", step " << stage->step;
    }
  }
}

TEST(Trace, NamesTheFirstStageThatRoundsDifferently) {
  const Scene scene = parse_scene(
      "{steps: 1, solver: {type: tgs}, "
      "bodies: {ball: {shape: {type: sphere, radius: 1}, velocity: [0.1, 0.3, 0.7]}}}",
      "ball.yaml");
  const SceneModel built = build_model(scene);
  // From step 3 on, each stage that follows a pass over the contacts rounds as it is told.
  const auto trace = [&](int rounding) {
    std::vector<TracedStage> stages;
    const auto note = [&](std::int64_t step, std::string_view name, std::uint64_t state) {
      stages.push_back({step, std::string(name), state});
      std::fesetround(step >= 3 && name.starts_with("SolveContacts") ? rounding : FE_TONEAREST);
    };
    const auto world = make_world(built.model, {.trace = note});
    world->start(0, sample_episode(scene, built, 0).params);
    for (int step = 0; step < 4; ++step) world->step();
    return stages;
  };
  const TracedStage stage =
      first_different_stage(trace(FE_UPWARD), trace(FE_DOWNWARD)).value_or(TracedStage{});
  EXPECT_EQ(stage.name, "IntegratePositions");
  EXPECT_EQ(stage.step, 3);
}

TEST(Trust, NeedsTheHashOfTheCpuAndNoFailure) {
  EXPECT_EQ(why_not_to_trust({.lanes = 4}), std::nullopt);
  EXPECT_THAT(why_not_to_trust({.backend = Backend::cuda, .device = 1 << 20}),
              testing::Optional(testing::HasSubstr("cannot start")));

  const auto round_up_early_on = [](std::int64_t step, std::string_view, std::uint64_t) {
    std::fesetround(step == 2 ? FE_UPWARD : FE_TONEAREST);
  };
  EXPECT_THAT(why_not_to_trust({.trace = round_up_early_on}),
              testing::Optional(testing::HasSubstr("differs from the CPU")));
}

}  // namespace
}  // namespace kiln
