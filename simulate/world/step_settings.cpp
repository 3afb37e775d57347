#include "simulate/world/step_settings.h"

namespace kiln {
namespace {

// Rigid constraints are springs whose frequency is a share of the rate at which they are solved,
// so more sub-steps make them stiffer. Past 0.225, a heavy body on a light one bounces
// higher and higher, because the impulse between them lags.
constexpr double contact_frequency_share = 0.19;
constexpr double joint_frequency_share = 0.22;
constexpr double contact_damping_ratio = 10;
constexpr double joint_damping_ratio = 5;

Softness spring_softness(double hertz, double damping_ratio, double h) {
  const double omega = 2 * pi * hertz;
  const double drag = 2 * damping_ratio + h * omega;
  const double leak = 1 / (1 + h * omega * drag);
  return {static_cast<float>(omega / drag), static_cast<float>(1 - leak), static_cast<float>(leak)};
}

}  // namespace

StepSettings step_settings(const Model& model) {
  const SolverSettings& solver = model.solver;
  const bool small_steps = solver.type == SolverType::tgs;
  const std::int32_t substeps =
      small_steps || model.deformables.sizes.count > 0 ? solver.substeps : 1;
  const double h = model.dt / substeps;
  const std::int32_t solve_passes = small_steps ? 1 : solver.iterations;
  const std::int32_t relax_passes = (solve_passes + 1) / 2;
  // The bound on the share grows with the root of the number of passes.
  const double solve_rate = sqrt(0.5 * (solve_passes + relax_passes)) / h;
  const double contact_hertz = contact_frequency_share * solve_rate;
  return {.dt = model.dt,
          .h = static_cast<float>(h),
          .substeps = substeps,
          .solve_passes = solve_passes,
          .relax_passes = relax_passes,
          .contact = spring_softness(contact_hertz, contact_damping_ratio, h),
          .fixed_contact = spring_softness(2 * contact_hertz, contact_damping_ratio, h),
          .joint = spring_softness(joint_frequency_share * solve_rate, joint_damping_ratio, h),
          .restitution_threshold = solver.restitution_threshold,
          .sleep = solver.sleep,
          .has_triggers = model.has_triggers,
          .has_debris = model.has_debris};
}

}  // namespace kiln
