#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/character/model.h"

namespace kiln::character {

struct CharacterPlan : BodyPlan {
  std::int32_t velocity_input = 0, jump_input = 0;
};

struct CharacterPlans {
  std::vector<CharacterPlan> all;
};

auto& plans_of(auto& plan) { return plan.systems.template get<CharacterPlans>(); }

/// Characters take adjacent columns, so plan them one after another.
void plan_character(Planner& planner, const Entry& entry);
void build_character(EpisodeDraft& draft, const CharacterPlan& plan);

}  // namespace kiln::character
