#include "simulate/plugin/build.h"

#include <algorithm>

#include "simulate/plugin/type.h"

namespace kiln {
namespace {

Range reserve_plugin_memory(Model& model, const Entry& entry) {
  const auto count =
      static_cast<std::int64_t>(plugin_type_of(entry)->memory(model.body_names.size()));
  const std::int32_t first = model.plugins.memory;
  Planner::check_count(first + count, entry, "numbers in plug-ins' memory");
  model.plugins.memory += static_cast<std::int32_t>(count);
  return {first, static_cast<std::int32_t>(count)};
}

std::vector<bool> columns_named_by(Planner& planner, const Drawn& rule) {
  const TextsKey key = keys_of<RuleKeys>().bodies;
  std::vector<bool> named(planner.model.body_names.size(), rule[key].empty());
  for (const std::string& name : rule[key]) {
    const Range columns = planner.find_bodies(name, rule.where(key));
    std::fill_n(named.begin() + columns.first, columns.count, true);
  }
  return named;
}

template <class Made, class Plan>
void make_for_each(const EpisodeDraft& draft, const std::vector<Plan>& plans,
                   std::vector<std::shared_ptr<const Made>>& made) {
  for (const Instance& plan : plans) {
    const PluginType* type = plugin_type_of(*plan.entry);
    if (type != nullptr) made.push_back(type->make<Made>(draft.drawn(plan)));
  }
}

}  // namespace

void plan_plugins(Planner& planner, std::span<const Entry> rules) {
  Model& model = planner.model;
  model.plugins.is_used = !planner.scene.plugins.empty();
  for (std::int32_t joint = 0; joint < std::ssize(planner.plan.joints); ++joint) {
    const Entry& entry = *planner.plan.joints[joint].entry;
    if (entry.added_type != nullptr)
      model.plugins.joints.push_back({joint, reserve_plugin_memory(model, entry)});
  }
  for (const Entry& entry : rules) {
    planner.plan.rules.push_back(planner.add_instance(entry, "rules." + entry.name));
    model.plugins.rules.push_back(
        {columns_named_by(planner, Drawn(entry)), reserve_plugin_memory(model, entry)});
  }
  if (!rules.empty() && !model.deformables.all.empty()) {
    planner.warnings.push_back({rules.front().mark.location(),
                                "rules do not act on cloth, soft bodies or particles",
                                "filter those by 'group' and 'mask'"});
  }
  for (const EventPlan& event : planner.plan.events) {
    if (event.entry->added_type != nullptr)
      model.plugins.program_memories.push_back(reserve_plugin_memory(model, *event.entry));
  }
}

void build_plugins(EpisodeDraft& draft) {
  const PluginModel& model = draft.model.plugins;
  if (!model.is_used) return;
  Params& params = draft.episode.params;
  make_for_each(draft, draft.plan.joints, params.plugins.joints);
  make_for_each(draft, draft.plan.rules, params.plugins.rules);
  make_for_each(draft, draft.plan.events, params.plugins.programs);
  for (ColliderParams& collider : params.colliders) {
    collider.has_rule = std::ranges::any_of(
        model.rules, [&](const PluginModel::RuleUse& rule) { return rule.names[collider.body]; });
  }
}

}  // namespace kiln
