// From the damage events of a scene to Params.
#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

bool is_damage_event(const Entry& event);
void plan_damage(Planner& planner, const Entry& entry);
void build_damage(EpisodeDraft& draft, const EventPlan& plan);

}  // namespace kiln
