#include "simulate/systems/deformable/plan/solutions.h"

#include <fmt/core.h>

#include "simulate/systems/deformable/plan/particle_keys.h"

namespace kiln::deformable {
namespace {

bool is_grains(const Entry& entry) {
  return SampledEntry(entry).option<int>(keys_of<ParticleKeys>().type) != 0;
}

/// Calls `visit(entry, names_method)` for each cloth, soft body and fluid.
void for_each_choice(const SampledEntry& root, auto visit) {
  const auto& keys = added_keys<RootKeys>();
  const auto visit_all = [&](const auto& list, OptionKey method, bool has_grains) {
    for (const Entry& entry : root[list]) {
      if (!has_grains || !is_grains(entry))
        visit(entry, SampledEntry(entry).option<int>(method) != 0);
    }
  };
  visit_all(keys.cloths, keys_of<ClothKeys>().method, false);
  visit_all(keys.soft_bodies, keys_of<SoftBodyKeys>().method, false);
  visit_all(keys.particles, keys_of<ParticleKeys>().method, true);
}

/// What in the scene needs explicit sub-steps, or nothing.
std::string reason_for_substeps(const SampledEntry& root) {
  const auto& keys = added_keys<RootKeys>();
  std::string reason;
  for_each_choice(root, [&](const Entry& entry, bool names_method) {
    if (names_method && reason.empty()) reason = fmt::format("'{}' names one", entry.name);
  });
  if (!reason.empty()) return reason;
  for (const Entry& entry : root[keys.particles]) {
    if (is_grains(entry)) return fmt::format("'{}' is grains", entry.name);
    for (const Entry& attachment : root[keys.attachments]) {
      const std::string& name = SampledEntry(attachment)[keys_of<AttachmentKeys>().deformable];
      if (name.substr(0, name.find('/')) == entry.name)
        return fmt::format("particles of '{}' are attached", entry.name);
    }
  }
  return {};
}

bool asks_for_substeps(const Planner& planner) {
  return planner.model.solver.type != SolverType::adaptive || planner.scene.names_explicit_methods;
}

}  // namespace

Solutions choose_solutions(const Planner& planner, const SampledEntry& root) {
  if (asks_for_substeps(planner) || !reason_for_substeps(root).empty())
    return {Solution::substeps, Solution::substeps};
  return {Solution::implicit, Solution::grid};
}

void warn_of_solutions(Planner& planner, const SampledEntry& root) {
  const auto& keys = added_keys<RootKeys>();
  const std::string reason = reason_for_substeps(root);
  if (!root[keys.rods].empty() && !reason.empty()) {
    planner.warnings.push_back(
        {root[keys.rods].front().mark.location(),
         "rods pass through grains, and through deformables of an explicit method",
         "keep them apart, or make the rod of rigid bodies and joints"});
  }
  bool is_due = !reason.empty() && !asks_for_substeps(planner);
  for_each_choice(root, [&](const Entry& entry, bool names_method) {
    if (names_method || !is_due) return;
    is_due = false;
    planner.warnings.push_back(
        {entry.mark.location(),
         fmt::format("'{}' takes an explicit method, which has no error control, since {}",
                     entry.name, reason),
         "to accept that, give each cloth the method xpbd, each soft body explicit, and each fluid "
         "pbf"});
  });
}

}  // namespace kiln::deformable
