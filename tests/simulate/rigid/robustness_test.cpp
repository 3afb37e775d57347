// Scenes that strain the solver, held to what must be true however roughly it solves them.
#include <fmt/format.h>

#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

TEST(Robustness, AChainOfSlenderLinksGainsNoEnergy) {
  for (const char* solver : {"solver=tgs", "solver=pgs"}) {
    for (const char* joint : {"type: fixed", "type: hinge, axis: [0, 1, 0], limits: [-0.5, 0.5]"}) {
      Simulation run(fmt::format(R"(bodies:
  link: {{shape: {{type: box, size: [0.18, 0.02, 0.02]}}, position: [0.1, 0, 0], velocity: [0, 1, 0],
         repeat: {{count: 10, step: [0.2, 0, 0]}}}}
joints:
  root: {{{0}, bodies: [world, link/0], anchor: [0, 0, 0]}}
  chain: {{{0}, bodies: [link/0, link/1], anchor: [0.2, 0, 0], repeat: {{count: 9, step: [0.2, 0, 0]}}}})",
                                 joint),
                     {solver});
      const auto energy = [&] {
        const Measures measures = run.world().measure(0);
        return measures.kinetic_energy + measures.potential_energy;
      };
      const double first = energy();
      double most = 0;
      run.advance(10, [&] { most = std::max(most, energy()); });
      EXPECT_LE(most, first) << solver << ", " << joint;
    }
  }
}

TEST(Robustness, AFreeRotorKeepsItsSpinAndFeelsNoTorque) {
  Simulation run(R"(gravity: [0, 0, 0]
bodies: {b: {shape: {type: box, size: [1, 0.1, 0.1]}, position: [0.5, 0, 0], velocity: [0, 10, 0],
             angular_velocity: [0, 0, 20]}}
joints: {j: {type: hinge, axis: [0, 0, 1], bodies: [world, b], anchor: [0, 0, 0]}})");
  const double spin = run.advance(1).angular_velocity("b").z;
  EXPECT_NEAR(run.advance(9).angular_velocity("b").z, spin, 0.001 * spin);
  EXPECT_NEAR(run.joint_torque("j").z, 0, 1e-3);
}

TEST(Robustness, LockingWhatAHingeLocksAlreadyChangesNothing) {
  const auto swung = [](const char* lock) {
    Simulation run(fmt::format(R"(
bodies: {{b: {{shape: {{type: box, size: 1}}, mass: 1, position: [1, 0, 0], lock: {}}}}}
joints: {{j: {{type: hinge, axis: [0, 1, 0], bodies: [world, b], anchor: [0, 0, 0]}}}})",
                               lock));
    double torque = 0;
    run.advance(2, [&] { torque = std::max(torque, length(run.joint_torque("j"))); });
    EXPECT_LT(torque, 1) << lock;
    return run.position("b");
  };
  for (const char* lock : {"[rx]", "[y]", "[y, rx, rz]"}) {
    EXPECT_TRUE(is_near(swung(lock), swung("[]"), 1e-3)) << lock;
  }
}

// The first impact sets these spinning, so it does not stop their centres.
TEST(Robustness, TumblingBodiesDoNotCrossAThinWall) {
  for (const char* wall : {"{type: box, size: [0.01, 40, 40]}",
                           "{type: mesh, vertices: [[0, -40, -20], [0, 40, -20], [0, 0, 40]], "
                           "triangles: [[0, 1, 2]]}"}) {
    for (const char* shape :
         {"{type: cone, radius: 0.05, length: 0.2}", "{type: ellipsoid, radii: [0.02, 0.05, 0.1]}",
          "{type: cylinder, radius: 0.05, length: 0.02}",
          "{type: capsule, radius: 0.01, length: 0.2}"}) {
      Simulation run(fmt::format(R"(gravity: [0, 0, 0]
bodies:
  wall: {{type: static, shape: {}}}
  b: {{shape: {}, group: 2, mask: 1, orientation: random, position: [{{uniform: [-1, -0.3]}}, 0, 0],
      velocity: [{{log_uniform: [5, 200]}}, 0, 0], repeat: {{count: 100, step: [0, 0.01, 0]}}}})",
                                 wall, shape));
      run.advance(0.5);
      int crossed = 0;
      for (std::size_t i = 1; i <= 100; ++i) {
        const std::string& name = run.body_name(i);
        const Vec3d arm = to_double(run.params().bodies[i].center_of_mass);
        const bool beyond = (run.position(name) + rotate(run.orientation(name), arm)).x > 0;
        // One that is held at the wall but still heads into it has not been stopped either.
        crossed += beyond || run.velocity(name).x > 4 ? 1 : 0;
      }
      EXPECT_EQ(crossed, 0) << shape << " through " << wall;
    }
  }
}

}  // namespace
}  // namespace kiln
