// These run at the default dt of 1/60 s, with 4 sub-steps.
#include <gmock/gmock.h>

#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

/// A cube `b` of 2 kg, with an inertia of 1/3 kg m^2, and no gravity.
std::string floating_cube(const std::string& keys, const std::string& events = "") {
  return "gravity: [0, 0, 0]\nbodies: {b: {shape: {type: box, size: 1}, mass: 2, " + keys +
         "}}\nevents: {" + events + "}";
}

constexpr const char* sleeping_stack = R"(bodies:
  floor: {type: static, shape: plane}
  b: {shape: {type: box, size: 1}, mass: 1, position: [0, 0, 0.6], repeat: {count: [1, 1, 2], step: [0, 0, 1.1]}}
)";

TEST(Damping, DecaysExponentially) {
  Simulation run(floating_cube(
      "velocity: [1, 0, 0], angular_velocity: [0, 0, 1], linear_damping: 1, angular_damping: 2"));
  run.advance(1);
  EXPECT_NEAR(run.velocity("b").x / std::exp(-1), 1, 0.01);
  EXPECT_NEAR(run.angular_velocity("b").z / std::exp(-2), 1, 0.01);
}

TEST(Gyroscopic, KeepsAngularMomentumUnlessTurnedOff) {
  const std::string scene = floating_cube("inertia: [1, 2, 2.5], angular_velocity: [1, 1, 1]");
  Simulation run(scene);
  const Quatd turn = run.advance(3).orientation("b");
  EXPECT_TRUE(is_near(rotate(turn, scaled(unrotate(turn, run.angular_velocity("b")), {1, 2, 2.5})),
                      {1, 2, 2.5}, 0.03));
  EXPECT_TRUE(
      is_near(Simulation(scene, {"bodies.b.gyroscopic=false"}).advance(3).angular_velocity("b"),
              {1, 1, 1}, 1e-4));
}

TEST(CenterOfMass, IsWhatABodyTurnsAbout) {
  Simulation run(floating_cube("center_of_mass: [1, 0, 0], angular_velocity: [0, 0, 180 deg]"));
  EXPECT_TRUE(is_near(run.advance(0.5).position("b"), {1, -1, 0}, 1e-3));
  EXPECT_TRUE(is_near(run.velocity("b"), {0, 0, 0}));
}

TEST(LockedAxes, IgnoreLoadsAlongThem) {
  Simulation run(floating_cube("lock: [y, rx, rz], euler: [1, 2, 3]",
                               "e: {type: force, body: b, force: [2, 2, 2], torque: [1, 1, 1]}"),
                 {"gravity=[0, 5, 0]"});
  run.advance(1);
  EXPECT_TRUE(is_near(run.velocity("b"), {1, 0, 1}, 1e-4));
  EXPECT_TRUE(is_near(run.angular_velocity("b"), {0, 3, 0}, 1e-3));
}

TEST(LockedAxes, HoldAgainstContacts) {
  Simulation run(R"(bodies:
  floor: {type: static, shape: plane}
  b: {shape: {type: box, size: 1}, position: [0, 0, 1], euler: [0, 30 deg, 0], lock: [rx, ry, rz]})");
  EXPECT_NEAR(run.advance(2).position("b").z, (0.5 + std::sqrt(0.75)) / 2, 2e-3);
}

TEST(Kinematic, FollowsItsKeyframesAndCarriesALoad) {
  Simulation run(R"(bodies:
  lift:
    type: kinematic
    shape: {type: box, size: [4, 4, 0.2]}
    keyframes: [{time: 2, position: [0, 0, 1]}, {time: 6, euler: [0, 0, 90 deg]}]
  b: {shape: {type: box, size: 0.4}, position: [1, 0, 0.3]})");
  EXPECT_TRUE(is_near(run.advance(1).position("lift"), {0, 0, 0.5}, 1e-5));
  EXPECT_TRUE(is_near(run.velocity("b"), {0, 0, 0.5}, 0.01));
  EXPECT_TRUE(is_near(rotate(run.advance(3).orientation("lift"), {1, 0, 0}),
                      {std::sqrt(0.5), std::sqrt(0.5), 0}, 1e-4));
  EXPECT_TRUE(is_near(run.advance(3).position("b"), {0, 1, 1.3}, 0.05));
  EXPECT_TRUE(is_near(run.angular_velocity("lift"), {0, 0, 0}, 1e-4));
}

TEST(Kinematic, AMeshKeepsItsVelocityWhateverItPushes) {
  Simulation run(R"(gravity: [0, 0, 0]
assets: {ram: {shape: {type: box, size: 2}}}
bodies:
  ram: {type: kinematic, asset: ram, velocity: [1, 0, 0]}
  b: {shape: {type: sphere, radius: 0.5}, mass: 1e4, position: [2, 0.3, 0.1]})");
  EXPECT_TRUE(is_near(run.advance(2).position("ram"), {2, 0, 0}, 1e-5));
  EXPECT_TRUE(is_near(run.velocity("b"), {1, 0, 0}, 0.05));
}

TEST(Events, AForceActsForItsDuration) {
  Simulation run(floating_cube(
      "",
      "e: {type: force, time: 0.5, duration: 1, body: b, force: [4, 0, 0], torque: [0, 0, 1]}"));
  EXPECT_TRUE(is_near(run.advance(0.5).velocity("b"), {0, 0, 0}));
  EXPECT_TRUE(is_near(run.advance(2).velocity("b"), {2, 0, 0}, 1e-4));
  EXPECT_TRUE(is_near(run.angular_velocity("b"), {0, 0, 3}, 1e-3));
}

TEST(Events, AnImpulseAtAPointAlsoSpins) {
  Simulation run(
      floating_cube("euler: [0, 0, 90 deg]",
                    "e: {type: impulse, body: b, impulse: [2, 0, 0], point: [0.5, 0, 0]}"));
  EXPECT_TRUE(is_near(run.advance(0.5).velocity("b"), {1, 0, 0}, 1e-5));
  EXPECT_TRUE(is_near(run.angular_velocity("b"), {0, 0, -3}, 1e-4));
}

TEST(Events, SettingsChangeAtTheirTimes) {
  Simulation run(floating_cube("", R"(
    launch: {type: set, time: 1, body: b, velocity: [1, 0, 0], angular_velocity: [0, 2, 0]},
    fall: {type: set, time: 2, gravity: [0, 0, -4], body: b, gravity_scale: 0.5},
    brake: {type: set, time: 3, gravity: [0, 0, 0], body: b, linear_damping: 1, angular_damping: 1})"));
  EXPECT_TRUE(is_near(run.advance(2).position("b"), {1, 0, 0}, 1e-5));
  EXPECT_TRUE(is_near(run.advance(1).velocity("b"), {1, 0, -2}, 1e-4));
  EXPECT_TRUE(is_near(run.advance(1).velocity("b"), Vec3d{1, 0, -2} * std::exp(-1), 0.01));
  EXPECT_TRUE(is_near(run.angular_velocity("b"), {0, 2 * std::exp(-1), 0}, 0.01));
}

TEST(Sleep, FreezesARestingIslandUntilAnEventWakesIt) {
  Simulation run(std::string(sleeping_stack) +
                     "events: {e: {type: impulse, time: 4, body: b/0, impulse: [0, 0, 6]}}",
                 {"solver.sleep=true"});
  const Vec3d asleep = run.advance(3).position("b/1");
  EXPECT_EQ(run.advance(1).position("b/1"), asleep);
  EXPECT_EQ(run.velocity("b/1"), Vec3d{});
  EXPECT_GT(run.advance(0.25).position("b/1").z, asleep.z + 0.3);
}

TEST(Sleep, EndsWhenSomethingHitsTheIsland) {
  Simulation run(std::string(sleeping_stack) +
                     "  ball: {shape: {type: sphere, radius: 0.2}, mass: 50, gravity_scale: 0, "
                     "position: [-20, 0, 0.5], velocity: [5, 0, 0]}",
                 {"solver.sleep=true"});
  EXPECT_EQ(run.advance(3).velocity("b/0"), Vec3d{});
  run.advance(4);
  EXPECT_GT(run.position("b/0").x, 2);
  EXPECT_LT(run.position("b/1").z, 1);
}

TEST(Sleep, EndsWhenTheSupportMovesOrGravityChanges) {
  Simulation lowered(sleeping_stack,
                     {"solver.sleep=true", "bodies.floor.type=kinematic",
                      "bodies.floor.keyframes=[{time: 3}, {time: 5, position: [0, 0, -1]}]"});
  EXPECT_NEAR(lowered.advance(6).position("b/1").z, 0.5, 0.02);
  Simulation lifted(sleeping_stack,
                    {"solver.sleep=true", "events.e={type: set, time: 3, gravity: [0, 0, 2]}"});
  EXPECT_NEAR(lifted.advance(4).velocity("b/1").z, 2, 0.1);
}

TEST(Fault, ANonFiniteStateNamesTheBodyAndStep) {
  Simulation run(floating_cube("", "e: {type: impulse, time: 0.2, body: b, impulse: [3e38, 0, 0]}"),
                 {"bodies.b.mass=1e-3"});
  run.advance(0.2);
  run.step();
  EXPECT_THAT(run.world().fault(0).value_or(""),
              testing::ContainsRegex("\\bb\\b.*1[23]|1[23].*\\bb\\b"));
  EXPECT_TRUE(is_finite(run.position("b")));
  EXPECT_TRUE(is_finite(run.velocity("b")));
}

}  // namespace
}  // namespace kiln
