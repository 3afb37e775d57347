// All episodes share the number of sub-steps, so it is chosen for the worst of some trial draws.
#include <fmt/core.h>

#include <cmath>

#include "simulate/scene/solver_keys.h"
#include "simulate/systems/deformable/plan/properties.h"

namespace kiln::deformable {
namespace {

/// Calls `visit(owner, properties)` for each trial. Trials have a fixed seed, so the number of
/// sub-steps does not depend on the scene's.
template <class Visit>
void for_trial_draws(const Planner& planner, Visit visit) {
  constexpr int random_trials = 64;
  const std::vector<DeformablePlan>& plans = plans_of(planner.plan).all;
  for (int trial = 0; trial < (planner.plan.variables.empty() ? 1 : random_trials); ++trial) {
    EpisodeDraft draft{planner.scene, planner.model, planner.plan, planner.sample_keys, trial};
    sample_variables(draft, 0);
    for (std::size_t owner = 0; owner < plans.size(); ++owner)
      visit(owner, Properties(draft, plans[owner]));
  }
}

std::string unresolved_stiffness(Method method, double share) {
  if (is_particles(method)) return "so it is more compressible, or less viscous, than it should be";
  if (method == Method::xpbd) return "so it is softer than its material";
  return fmt::format("so it has only about {:.2g}% of its stiffness", 100 * share);
}

void report_shortfall(Planner& planner, const DeformablePlan& plan, double longest, double share) {
  const Method method = plan.rest_mesh->method;
  const double needed = std::ceil(planner.model.dt / longest);
  const std::string cause = fmt::format(
      "{} needs sub-steps of at most {:.3g} s, which is {:.0f} in a step, and has {}",
      deformable_label(method, plan.name), longest, needed, planner.model.solver.substeps);
  const std::string remedy =
      fmt::format("raise solver.max_substeps to {:.0f}, lower dt, or make it {}", needed,
                  is_particles(method) ? "coarser" : "coarser or softer");
  if (method < Method::implicit) {
    throw InputError(plan.entry->mark.location(), cause + "; past that limit it is not stable",
                     remedy + "; or use the method implicit");
  }
  planner.warnings.push_back(
      {plan.entry->mark.location(), cause + ", " + unresolved_stiffness(method, share), remedy});
}

}  // namespace

void choose_substeps(Planner& planner, const SampledEntry& solver) {
  const std::vector<DeformablePlan>& plans = plans_of(planner.plan).all;
  Model& model = planner.model;
  std::vector<double> longest(plans.size(), 1e300);
  double shortest = model.dt;
  for_trial_draws(planner, [&](std::size_t owner, const Properties& properties) {
    longest[owner] = min(longest[owner], properties.longest_substep());
    shortest = min(shortest, min(longest[owner], properties.contact_substep()));
  });
  const auto most = static_cast<double>(solver[keys_of<SolverKeys>().max_substeps]);
  const auto needed =
      static_cast<std::int32_t>(min(std::ceil(model.dt / shortest * (1 - 1e-9)), most));
  model.solver.substeps = max(model.solver.substeps, needed);

  const double h = model.dt / model.solver.substeps;
  std::vector<double> shares(plans.size(), 1);
  DeformableModel& deformables = model_of(model);
  for_trial_draws(planner, [&](std::size_t owner, const Properties& properties) {
    Deformable& own = deformables.all[owner];
    if (!is_particles(own.method)) shares[owner] = min(shares[owner], properties.softening(h));
    if (own.method == Method::implicit)
      own.iterations = max(own.iterations, properties.implicit_iterations(h));
    if (own.method != Method::implicit && own.method != Method::jacobi) return;
    deformables.sizes.spring_iterations = max(deformables.sizes.spring_iterations, own.iterations);
  });
  for (std::size_t owner = 0; owner < plans.size(); ++owner) {
    const bool is_copy = owner > 0 && plans[owner].entry == plans[owner - 1].entry;
    if (h > 1.12 * longest[owner] && !is_copy)
      report_shortfall(planner, plans[owner], longest[owner], shares[owner]);
  }
}

}  // namespace kiln::deformable
