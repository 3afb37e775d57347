#include <gmock/gmock.h>
#include <kiln/kiln.h>

#include "tests/api/test_types.h"
#include "tests/api/worlds.h"

namespace kiln::api {
namespace {

RigidBody unit_ball(const Vec3& position, const Vec3& velocity, double mass) {
  const double moment = 0.4 * mass;
  return {.state = {{position}, velocity},
          .mass = mass,
          .inertia = {{{moment, 0, 0}, {0, moment, 0}, {0, 0, moment}}}};
}

TEST(Immediate, AManifoldIsTheSameFromEitherSide) {
  ShapeSet shapes;
  const Collider ball{shapes.add(Primitive::sphere(0.25)), {{100.1, 0, 0.7}}, 7};
  const Mesh cube = Cube().surface();
  for (const int shape : {shapes.add(Primitive::box({1, 1, 1})), shapes.add_hull(cube.vertices),
                          shapes.add_mesh(cube), shapes.add(std::make_shared<Cube>()),
                          shapes.add(std::make_shared<Twin>("cylinder"))}) {
    const Collider block{shape, {{100, 0, 0}}, 3};
    std::vector<Manifold> found;
    shapes.collide(block, ball, 0, found);
    shapes.collide(ball, block, 0, found);
    shapes.collide(block, {ball.shape, {{100, 0, 0.8}}}, 0.04, found);
    ASSERT_EQ(found.size(), 2U) << shape;
    EXPECT_EQ(found[1].body_a, 7);
    EXPECT_NEAR(found[0].points[0].separation, -0.05, 1e-5) << shape;
    EXPECT_LT(length(found[0].normal - Vec3{0, 0, 1}) + length(found[1].normal - Vec3{0, 0, -1}),
              1e-3)
        << shape;
    EXPECT_LT(length(found[0].points[0].position - Vec3{100.1, 0, 0.45}), 1e-3) << shape;
    EXPECT_LT(length(found[1].points[0].position - Vec3{100.1, 0, 0.5}), 1e-3) << shape;
    EXPECT_NEAR(shapes.bounds(block).high.x, 100.5, 1e-5) << shape;
  }
}

// An elastic impact of 1 kg at 4 m/s on 3 kg leaves -2 and 2 m/s, by an impulse of 6 N s.
TEST(Immediate, AnElasticBlowKeepsMomentumAndEnergy) {
  RigidBody bodies[] = {unit_ball({-1, 0, 0}, {4, 0, 0}, 1), unit_ball({1, 0, 0}, {}, 3)};
  Manifold impact{.body_a = 0, .body_b = 1, .normal = {1, 0, 0}, .count = 1, .restitution = 1};
  solve(bodies, {&impact, 1}, {}, {.gravity = {}});
  EXPECT_NEAR(bodies[0].state.velocity.x, -2, 1e-3);
  EXPECT_NEAR(bodies[1].state.velocity.x, 2, 1e-3);
  EXPECT_NEAR(impact.points[0].impulse, 6, 1e-2);
}

TEST(Immediate, ALightBallOnConnectionsHoldsAHeavyOne) {
  const Pin pin(0, 1e9);
  RigidBody bodies[] = {unit_ball({0, 0, -1}, {0.1, 0, 0}, 0.1),
                        unit_ball({0, 0, -3}, {0.3, 0, 0}, 1000)};
  bodies[0].state.angular_velocity = bodies[1].state.angular_velocity = {0, -0.1, 0};
  Connection chain[] = {{.joint = &pin, .body_b = 0, .anchor_b = {{0, 0, 1}}, .memory = {0}},
                        {.joint = &pin,
                         .body_a = 0,
                         .body_b = 1,
                         .anchor_a = {{0, 0, -1}},
                         .anchor_b = {{0, 0, 1}},
                         .memory = {0}}};
  for (int step = 0; step < 60; ++step) solve(bodies, {}, chain);
  EXPECT_NEAR(length(bodies[1].state.pose.position), 3, 1e-3);
  EXPECT_NEAR(chain[0].force.z, 1000.1 * 9.81, 50);
}

TEST(Immediate, AHeavyBallDoesNotSinkALightOne) {
  ShapeSet shapes;
  const int ball = shapes.add(Primitive::sphere(1));
  const Collider floor{shapes.add_plane()};
  RigidBody bodies[] = {unit_ball({0, 0, 1}, {}, 0.1), unit_ball({0, 0, 3}, {}, 1000)};
  std::vector<Manifold> former;
  for (int step = 0; step < 30; ++step) {
    std::vector<Manifold> manifolds;
    const Collider light{ball, bodies[0].state.pose, 0};
    shapes.collide(floor, light, 0.1, manifolds);
    shapes.collide(light, {ball, bodies[1].state.pose, 1}, 0.1, manifolds);
    carry_impulses(former, manifolds);
    solve(bodies, manifolds);
    former = manifolds;
  }
  EXPECT_NEAR(bodies[1].state.pose.position.z, 3, 1e-3);
  EXPECT_NEAR(former[0].points[0].impulse * 60, 1000.1 * 9.81, 1);
}

TEST(Immediate, AConnectionCarriesAWeightUntilItBreaks) {
  const Pin pin(0, 30);
  RigidBody ball = unit_ball({0, 0, 0}, {}, 2);
  Connection hook{
      .joint = &pin, .body_b = 0, .anchor_a = {{0, 0, 1}}, .anchor_b = {{0, 0, 1}}, .memory = {0}};
  for (int step = 0; step < 29; ++step) solve({&ball, 1}, {}, {&hook, 1});
  EXPECT_NEAR(hook.force.z, 2 * 9.81, 0.01);
  EXPECT_NEAR(hook.row_forces[2], 2 * 9.81, 0.01);
  EXPECT_NEAR(ball.state.pose.position.z, 0, 1e-3);
  EXPECT_FALSE(hook.broken);
  for (int step = 0; step < 61; ++step) solve({&ball, 1}, {}, {&hook, 1});
  EXPECT_TRUE(hook.broken);
  EXPECT_NEAR(ball.state.velocity.z, -9.81, 0.01);
}

TEST(Immediate, BadArraysAreRefusedAndLeftAlone) {
  RigidBody ball = unit_ball({}, {}, 1);
  Manifold stray{.body_b = 1, .count = 1};
  EXPECT_THAT(failure_of([&] { solve({&ball, 1}, {&stray, 1}); }),
              testing::HasSubstr("manifolds[0] names no body"));
  ball.force.x = std::numeric_limits<double>::infinity();
  EXPECT_THAT(failure_of([&] { solve({&ball, 1}, {}); }), testing::HasSubstr("not finite"));
  EXPECT_EQ(ball.state.velocity.z, 0);
  EXPECT_THAT(failure_of([] { ShapeSet().add(Primitive::sphere(-1)); }),
              testing::HasSubstr("above 0"));
}

}  // namespace
}  // namespace kiln::api
