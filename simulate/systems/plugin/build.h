// From the entries of plug-ins' types to PluginModel and PluginEpisodeParams.
#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/plugin/model.h"

namespace kiln::plugin {

struct PluginPlans {
  std::vector<Instance> rules;
};

auto& plans_of(auto& plan) { return plan.systems.template get<PluginPlans>(); }

/// Call it after bodies, joints and events are planned.
void plan_plugins(Planner& planner, std::span<const Entry> rules);

/// Call it after all colliders are built.
void build_plugins(EpisodeDraft& draft);

}  // namespace kiln::plugin
