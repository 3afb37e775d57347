// From the entries of plug-ins' types to PluginModel and PluginDraws.
#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

/// Call it after bodies, joints and events are planned.
void plan_plugins(Planner& planner, std::span<const Entry> rules);

/// Call it after all colliders are built.
void build_plugins(EpisodeDraft& draft);

}  // namespace kiln
