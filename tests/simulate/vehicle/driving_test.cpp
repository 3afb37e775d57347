#include <fmt/core.h>

#include <array>

#include "tests/simulate/scene/built_scene.h"
#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

constexpr double car_mass = 1200;
constexpr double wheel_radius = 0.35;
constexpr double wheel_inertia = 1.5;

/// Wheelbase 2.7 m and track 1.6 m. It starts at rest on its springs, which sag 0.1 m.
constexpr const char* test_car = R"(
bodies:
  road: {type: static, shape: plane, material: {friction: 0.8}}
  car: {shape: {type: box, size: [4, 1.6, 0.5]}, mass: 1200, position: [0, 0, 0.55]}
vehicles:
  car:
    wheel: {radius: 0.35, inertia: 1.5, travel: 0.3, stiffness: 29430}
    engine: {curve: [[100, 200], [600, 200]]}
    wheels:
      front_left: {position: [1.35, 0.8, -0.3], steered: true, driven: false}
      front_right: {position: [1.35, -0.8, -0.3], steered: true, driven: false}
      rear_left: {position: [-1.35, 0.8, -0.3]}
      rear_right: {position: [-1.35, -0.8, -0.3]}
)";

/// A key that is not the scene's or a body's is the vehicle's.
Simulation drive(Sets sets) {
  for (std::string& set : sets) {
    const auto has = [&](const char* prefix) { return set.starts_with(prefix); };
    if (!std::ranges::any_of(std::array{"bodies", "dt", "gravity", "solver", "joints"}, has)) {
      set.insert(0, "vehicles.car.");
    }
  }
  return Simulation(test_car, sets);
}

/// Tilts gravity in place of the road.
std::string slope(double degrees, double heading = 0) {
  const double along = -standard_gravity * std::sin(degrees * pi / 180);
  return fmt::format("gravity=[{}, {}, {}]", along * std::cos(heading), along * std::sin(heading),
                     -standard_gravity * std::cos(degrees * pi / 180));
}

void expect_within(const char* what, double measured, double exact, double share) {
  fmt::print("{}: {:.6g} for {:.6g}, off by {:.2g}%\n", what, measured, exact,
             100 * std::abs(measured / exact - 1));
  EXPECT_NEAR(measured, exact, share * std::abs(exact)) << what;
}

// Case 26: d = v^2 / (2 mu g). The wheels must lock, or they would grip with the static friction.
TEST(Validation, LockedWheelsBrakeWithSlidingFriction) {
  for (const char* setting : {"dt=1/60", "dt=1/240", "solver=pgs"}) {
    Simulation run = drive({setting, "bodies.car.velocity=[20, 0, 0]", "brake=1",
                            "bodies.road.material={static_friction: 1, dynamic_friction: 0.8}"});
    const double speed = run.advance(2).velocity("car").x;
    EXPECT_EQ(run.channel("wheels/spin"), std::vector<double>(4, 0));
    expect_within("time", 2 * 20 / (20 - speed), 2.54842, 0.03);
    expect_within(setting, run.advance(2).position("car").x, 25.4842, 0.03);
  }
}

// Case 27: R = L / tan(steer), and each front wheel is square to the line to that centre.
TEST(Validation, AckermannSteeringTurnsAboutOnePoint) {
  Simulation run = drive({"steer=20 deg", "bodies.car.velocity=[2, 0.364, 0]",
                          "bodies.car.angular_velocity=[0, 0, 0.2696]"});
  const double speed = run.advance(2).channel("vehicles/speed")[0];
  const double yaw_rate = run.angular_velocity("car").z;
  expect_within("radius", speed / yaw_rate, 7.41819, 0.02);
  expect_within("yaw rate", yaw_rate, 0.269608, 0.02);
  expect_within("inner wheel", run.channel("wheels/steer")[0] * 180 / pi, 22.194, 1e-4);
  expect_within("outer wheel", run.channel("wheels/steer")[1] * 180 / pi, 18.187, 1e-4);
}

TEST(Validation, ABrakedCarHoldsOnASlopeUpToItsFriction) {
  for (const double heading : {0.0, 0.7, pi / 2}) {
    Simulation run = drive({slope(30, heading), "brake=1"});
    const Vec3d settled = run.advance(4).position("car");
    const double creep = length(run.advance(10).position("car") - settled);
    fmt::print("creep at heading {:.2g}: {:.2g} m\n", heading, creep);
    EXPECT_LT(creep, 1e-4);
  }
  Simulation icy = drive({slope(20), "brake=1", "bodies.road.material.friction=0.2"});
  expect_within("slide", -icy.advance(2).velocity("car").x / 2,
                standard_gravity * (std::sin(pi / 9) - 0.2 * std::cos(pi / 9)), 0.01);
}

TEST(Vehicle, RollsDownASlopeWithItsWheelsInertia) {
  const double moved_mass = car_mass + 4 * wheel_inertia / (wheel_radius * wheel_radius);
  expect_within("acceleration", -drive({slope(10)}).advance(3).velocity("car").x / 3,
                standard_gravity * std::sin(pi / 18) * car_mass / moved_mass, 0.005);
}

TEST(Vehicle, SpringsCarryTheWeightAndSwingAtTheirFrequency) {
  Simulation run = drive({"bodies.car.position.z=0.6", "wheel.damping=0", "dt=1/240"});
  const double frequency = std::sqrt(4 * 29430 / car_mass);
  run.advance(1, [&] {
    ASSERT_NEAR(run.position("car").z, 0.55 + 0.05 * std::cos(frequency * run.time()), 3e-3);
  });

  Simulation dropped = drive({"bodies.car.position.z=4", "bodies.car.shape.size.z=0.1"});
  dropped.advance(5, [&] { ASSERT_GT(dropped.position("car").z, 0.35 - 0.01); });
  for (const double load : dropped.channel("wheels/load")) EXPECT_NEAR(load, 2943, 1);
  for (const double sag : dropped.channel("wheels/compression")) EXPECT_NEAR(sag, 0.1, 1e-4);
}

TEST(Vehicle, AcceleratesByItsEngineAndGearsAndStopsAtTheLimit) {
  Simulation run = drive({"throttle=0.5", "gearbox={ratios: [2, 1], final_drive: 4}"});
  const double moved_mass = car_mass + 4 * wheel_inertia / (wheel_radius * wheel_radius);
  expect_within("acceleration", run.advance(3).velocity("car").x / 3,
                0.5 * 200 * 8 / wheel_radius / moved_mass, 0.005);
  EXPECT_EQ(run.advance(10).channel("vehicles/gear")[0], 2);
  expect_within("top speed", run.advance(40).velocity("car").x, 600.0 / 4 * wheel_radius, 1e-3);
  EXPECT_NEAR(run.channel("vehicles/engine_speed")[0], 600, 0.1);

  run.world().write_inputs(0, 0, std::array{0.0F, 1.0F});
  EXPECT_EQ(run.advance(8).channel("vehicles/gear")[0], 1);
  run.world().write_inputs(0, 0, std::array{-0.3F, 0.0F});
  EXPECT_LT(run.advance(2).channel("vehicles/speed")[0], -1);
  EXPECT_EQ(run.channel("vehicles/gear")[0], -1);
}

TEST(Vehicle, TheTyreFollowsItsCurve) {
  Simulation run = drive({"bodies.car.velocity=[30, 0, 0]", "brake=0.12"});
  const double slip = -run.advance(1.5).channel("wheels/slip_ratio")[0] / 0.1;
  const double used = -run.channel("wheels/force")[0] / (0.8 * run.channel("wheels/load")[0]);
  EXPECT_GT(slip, 0.1);
  EXPECT_NEAR(used, slip * (2 - slip), 0.005);
}

TEST(Vehicle, ATyreMaterialCombinesWithTheRoads) {
  Simulation run =
      drive({"bodies.car.velocity=[20, 0, 0]", "brake=1", "wheel.material.friction=0.2"});
  expect_within("deceleration", (20 - run.advance(2).velocity("car").x) / 2, 0.4 * standard_gravity,
                0.01);
}

TEST(Vehicle, OnlyALockingDifferentialDrivesWithOneWheelOnIce) {
  const auto push = [](const std::string& differential) {
    const auto lane = [](const char* name, double y, double friction) {
      return fmt::format(
          "bodies.{}={{type: static, shape: {{type: box, size: [40, 5, 1]}}, "
          "position: [0, {}, -0.5], material: {{friction: {}}}}}",
          name, y, friction);
    };
    Simulation run =
        drive({"throttle=0.2", "differential=" + differential, lane("road", -2.5, 0.8),
               lane("ice", 2.5, 0), "wheels.rear_left.inertia=30", "wheels.rear_right.inertia=30"});
    run.advance(1);
    return run.channel("wheels/spin");
  };
  const double torque = 0.2 * 200 * 3.5 * 3.7;
  expect_within("open", push("open")[2], torque / 2 / 30, 0.01);
  expect_within("limited", push("{type: limited_slip, locking: 0.3}")[2], 0.7 * torque / 2 / 30,
                0.01);
  const std::vector<double> locked = push("locked");
  expect_within("locked", locked[2], locked[3], 0.02);
}

TEST(Vehicle, PushesBackOnADynamicDeck) {
  Simulation run = drive({"throttle=0.3", "bodies.road.material.friction=0",
                          "bodies.deck={shape: {type: box, size: [20, 4, 0.2]}, mass: 600, "
                          "position: [0, 0, 0.1]}",
                          "bodies.car.position.z=0.75"});
  run.advance(1);
  EXPECT_GT(run.velocity("car").x, 1);
  EXPECT_NEAR(run.velocity("deck").x, -2 * run.velocity("car").x, 1e-3);
}

TEST(Vehicle, RidesABeltAndClimbsAKerb) {
  Simulation parked = drive({"brake=1", "bodies.road.surface_velocity=[1, 0.5, 0]"});
  EXPECT_TRUE(is_near(parked.advance(3).velocity("car"), {1, 0.5, 0}, 1e-3));

  Simulation run = drive({"bodies.car.velocity=[4, 0, 0]",
                          "bodies.kerb={type: static, shape: {type: box, size: [40, 9, 0.12]}, "
                          "position: [23, 0, 0.06]}"});
  EXPECT_NEAR(run.advance(4).position("car").z, 0.67, 1e-3);
  EXPECT_GT(run.velocity("car").x, 2);
}

TEST(Vehicle, SleepsWhenParkedAndWakesWhenTheBrakeIsReleased) {
  Simulation run = drive({slope(10), "brake=1", "solver.sleep=true"});
  EXPECT_EQ(run.advance(4).row("bodies/asleep", "car")[0], 1);
  run.world().write_inputs(0, 1, std::array{0.0F});
  EXPECT_LT(run.advance(1).velocity("car").x, -1.5);
}

TEST(Vehicle, SteersAnyNumberOfWheelsAboutOnePoint) {
  Simulation run = drive({"steer=15 deg", "bodies.car.velocity=[1, 0, 0]",
                          "wheels.second_left={position: [0.45, 0.8, -0.3], steered: true}",
                          "wheels.second_right={position: [0.45, -0.8, -0.3], steered: true}"});
  run.advance(2);
  const double radius = run.channel("vehicles/speed")[0] / run.angular_velocity("car").z;
  expect_within("radius", radius, 2.7 / std::tan(pi / 12), 0.01);
  for (const double angle : run.channel("wheels/slip_angle")) EXPECT_NEAR(angle, 0, 2e-3);
}

TEST(VehicleKeys, ContradictionsAreRefused) {
  const auto refused = [](const std::string& set, const char* saying) {
    EXPECT_THAT(refusal(test_car, {.sets = {set}}), testing::HasSubstr(saying));
  };
  refused("vehicles.car.body=cart", "'car'");
  refused("vehicles.car.body=road", "is not dynamic");
  refused("vehicles.car.wheels={}", "has no wheels");
  refused("vehicles.car.wheels={a: {position: [0, 0, 0], steered: true}}", "no wheelbase");
  refused("vehicles.car.engine.curve=[[3000 rpm, 200], [300, 200]]", "do not rise");
  refused("vehicles.car.gearbox.ratios=[1, 2]", "do not fall");
  refused("vehicles.van={body: car, wheels: {a: {position: [0, 0, 0]}}}", "already has wheels");
}

}  // namespace
}  // namespace kiln
