#include "simulate/systems/plugin/build.h"

#include <algorithm>

#include "simulate/scene/plugin_type.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/joints/build.h"
#include "simulate/systems/plugin/keys.h"

namespace kiln::plugin {
namespace {

Range reserve_plugin_memory(Model& model, const Entry& entry) {
  const auto count =
      static_cast<std::int64_t>(plugin_type_of(entry)->memory(model.body_names.size()));
  const std::int32_t first = model_of(model).memory;
  Planner::check_count(first + count, entry, "numbers in plug-ins' memory");
  model_of(model).memory += static_cast<std::int32_t>(count);
  return {first, static_cast<std::int32_t>(count)};
}

std::vector<bool> columns_named_by(Planner& planner, const SampledEntry& rule) {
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
    if (type != nullptr) made.push_back(type->make<Made>(draft.sampled(plan)));
  }
}

}  // namespace

void plan_plugins(Planner& planner, std::span<const Entry> rules) {
  Model& model = planner.model;
  model.features.has_plugins = !planner.scene.plugins.empty();
  model.features.host_only = model.features.host_only || model.features.has_plugins;
  model.features.contact_rules = !rules.empty();
  for (std::int32_t joint = 0; joint < std::ssize(joints::plans_of(planner.plan).all); ++joint) {
    const Entry& entry = *joints::plans_of(planner.plan).all[joint].entry;
    if (entry.added_type != nullptr)
      model_of(model).joints.push_back({joint, reserve_plugin_memory(model, entry)});
  }
  for (const Entry& entry : rules) {
    plans_of(planner.plan).rules.push_back(planner.add_instance(entry, "rules." + entry.name));
    model_of(model).rules.push_back(
        {columns_named_by(planner, SampledEntry(entry)), reserve_plugin_memory(model, entry)});
  }
  for (const Instance& event : event::plans_of(planner.plan).added) {
    if (event.entry->added_type != nullptr)
      model_of(model).program_memories.push_back(reserve_plugin_memory(model, *event.entry));
  }
}

void build_plugins(EpisodeDraft& draft) {
  const PluginModel& model = model_of(draft.model);
  if (!draft.model.features.has_plugins) return;
  Params& params = draft.episode.params;
  make_for_each(draft, joints::plans_of(draft.plan).all, params_of(params).joints);
  make_for_each(draft, plans_of(draft.plan).rules, params_of(params).rules);
  make_for_each(draft, event::plans_of(draft.plan).added, params_of(params).programs);
  for (ColliderParams& collider : params.colliders) {
    collider.has_rule = std::ranges::any_of(
        model.rules, [&](const PluginModel::RuleUse& rule) { return rule.names[collider.body]; });
  }
}

}  // namespace kiln::plugin
