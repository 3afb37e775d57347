#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/joints/model.h"

namespace kiln::joints {

struct JointPlan : Instance {
  std::array<std::int32_t, 2> bodies{};  ///< Columns, or world_body.
};

struct JointPlans {
  std::vector<JointPlan> all;
  NameIndex by_name;
};

auto& plans_of(auto& plan) { return plan.systems.template get<JointPlans>(); }

void plan_joint(Planner& planner, const Entry& entry);
void build_joint(EpisodeDraft& draft, const JointPlan& plan);

/// The indices of a joint, or of all its copies. Call it after joints are planned.
Range find_joints(Planner& planner, const std::string& name, const Location& where);

}  // namespace kiln::joints
