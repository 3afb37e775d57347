#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

/// Characters take adjacent columns, so plan them one after another.
void plan_character(Planner& planner, const Entry& entry);
void build_character(EpisodeDraft& draft, const CharacterPlan& plan);

}  // namespace kiln
