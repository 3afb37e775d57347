// Cases with answers from physics. docs/validation.md lists the errors that these print.
#include <fmt/core.h>

#include <functional>

#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

constexpr double degree = pi / 180;

/// Errors below this share of the tolerance are rounding, which a smaller step does not shrink.
constexpr double rounding_share = 0.02;

struct Stepping {
  int rate = 0;  ///< Steps a second.
  int substeps = 4;
};

/// Takes the error at the default settings, and under `tgs` at that rate and at a quarter of it.
void validate(Stepping stepping, double tolerance,
              const std::function<double(const Sets&)>& error_with) {
  const int rate = stepping.rate;
  const auto error_at = [&](int steps) {
    return std::abs(error_with({"solver.type=tgs", fmt::format("dt=1/{}", steps),
                                fmt::format("solver.substeps={}", stepping.substeps)}));
  };
  const double by_default = std::abs(error_with({}));
  fmt::print("error {:.2e} by default; under tgs, ", by_default);
  EXPECT_LE(by_default, tolerance);
  const double coarse = error_at(rate / 4);
  const double fine = error_at(rate);
  fmt::print("error {:.2e} at dt 1/{}, {:.2e} at dt 1/{}, tolerance {:g}\n", coarse, rate / 4, fine,
             rate, tolerance);
  EXPECT_LE(fine, tolerance);
  EXPECT_LE(fine, std::max(coarse, rounding_share * tolerance));
}

/// The largest relative error among pairs of a measured and an exact value.
double worst_error(std::initializer_list<std::pair<double, double>> pairs) {
  double worst = 0;
  for (const auto& [measured, exact] : pairs) {
    const double error = std::abs(measured / exact - 1);
    if (!(error <= worst)) worst = error;
  }
  return worst;
}

/// When `signal` changes sign, by linear interpolation. Missing crossings are NaN.
std::vector<double> zero_crossings(Simulation& run, double seconds, std::size_t count,
                                   const std::function<double()>& signal) {
  std::vector<double> times;
  double before = signal();
  run.advance(seconds, [&] {
    const double now = signal();
    if (before != 0 && (before < 0) != (now < 0))
      times.push_back(run.time() - run.dt() * now / (now - before));
    before = now;
  });
  times.resize(count, NAN);
  return times;
}

/// A body at rest on a plane that falls towards +x, with its centre `height` above it.
std::string on_slope(double angle, const std::string& shape, double height,
                     const char* roll = "0") {
  return fmt::format(R"(materials: {{m: {{friction: 0.5}}}}
bodies:
  slope: {{type: static, shape: plane, material: m, euler: [0, {0}, 0]}}
  b: {{shape: {1}, material: m, euler: [{4}, {0}, 0], position: [{2}, 0, {3}]}})",
                     angle, shape, height * std::sin(angle), height * std::cos(angle), roll);
}

double distance_covered(const std::string& scene, const Sets& sets, double seconds) {
  Simulation run(scene, sets);
  const Vec3d start = run.position("b");
  return length(run.advance(seconds).position("b") - start);
}

// Semi-implicit Euler lands low by exactly g h t / 2, h being the sub-step.
TEST(Validation, Case01ProjectileFollowsTheParabola) {
  const double speed = 10 / std::sqrt(2.0);
  const std::string scene = fmt::format(
      "bodies: {{b: {{shape: {{type: sphere, radius: 0.1}}, velocity: [{0}, 0, {0}]}}}}", speed);
  const Vec3d parabola{speed, 0, speed - standard_gravity / 2};
  const double by_default = length(Simulation(scene).advance(1).position("b") - parabola);
  fmt::print("error {:.2e} m by default\n", by_default);
  EXPECT_LE(by_default, 60 * 0x1p-22);  // Half a unit in the last place of 7 m/s, each step.
  // Symplectic Euler lands low by g h t / 2.
  for (const int rate : {60, 240}) {
    Simulation run(scene, {fmt::format("dt=1/{}", rate), "solver.type=tgs"});
    const double lag = standard_gravity / (4 * rate) / 2;
    const Vec3d exact{speed, 0, speed - standard_gravity / 2 - lag};
    const double error = length(run.advance(1).position("b") - exact);
    fmt::print("error {:.2e} m at dt 1/{}\n", error, rate);
    EXPECT_LE(error, 4 * rate * 0x1p-22);  // Half a unit in the last place of 7 m/s, each sub-step.
  }
}

// tan 25° is below the friction of 0.5.
TEST(Validation, Case02BoxSticksOnAnIncline) {
  validate({.rate = 240}, 1e-4, [](const Sets& sets) {
    return distance_covered(on_slope(25 * degree, "{type: box, size: [0.2, 0.2, 0.05]}", 0.025),
                            sets, 10);
  });
}

// a = g (sin θ - μ cos θ).
TEST(Validation, Case03BoxSlipsDownAnIncline) {
  validate({.rate = 240}, 0.01, [](const Sets& sets) {
    return distance_covered(on_slope(30 * degree, "{type: box, size: [0.2, 0.2, 0.05]}", 0.025),
                            sets, 2) /
               1.31429 -
           1;
  });
}

// a = (5/7) g sin θ.
TEST(Validation, Case04SphereRollsDownAnIncline) {
  validate({.rate = 240}, 0.005, [](const Sets& sets) {
    return distance_covered(on_slope(20 * degree, "{type: sphere, radius: 0.1}", 0.1), sets, 2) /
               4.79317 -
           1;
  });
}

// a = (2/3) g sin θ.
TEST(Validation, Case05CylinderRollsDownAnIncline) {
  validate({.rate = 240}, 0.005, [](const Sets& sets) {
    const std::string scene =
        on_slope(20 * degree, "{type: cylinder, radius: 0.1, length: 0.2}", 0.1, "90 deg");
    return distance_covered(scene, sets, 2) / 4.47362 - 1;
  });
}

// Friction has no torque about the contact line, so the ball rolls at 5/7 of its speed. It slides
// for 0.72812 s over 3.12051 m.
TEST(Validation, Case06SlidingBallEndsRolling) {
  validate({.rate = 240}, 0.005, [](const Sets& sets) {
    Simulation run(R"(bodies:
  floor: {type: static, shape: plane, material: {friction: 0.2}}
  b: {shape: {type: sphere, radius: 0.1}, material: {friction: 0.2}, position: [0, 0, 0.1], velocity: [5, 0, 0]})",
                   sets);
    run.advance(0.5);
    const double slip = run.velocity("b").x - 0.1 * run.angular_velocity("b").y;
    const double slide_time = 0.5 * 5 / (5 - slip);
    run.advance(0.5);
    const double speed = run.velocity("b").x;
    return worst_error({{speed, 25.0 / 7},
                        {0.1 * run.angular_velocity("b").y, 25.0 / 7},
                        {slide_time, 0.72812},
                        {run.position("b").x - speed * (1 - 0.72812), 3.12051}});
  });
}

// Each bounce rises e^2 as high as the one before.
TEST(Validation, Case07BouncesFollowTheRestitution) {
  validate({.rate = 960}, 0.02, [](const Sets& sets) {
    Simulation run(R"(bodies:
  floor: {type: static, shape: plane}
  b: {shape: {type: sphere, radius: 0.1}, material: {restitution: 0.8}, position: [0, 0, 1.1]})",
                   sets);
    std::vector<double> peaks;
    bool rising = false;
    run.advance(2.2, [&] {
      if (rising && run.velocity("b").z <= 0) peaks.push_back(run.position("b").z - 0.1);
      rising = run.velocity("b").z > 0;
    });
    peaks.resize(3);
    return worst_error({{peaks[0], 0.64}, {peaks[1], 0.4096}, {peaks[2], 0.262144}});
  });
}

// Momentum and energy are both kept.
TEST(Validation, Case08ElasticImpact) {
  validate({.rate = 240}, 0.001, [](const Sets& sets) {
    Simulation run(R"(gravity: [0, 0, 0]
bodies:
  a: &ball {shape: {type: sphere, radius: 0.1}, material: {restitution: 1}, mass: 1, velocity: [3, 0, 0]}
  b: {<<: *ball, mass: 2, position: [1.03, 0, 0], velocity: [0, 0, 0]})",
                   sets);
    run.advance(1);
    return worst_error({{run.velocity("a").x, -1}, {run.velocity("b").x, 2}});
  });
}

// T = 4 sqrt(l / g) K(sin^2(θ / 2)), with l = I / (m d) = 1.001 m.
double pendulum_period(double angle, const Sets& sets) {
  Simulation run(
      fmt::format(R"(bodies: {{b: {{shape: {{type: sphere, radius: 0.05}}, position: [{}, 0, {}]}}}}
joints: {{j: {{type: hinge, bodies: [world, b], anchor: [0, 0, 0], axis: [0, 1, 0]}}}})",
                  std::sin(angle), -std::cos(angle)),
      sets);
  const auto times = zero_crossings(run, 6.5, 3, [&] { return run.position("b").x; });
  return times[2] - times[0];
}

TEST(Validation, Case09PendulumFrom90Degrees) {
  validate({.rate = 960}, 0.002,
           [](const Sets& sets) { return pendulum_period(90 * degree, sets) / 2.369026 - 1; });
}

TEST(Validation, Case09PendulumFrom170Degrees) {
  validate({.rate = 960}, 0.01,
           [](const Sets& sets) { return pendulum_period(170 * degree, sets) / 4.895970 - 1; });
}

// Euler's equations: spin about the middle axis reverses every 2 K(m) / λ.
double flip_error(const Sets& sets) {
  Simulation run(R"(gravity: [0, 0, 0]
bodies: {b: {shape: {type: box, size: [0.3, 0.2, 0.1]}, mass: 6, angular_velocity: [0.1, 5, 0]}})",
                 sets);
  const auto times = zero_crossings(
      run, 12, 3, [&] { return unrotate(run.orientation("b"), run.angular_velocity("b")).y; });
  return worst_error(
      {{times[0], 2.145749}, {times[1] - times[0], 4.291498}, {times[2] - times[1], 4.291498}});
}

// The orbit is so near the separatrix that the rounding of float32 spin soon outweighs the error of
// the method, which only long steps show.
TEST(Validation, Case10DzhanibekovFlip) {
  validate({.rate = 60, .substeps = 1}, 0.01, flip_error);
  EXPECT_LE(flip_error({"dt=1/60", "solver.substeps=4"}), 0.01);
  EXPECT_LE(flip_error({"dt=1/240", "solver.substeps=4"}), 0.01);
}

// Ω = m g d / (I ω) = 0.981 rad/s; with nutation the mean over 20 s is 0.9804.
TEST(Validation, Case11GyroscopePrecesses) {
  validate({.rate = 960}, 0.01, [](const Sets& sets) {
    Simulation run(R"(bodies:
  b: {shape: {type: cylinder, radius: 0.1, length: 0.02}, mass: 1, position: [0.1, 0, 0],
      euler: [0, 90 deg, 0], angular_velocity: [200, 0, 0]}
joints: {j: {type: ball, bodies: [world, b], anchor: [0, 0, 0]}})",
                   sets);
    double turned = 0;
    run.advance(20, [&] {
      turned +=
          std::remainder(std::atan2(run.position("b").y, run.position("b").x) - turned, 2 * pi);
    });
    return turned / 20 / 0.9804 - 1;
  });
}

// T = 2 π / (ω sqrt(1 - ζ^2)), and each peak is exp(-ζ ω T) of the one before.
TEST(Validation, Case12SpringAndDamper) {
  validate({.rate = 240}, 0.01, [](const Sets& sets) {
    Simulation run(R"(gravity: [0, 0, 0]
bodies: {b: {shape: {type: sphere, radius: 0.05}, mass: 1, position: [0.1, 0, 0]}}
joints: {j: {type: slider, bodies: [world, b], drive: {stiffness: 100, damping: 2, target: -0.1}}})",
                   sets);
    double peak = 0;
    const auto times = zero_crossings(run, 1, 3, [&] {
      if (run.time() > 0.4) peak = std::max(peak, run.position("b").x);
      return run.position("b").x;
    });
    return worst_error({{times[2] - times[0], 0.631484},
                        {peak / 0.1, 0.531802},
                        {run.position("b").x, -0.0336852}});
  });
}

/// 50 links of 5 cm and 50 g, which start as a V between (0, 0, 0) and (2, 0, 0).
std::string hanging_chain() {
  const auto place = [](double links) {
    return fmt::format("[{}, 0, {}]", 0.04 * links, -0.03 * std::min(links, 50 - links));
  };
  const auto link = [](int i) { return i < 0 || i == 50 ? "world" : fmt::format("link{}", i); };
  std::string scene = "bodies:\n";
  for (int i = 0; i < 50; ++i) {
    scene += fmt::format(
        "  {}: {{shape: {{type: box, size: [0.05, 0.02, 0.02]}}, mass: 0.05, mask: 0, "
        "linear_damping: 4, angular_damping: 4, position: {}, euler: [0, {}, 0]}}\n",
        link(i), place(i + 0.5), std::atan2(i < 25 ? 3 : -3, 4));
  }
  scene += "joints:\n";
  for (int i = 0; i <= 50; ++i) {
    scene += fmt::format("  j{}: {{type: ball, bodies: [{}, {}], anchor: {}}}\n", i, link(i - 1),
                         link(i), place(i));
  }
  return scene;
}

// Statics: 2 a sinh(1 / a) = 2.5 gives the sag, and the level pull is 9.81 a.
TEST(Validation, Case13Catenary) {
  validate({.rate = 960}, 0.005, [](const Sets& sets) {
    Simulation run(hanging_chain(), sets);
    run.advance(5);
    const Vec3d lowest = run.position("link24") + rotate(run.orientation("link24"), {0.025, 0, 0});
    const Vec3d pull = run.joint_force("j0");
    return worst_error(
        {{-lowest.z, 0.663735}, {std::abs(pull.x), 8.29440}, {length(pull), 14.8043}});
  });
}

}  // namespace
}  // namespace kiln
