#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/vehicle/model.h"

namespace kiln::vehicle {

struct VehiclePlan : Instance {
  std::int32_t column = 0;  ///< The chassis's body column.
  std::int32_t throttle_input = 0, brake_input = 0, steer_input = 0;
  std::vector<Instance> wheels;
};

struct VehiclePlans {
  std::vector<VehiclePlan> all;
};

auto& plans_of(auto& plan) { return plan.systems.template get<VehiclePlans>(); }

/// Call these after the bodies are planned and built.
void plan_vehicle(Planner& planner, const Entry& entry);
void build_vehicle(EpisodeDraft& draft, const VehiclePlan& plan);

}  // namespace kiln::vehicle
