// These run at the default dt of 1/60 s, with 4 sub-steps, unless they say otherwise.
#include <fmt/core.h>

#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

/// One body `b` over a plane.
std::string over_floor(const std::string& keys, const std::string& floor_keys = "") {
  return "bodies:\n  floor: {type: static, shape: plane, " + floor_keys + "}\n  b: {" + keys +
         "}\n";
}

/// A flat 8 m square of 10 cm cells, or a plane.
std::string floor_shape(bool triangulated) {
  if (!triangulated) return "plane";
  std::string row = "[0";
  for (int i = 0; i < 80; ++i) row += ",0";
  std::string rows = "&row " + row + "]";
  for (int i = 0; i < 80; ++i) rows += ", *row";
  return "{type: heightfield, size: [8, 8], heights: [" + rows + "]}";
}

/// How far a launched body gets in 2 s. It must never hop.
Vec3d travel_on_floor(const std::string& shape, bool triangulated, double offset) {
  Simulation run(fmt::format(R"(materials: {{m: {{friction: 0.2}}}}
bodies:
  floor: {{type: static, shape: {0}, material: m, position: [{2}, {2}, 0]}}
  b: {{shape: {1}, material: m, position: [{3}, {3}, 0.15], velocity: [3, 1.3, 0]}})",
                             floor_shape(triangulated), shape, offset, offset - 3));
  const Vec3d start = run.position("b");
  double hop = 0;
  run.advance(2, [&] { hop = std::max(hop, std::abs(run.position("b").z - start.z)); });
  EXPECT_LT(hop, 1e-3);
  return run.position("b") - start;
}

TEST(MeshFloor, SlidingAndRollingMatchAPlaneEvenFarFromTheOrigin) {
  for (const char* shape : {"{type: box, size: [0.4, 0.4, 0.3]}", "{type: sphere, radius: 0.15}"}) {
    const Vec3d on_plane = travel_on_floor(shape, false, 0);
    ASSERT_GT(length(on_plane), 2.5);
    for (const double offset : {0, 5000}) {
      EXPECT_TRUE(is_near(travel_on_floor(shape, true, offset), on_plane, 0.01 * length(on_plane)))
          << shape << " at " << offset;
    }
  }
}

TEST(Tunnelling, AFastBallStaysInsideAMeshRoom) {
  for (const char* velocity :
       {"[300, 0, 0]", "[173.2, 173.2, 173.2]", "[-100, 200, -200]", "[37, -290, 67]"}) {
    for (const char* restitution : {"0", "1"}) {
      Simulation run(fmt::format(R"(assets: {{room: {{shape: {{type: box, size: 4}}}}}}
bodies:
  room: {{type: static, asset: room}}
  b: {{shape: {{type: sphere, radius: 0.01}}, material: {{restitution: {}}}, velocity: {}}})",
                                 restitution, velocity));
      double farthest = 0;
      run.advance(5, [&] { farthest = std::max(farthest, max_component(abs(run.position("b")))); });
      EXPECT_LT(farthest, 2) << velocity << " with restitution " << restitution;
      EXPECT_GT(farthest, 1.9);
    }
  }
}

TEST(Tunnelling, AThinStaticWallStopsEveryFastShape) {
  for (const char* shape : {"{type: box, size: 0.05}", "{type: capsule, radius: 0.02, length: 0.1}",
                            "{type: cone, radius: 0.03, length: 0.1}"}) {
    Simulation run(fmt::format(R"(gravity: [0, 0, 0]
bodies:
  wall: {{type: static, shape: {{type: box, size: [0.005, 900, 900]}}, position: [3, 0, 0]}}
  b: {{shape: {}, euler: [1, 2, 3], velocity: [200, 0, 0]}})",
                               shape));
    EXPECT_LT(run.advance(0.5).position("b").x, 3) << shape;
  }
}

TEST(Tunnelling, ABulletHandsItsMomentumToAThinDynamicPlate) {
  Simulation run(R"(gravity: [0, 0, 0]
bodies:
  plate: {shape: {type: box, size: [0.01, 1, 1]}, mass: 0.99, position: [7, 0, 0]}
  b: {shape: {type: sphere, radius: 0.01}, mass: 0.01, velocity: [300, 0, 0], bullet: true})");
  run.advance(0.5);
  EXPECT_LT(run.position("b").x, run.position("plate").x);
  EXPECT_NEAR(run.velocity("plate").x, 3, 0.03);
}

TEST(Resting, EveryShapeRestsAtItsHeightOnEveryFloor) {
  const std::pair<const char*, double> shapes[] = {
      {"{type: sphere, radius: 0.2}", 0.2},
      {"{type: capsule, radius: 0.1, length: 0.4}, euler: [90 deg, 0, 0]", 0.1},
      {"{type: box, size: 0.4, margin: 0.05}", 0.25},
      {"{type: cylinder, radius: 0.3, length: 0.2}", 0.1},
      {"{type: cone, radius: 0.3, length: 0.4}", 0.2},
      {"{type: ellipsoid, radii: [0.4, 0.3, 0.15]}", 0.15},
      {"{type: hull, points: [[0, 0, 0], [0.3, 0, 0.1], [-0.2, 0.2, 0.1], [-0.2, -0.2, 0.1]]}, "
       "scale: [1, 1, -2]",
       0.2},
      {"{type: compound, parts: [{shape: {type: box, size: 0.2}, position: [-0.3, 0, -0.1]}, "
       "{shape: {type: sphere, radius: 0.1}, position: [0.3, 0, -0.1]}]}",
       0.2}};
  for (const std::string& floor :
       {floor_shape(false), floor_shape(true),
        std::string("{type: box, size: [9, 9, 1]}, position: [0, 0, -0.5]")}) {
    for (const auto& [shape, height] : shapes) {
      Simulation run(
          fmt::format("bodies:\n  floor: {{type: static, shape: {}}}\n  b: {{shape: {}, position: "
                      "[0.03, 0.01, 0.4]}}",
                      floor, shape));
      run.advance(2);
      EXPECT_TRUE(is_near(run.position("b"), {0.03, 0.01, height}, 2e-3))
          << shape << " on " << floor.substr(0, 20);
      EXPECT_LT(length(run.velocity("b")), 2e-3) << shape << " on " << floor.substr(0, 20);
    }
  }
}

TEST(Resting, ContactImpulsesCarryTheWeight) {
  for (const char* solver : {"solver.type=tgs", "solver.type=pgs"}) {
    Simulation run(over_floor("shape: {type: box, size: 1}, mass: 10, position: [0, 0, 0.5]"),
                   {solver});
    const std::vector<double> impulses = run.advance(1).events("contacts/impulse");
    double lift = 0;
    for (std::size_t i = 2; i < impulses.size(); i += 3) lift += impulses[i];
    const double on_box = run.events("contacts/bodies").at(1) == 1 ? lift : -lift;
    EXPECT_NEAR(on_box / run.dt(), 10 * standard_gravity, 0.1) << solver;
  }
}

struct StackOutcome {
  double sink = 0;
  double farthest = 0;
};

StackOutcome run_stack(const std::string& name, const std::string& top, const Sets& sets = {}) {
  Simulation run(load_scene(KILN_SOURCE_DIR "/configs/bench/" + name + ".yaml", {.sets = sets}));
  const Vec3d start = run.position(top);
  StackOutcome outcome;
  run.advance(10, [&] {
    outcome.farthest = std::max(outcome.farthest, length(run.position(top) - start));
  });
  outcome.sink = start.z - run.position(top).z;
  EXPECT_LT(outcome.farthest, 0.5) << name << " fell";
  return outcome;
}

// The bounds are what Box3D sinks at its defaults.
TEST(Stacks, StandAtDefaultSettings) {
  EXPECT_LE(run_stack("mass_ratio", "heavy").sink, 0.343);
  EXPECT_LE(run_stack("stack", "cube/19").sink, 0.106);
  EXPECT_LE(run_stack("offset_stack", "cube19").sink, 0.104);
}

// The bounds are what Jolt sinks at 50 iterations.
TEST(Stacks, SinkLessWithMoreSubsteps) {
  EXPECT_LT(run_stack("mass_ratio", "heavy", {"solver.substeps=16"}).sink, 0.055);
  EXPECT_LT(run_stack("stack", "cube/19", {"solver.substeps=16"}).sink, 0.012);
}

// Contacts stiffen with the sub-step and not with size, so smaller cubes need more sub-steps.
TEST(Stacks, TenSmallCubesStand) {
  for (const auto& [side, substeps] :
       {std::pair(0.1, "solver.substeps=4"), {0.02, "solver.substeps=12"}}) {
    Simulation run(
        over_floor(fmt::format("shape: {{type: box, size: {0}}}, position: [0, 0, {0}/2], "
                               "repeat: {{count: [1, 1, 10], step: [0, 0, {0}]}}",
                               side)),
        {substeps});
    EXPECT_TRUE(is_near(run.advance(10).position("b/9"), {0, 0, 9.5 * side}, side)) << side;
  }
}

TEST(Stacks, AShortOneStandsUnderPgs) {
  Simulation run(over_floor("shape: {type: box, size: 1}, position: [0, 0, 0.5], repeat: {count: "
                            "[1, 1, 4], step: [0, 0, 1]}"),
                 {"solver.type=pgs"});
  EXPECT_TRUE(is_near(run.advance(5).position("b/3"), {0, 0, 3.5}, 0.02));
}

// d = v^2 / (2 μ g), with μ the geometric mean of 0.8 and 0.2.
TEST(Friction, StopsABoxInItsBrakingDistanceInAnyDirection) {
  for (const char* solver : {"solver.type=tgs", "solver.type=pgs"}) {
    Simulation run(over_floor("shape: {type: box, size: [1, 1, 0.2]}, material: {friction: 0.2}, "
                              "position: [0, 0, 0.1], velocity: [6, 8, 0]",
                              "material: {friction: 0.8}"),
                   {solver});
    const double distance = 100 / (2 * 0.4 * standard_gravity);
    EXPECT_TRUE(is_near(run.advance(3).position("b"), {0.6 * distance, 0.8 * distance, 0.1},
                        0.01 * distance))
        << solver;
  }
}

// The pull of 0.5 g lies between the two coefficients.
TEST(Friction, StaticHoldsWhatDynamicLetsSlide) {
  const std::string scene =
      "gravity: [5, 0, -10]\nmaterials: {m: {static_friction: 0.7, dynamic_friction: 0.3}}\n" +
      over_floor("shape: {type: box, size: [1, 1, 0.2]}, material: m, position: [0, 0, 0.1]",
                 "material: m");
  EXPECT_NEAR(Simulation(scene).advance(2).position("b").x, 0, 1e-3);
  EXPECT_NEAR(Simulation(scene, {"bodies.b.velocity.x=1"}).advance(2).velocity("b").x, 1 + 2 * 2,
              0.05);
}

// A torque of c m g slows a rolling ball by (5/7) g c / r.
TEST(Friction, RollingResistanceStopsABall) {
  Simulation run(
      over_floor("shape: {type: sphere, radius: 0.1}, material: {rolling_friction: 0.005}, "
                 "position: [0, 0, 0.1], "
                 "velocity: [1, 0, 0], angular_velocity: [0, 10, 0]"));
  EXPECT_NEAR(run.advance(2).velocity("b").x, 1 - 2 * 5.0 / 7 * standard_gravity * 0.05, 0.01);
  EXPECT_NEAR(run.advance(2).velocity("b").x, 0, 1e-3);
}

TEST(Conveyor, BringsABoxToItsSpeedAlongItsOwnAxis) {
  Simulation run(over_floor("shape: {type: box, size: [1, 1, 0.2]}, position: [0, 0, 0.1]",
                            "surface_velocity: [3, 0, 0], euler: [0, 0, 90 deg]") +
                 "events: {stop: {type: set, time: 1, body: floor, surface_velocity: [0, 0, 0]}}");
  EXPECT_TRUE(
      is_near(run.advance(0.25).velocity("b"), {0, 0.25 * 0.6 * standard_gravity, 0}, 0.03));
  EXPECT_TRUE(is_near(run.advance(0.75).velocity("b"), {0, 3, 0}, 1e-3));
  EXPECT_TRUE(is_near(run.advance(1).velocity("b"), {0, 0, 0}, 1e-3));
}

TEST(Groups, BothMasksMustAgree) {
  const std::string scene =
      over_floor("shape: {type: sphere, radius: 0.5}, position: [0, 0, 0.5], group: 4", "group: 2");
  EXPECT_GT(
      Simulation(scene, {"bodies.b.mask=2", "bodies.floor.mask=4"}).advance(1).position("b").z,
      0.49);
  EXPECT_LT(Simulation(scene, {"bodies.b.mask=5"}).advance(1).position("b").z, -4);
  EXPECT_LT(Simulation(scene, {"bodies.floor.mask=3"}).advance(1).position("b").z, -4);
}

TEST(Triggers, RecordEnteringAndLeavingWithoutPushing) {
  Simulation run(R"(gravity: [0, 0, 0]
bodies:
  gate: {type: static, shape: {type: box, size: 1}, trigger: true}
  b: {shape: {type: sphere, radius: 0.1}, position: [-1.6, 0, 0], velocity: [1, 0, 0]}
  sill: {type: static, shape: {type: box, size: 0.2}, position: [0, 0, -0.5]})");
  std::vector<double> times;
  std::vector<double> entered;
  run.advance(3, [&] {
    for (const double flag : run.events("triggers/entered")) {
      times.push_back(run.time());
      entered.push_back(flag);
      EXPECT_EQ(run.events("triggers/bodies"), (std::vector<double>{0, 1}));
    }
  });
  ASSERT_EQ(entered, (std::vector<double>{1, 0}));
  EXPECT_NEAR(times[0], 1.0, 2.5 * run.dt());
  EXPECT_NEAR(times[1], 2.2, 2.5 * run.dt());
  EXPECT_EQ(run.velocity("b").x, 1);
}

}  // namespace
}  // namespace kiln
