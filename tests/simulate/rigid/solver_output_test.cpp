// What the solver interface gives out, against closed forms.
#include "tests/simulate/simulation.h"

namespace kiln {

namespace {

// A contact with the ground is a spring of frequency 2 x 0.19 / h, so a ball sinks by g / w^2.
TEST(Residuals, ARestingBallSinksByItsSpringAndHasStopped) {
  Simulation run(R"(
bodies:
  ground: {type: static, shape: plane}
  ball: {shape: {type: sphere, radius: 0.5}, position: [0, 0, 0.5]}
)",
                 {"solver.type=tgs"});
  EXPECT_EQ(run.world().residuals(0).penetration, 0);
  run.advance(3);
  const double omega = 2 * pi * 2 * 0.19 * 4 / run.dt();
  const Residuals left = run.world().residuals(0);
  EXPECT_NEAR(left.penetration, 0.5 - run.position("ball").z, 1e-6);
  EXPECT_LT(left.penetration, 1.1 * standard_gravity / (omega * omega));
  EXPECT_GT(left.penetration, 0);
  EXPECT_LT(left.closing_speed, 1e-5);
}

TEST(Residuals, ALightBodyUnderAHeavyOneShowsWhatFixedPassesLeave) {
  Simulation run(R"(
bodies:
  ground: {type: static, shape: plane}
  light: {shape: {type: sphere, radius: 0.5}, mass: 1, position: [0, 0, 0.5]}
  heavy: {shape: {type: sphere, radius: 0.5}, mass: 1000, position: [0, 0, 1.5]}
)",
                 {"solver.type=tgs"});
  run.advance(0.05);
  const Residuals left = run.world().residuals(0);
  const double between = 1 - (run.position("heavy").z - run.position("light").z);
  EXPECT_GT(between, 1e-3);
  EXPECT_NEAR(left.penetration, between, 1e-5);
  EXPECT_NEAR(left.closing_speed, run.velocity("light").z - run.velocity("heavy").z, 1e-5);
}

}  // namespace

}  // namespace kiln
