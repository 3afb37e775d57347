// These run at the default dt of 1/60 s, with 4 sub-steps, unless they say otherwise.
#include <fmt/core.h>

#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

constexpr double cube_weight = 2 * standard_gravity;  // N

/// Each test runs under both solvers.
class Joint : public testing::TestWithParam<const char*> {
 protected:
  /// A cube `b` of 2 kg at the origin, with an inertia of 1/3 kg m^2, on a joint `j` to the world.
  static Simulation jointed(const std::string& joint, const std::string& body = "",
                            Sets sets = {}) {
    sets.push_back(std::string("solver.type=") + GetParam());
    return Simulation(fmt::format("bodies: {{b: {{shape: {{type: box, size: 1}}, mass: 2, {}}}}}\n"
                                  "joints: {{j: {{bodies: [world, b], {}}}}}",
                                  body, joint),
                      sets);
  }

  static constexpr const char* no_gravity = "gravity=[0, 0, 0]";
  static constexpr const char* damped = "linear_damping: 3, angular_damping: 3";
};

INSTANTIATE_TEST_SUITE_P(Solvers, Joint, testing::Values("tgs", "pgs"),
                         [](const auto& solver) { return std::string(solver.param); });

double turn_about(Simulation& run, int axis) {
  const Quatd q = run.orientation("b");
  return std::remainder(2 * std::atan2(q.vector()[axis], q.w), 2 * pi);
}

TEST_P(Joint, FixedReportsTheLoadThatItCarries) {
  Simulation run = jointed("type: fixed, anchor: [-1, 0, 0]");
  EXPECT_TRUE(is_near(run.advance(2).position("b"), {0, 0, 0}, 2e-3));
  EXPECT_TRUE(is_near(run.joint_force("j"), {0, 0, cube_weight}, 0.05));
  EXPECT_TRUE(is_near(run.joint_torque("j"), {0, -cube_weight, 0}, 0.05));
}

TEST_P(Joint, FixedBodiesMoveAsOneAndKeepTheirMomentum) {
  Simulation run =
      jointed("type: fixed", "velocity: [0, 2, 0]",
              {no_gravity, "bodies.a={shape: {type: box, size: 1}, mass: 2, position: [-1, 0, 0]}",
               "joints.j.bodies=[a, b]"});
  run.advance(1);
  EXPECT_TRUE(is_near(run.velocity("a") + run.velocity("b"), {0, 2, 0}, 1e-3));
  EXPECT_TRUE(is_near(run.angular_velocity("a"), {0, 0, 2 / (2.0 / 3 + 1)}, 0.02));
  EXPECT_TRUE(is_near(unrotate(run.orientation("a"), run.position("b") - run.position("a")),
                      {1, 0, 0}, 2e-3));
}

TEST_P(Joint, BallHoldsItsAnchorAndLetsItTurn) {
  Simulation run = jointed("type: ball, anchor: [-1, 0, 0]", "angular_velocity: [3, 0, 1]");
  double lowest = 0;
  run.advance(2, [&] {
    EXPECT_TRUE(
        is_near(run.position("b") + rotate(run.orientation("b"), {-1, 0, 0}), {-1, 0, 0}, 0.02));
    lowest = std::min(lowest, run.position("b").z);
  });
  EXPECT_LT(lowest, -0.9);
}

TEST_P(Joint, BallRestsOnItsCone) {
  Simulation run = jointed("type: ball, anchor: [-1, 0, 0], swing_limit: 30 deg", damped,
                           {"gravity=[0, 6, -8]"});
  EXPECT_TRUE(is_near(run.advance(4).position("b"), {std::sqrt(0.75) - 1, 0.3, -0.4}, 0.01));
}

TEST_P(Joint, BallStopsAtItsTwistLimit) {
  Simulation run = jointed("type: ball, twist_limits: [-0.2, 0.5]", "",
                           {"events.e={type: force, body: b, torque: [1, 0, 0]}"});
  EXPECT_NEAR(turn_about(run.advance(3), 0), 0.5, 5e-3);
}

TEST_P(Joint, HingeTurnsOnlyAboutItsAxis) {
  Simulation run = jointed("type: hinge, axis: [0, 3, 4]", "angular_velocity: [5, 5, 5]");
  EXPECT_TRUE(is_near(run.advance(3).angular_velocity("b"), Vec3d{0, 0.6, 0.8} * 7, 0.02));
  EXPECT_TRUE(is_near(run.position("b"), {0, 0, 0}, 2e-3));
}

TEST_P(Joint, HingeRestsOnEitherLimit) {
  const std::string hinge = "type: hinge, anchor: [-1, 0, 0], axis: [0, 1, 0], limits: [-0.3, 0.6]";
  EXPECT_NEAR(turn_about(jointed(hinge).advance(3), 1), 0.6, 5e-3);
  EXPECT_NEAR(turn_about(jointed(hinge, "gravity_scale: -1").advance(3), 1), -0.3, 5e-3);
}

TEST_P(Joint, SliderRunsDownItsAxisToItsLimit) {
  Simulation run =
      jointed("type: slider, axis: [4, 0, -3], limits: [-1, 2]", "angular_velocity: [1, 1, 1]");
  EXPECT_TRUE(is_near(run.advance(0.5).velocity("b"),
                      Vec3d{0.8, 0, -0.6} * (0.3 * standard_gravity), 0.01));
  EXPECT_TRUE(is_near(run.advance(2).position("b"), {1.6, 0, -1.2}, 5e-3));
  EXPECT_TRUE(is_near(run.orientation("b").vector(), {0, 0, 0}, 1e-3));
}

TEST_P(Joint, ASoftLimitGivesByTheLoadOverItsStiffness) {
  Simulation run = jointed(
      "type: slider, axis: [0, 0, 1], limits: [-1, 1], spring: {stiffness: 200, damping: 20}");
  EXPECT_NEAR(run.advance(4).position("b").z, -1 - cube_weight / 200, 1e-3);
}

TEST_P(Joint, DistanceHangsWhereItsKeysSay) {
  const std::pair<const char*, double> lengths[] = {
      {"", 1},
      {"length: 1.2", 1.2},
      {"max: 2", 2},
      {"tolerance: 0.25", 1.25},
      {"spring: {stiffness: 100, damping: 20}", 1 + cube_weight / 100},
      {"tolerance: 0.25, spring: {stiffness: 100, damping: 20}", 1.25 + cube_weight / 100},
      {"drive: {stiffness: 100, damping: 20, target: 3}", 3 + cube_weight / 100}};
  for (const auto& [keys, hanging] : lengths) {
    Simulation run = jointed(std::string("type: distance, anchor: [0, 0, 1], ") + keys);
    EXPECT_NEAR(1 - run.advance(4).position("b").z, hanging, 2e-3) << keys;
    EXPECT_TRUE(is_near(run.joint_force("j"), {0, 0, cube_weight}, 0.05)) << keys;
  }
}

TEST_P(Joint, DistanceIsSlackBetweenItsLimits) {
  Simulation run = jointed("type: distance, anchor: [0, 0, -3], min: 1, max: 4");
  EXPECT_NEAR(run.advance(0.5).velocity("b").z, -0.5 * standard_gravity, 1e-3);
  EXPECT_NEAR(run.advance(1).position("b").z, -2, 2e-3);
}

TEST_P(Joint, D6TreatsEachAxisAsTold) {
  Simulation run =
      jointed("type: d6, x: free, z: {limits: [-0.5, 0]}, swing_y: {limits: [-0.4, 0.2]}",
              "velocity: [1, 1, 0]", {"events.e={type: force, body: b, torque: [1, 1, 1]}"});
  EXPECT_TRUE(is_near(run.advance(2).position("b"), {2, 0, -0.5}, 5e-3));
  EXPECT_TRUE(is_near(run.orientation("b").vector(), {0, std::sin(0.1), 0}, 3e-3));
}

TEST_P(Joint, D6DrivesEachAxisToItsTarget) {
  const char* const axes[] = {"x", "y", "z", "twist", "swing_y", "swing_z"};
  for (int i = 0; i < 6; ++i) {
    Simulation run =
        jointed(fmt::format("type: d6, {}: {{drive: {{stiffness: 200, damping: 30, target: 0.7}}}}",
                            axes[i]),
                "", {no_gravity});
    run.advance(3);
    EXPECT_NEAR(i < 3 ? run.position("b")[i] : turn_about(run, i - 3), 0.7, 2e-3) << axes[i];
  }
}

TEST_P(Joint, AnAccelerationDriveSagsTheSameWhateverTheMass) {
  for (const char* mass : {"bodies.b.mass=0.1", "bodies.b.mass=500"}) {
    Simulation run = jointed(
        "type: slider, axis: [0, 0, 1], drive: {stiffness: 100, damping: 20, acceleration: true}",
        "", {mass});
    EXPECT_NEAR(run.advance(3).position("b").z, -standard_gravity / 100, 1e-3);
  }
}

TEST_P(Joint, ADrivesForceLimitIsInNewtonsWhateverTheStep) {
  for (const Sets& step : {Sets{"dt=1/30", "solver.substeps=1"}, Sets{"dt=1/60"},
                           Sets{"dt=1/500", "solver.substeps=7"}}) {
    const std::string drive = "drive: {damping: 1e5, target_velocity: 50, max_force: 3}";
    Simulation slider = jointed("type: slider, " + drive, "", step);
    EXPECT_NEAR(slider.advance(1).velocity("b").x, 3.0 / 2, 0.01) << step[0];
    EXPECT_NEAR(slider.joint_force("j").x, 3, 0.02) << step[0];
    EXPECT_NEAR(jointed("type: hinge, " + drive, "", step).advance(1).angular_velocity("b").x,
                3 * 3, 0.05)
        << step[0];
  }
}

TEST_P(Joint, EventsChangeADrivesTargets) {
  Simulation motor = jointed("type: hinge, drive: {damping: 50, target_velocity: 8}", "",
                             {"events.e={type: drive, time: 2, joint: j, target_velocity: -3}"});
  EXPECT_NEAR(motor.advance(2).angular_velocity("b").x, 8, 1e-2);
  EXPECT_NEAR(motor.advance(1).angular_velocity("b").x, -3, 1e-2);
  Simulation servo = jointed("type: slider, drive: {stiffness: 200, damping: 40}", "",
                             {"events.e={type: drive, time: 1, joint: j, target: 2}"});
  EXPECT_NEAR(servo.advance(1).position("b").x, 0, 1e-4);
  EXPECT_NEAR(servo.advance(3).position("b").x, 2, 1e-3);
}

// The load grows by a tenth of the weight at a time, so that the joint does not ring.
TEST_P(Joint, BreaksOnlyPastItsThreshold) {
  for (const char* key : {"break_force", "break_torque"}) {
    Sets loads;
    for (int i = 0; i < 10; ++i) {
      loads.push_back(fmt::format(
          "events.e{0}={{type: set, time: {0}/2, body: b, gravity_scale: {1}/10}}", i, i + 1));
    }
    Simulation run = jointed(
        fmt::format("type: fixed, anchor: [-1, 0, 0], {}: {}", key, 0.87 * cube_weight), "", loads);
    EXPECT_FALSE(run.advance(4).broken("j")) << key;
    EXPECT_TRUE(run.advance(0.5).broken("j")) << key;
    EXPECT_LT(run.advance(0.5).position("b").z, -1) << key;
    EXPECT_EQ(run.joint_force("j"), Vec3d{}) << key;
  }
}

TEST_P(Joint, AnEventBreaksItEvenInSleep) {
  Simulation run = jointed("type: fixed", "",
                           {"solver.sleep=true", "events.e={type: break, time: 3, joint: j}"});
  EXPECT_FALSE(run.advance(3).broken("j"));
  EXPECT_NEAR(run.advance(1).velocity("b").z, -standard_gravity, 0.01);
  EXPECT_TRUE(run.broken("j"));
}

TEST_P(Joint, JoinedBodiesCollideOnlyIfAsked) {
  const Sets over_floor{"bodies.floor={type: static, shape: plane, position: [0, 0, -1]}",
                        "joints.j.bodies=[floor, b]"};
  const std::string slider = "type: slider, axis: [0, 0, 1]";
  EXPECT_LT(jointed(slider, "", over_floor).advance(1).position("b").z, -4);
  EXPECT_NEAR(jointed(slider + ", collide: true", "", over_floor).advance(1).position("b").z, -0.5,
              2e-3);
}

}  // namespace
}  // namespace kiln
