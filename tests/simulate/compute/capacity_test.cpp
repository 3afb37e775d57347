#include <gtest/gtest.h>

#include "io/scene/scene_file.h"
#include "simulate/scene/episode.h"
#include "simulate/world/world.h"

namespace kiln {
namespace {

Scene grid_of_balls(const std::string& radius) {
  return parse_scene(
      "{steps: 1, bodies: {ball: {shape: {type: sphere}, repeat: {count: [40, 40, 1], step: [1, 1, "
      "0]}}}}",
      "balls.yaml", {.sets = {"bodies.ball.shape.radius=" + radius}});
}

// Of 1,600 balls that all overlap there are 1,279,200 pairs. The capacity is 2^20 + 128 * 1,600.
TEST(Capacity, AnEpisodePastItIsInvalidOnEveryBackendAndSparesItsNeighbour) {
  const Scene touching = grid_of_balls("0.51");
  const Scene heaped = grid_of_balls("100");
  const SceneModel built = build_model(touching);
  const Params sane = sample_episode(touching, built, 0).params;
  const Params overfull = sample_episode(heaped, build_model(heaped), 0).params;

  const auto alone = make_world(built.model, {});
  alone->start(0, sane);
  for (int step = 0; step < 2; ++step) alone->step();

  for (const Backend backend : {Backend::cpu, Backend::check}) {
    const auto world = make_world(built.model, {.backend = backend, .envs = 2});
    world->start(0, overfull);
    world->start(1, sane);
    for (int step = 0; step < 2; ++step) world->step();
    EXPECT_EQ(world->fault(0), "more than 1253376 pairs of shapes are near each other at step 1");
    EXPECT_EQ(world->fault(1), std::nullopt);
    EXPECT_TRUE(world->save(1) == alone->save(0));

    world->start(0, sane);
    for (int step = 0; step < 2; ++step) world->step();
    EXPECT_TRUE(world->save(0) == alone->save(0));
  }
}

}  // namespace
}  // namespace kiln
