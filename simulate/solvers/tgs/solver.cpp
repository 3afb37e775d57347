#include "simulate/solvers/tgs/solver.h"

#include "simulate/solvers/tgs/arrays.h"

namespace kiln::tgs {
namespace {

// Rigid constraints are springs whose frequency is a share of the rate at which they are solved,
// so more sub-steps make them stiffer. Past 0.225, a heavy body on a light one bounces
// higher and higher, because the impulse between them lags.
constexpr double contact_frequency_share = 0.19;
constexpr double joint_frequency_share = 0.22;
constexpr double contact_damping_ratio = 10;
constexpr double joint_damping_ratio = 5;

/// Catto 2011, "Soft Constraints". With w = 2 pi hertz, damping ratio z and sub-step h:
///
///   rate = w / (2 z + h w),   impulse_scale = 1 / (1 + h w (2 z + h w)) = 1 - mass_scale
Softness spring_softness(double hertz, double damping_ratio, double h) {
  const double omega = 2 * pi * hertz;
  const double drag = 2 * damping_ratio + h * omega;
  const double impulse_scale = 1 / (1 + h * omega * drag);
  return {static_cast<float>(omega / drag), static_cast<float>(1 - impulse_scale),
          static_cast<float>(impulse_scale)};
}

std::unique_ptr<Module> make_module(const Model& /*model*/) {
  return std::make_unique<ModuleOf<View, Arrays>>();
}

StepSettings step_settings(const Model& model) {
  const bool has_substeps = model.solver.type == SolverType::tgs || model.features.couples_substeps;
  return settings_for(model, has_substeps ? model.solver.substeps : 1);
}

}  // namespace

StepSettings settings_for(const Model& model, std::int32_t substeps) {
  const SolverSettings& keys = model.solver;
  const bool small_steps = keys.type != SolverType::pgs;
  const double h = model.dt / substeps;
  const std::int32_t solve_passes = small_steps ? 1 : keys.iterations;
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
          .restitution_threshold = keys.restitution_threshold,
          .sleep = keys.sleep,
          .tolerance = keys.tolerance};
}

const Solver solver{step_settings, make_module};

}  // namespace kiln::tgs
