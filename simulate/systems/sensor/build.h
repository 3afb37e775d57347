#pragma once

#include "simulate/scene/plan.h"
#include "simulate/systems/sensor/model.h"

namespace kiln::sensor {

struct SensorPlan : Instance {
  SensorParams shared;  ///< The parameters that are not sampled, with the longest latency.
};

struct SensorPlans {
  std::vector<SensorPlan> all;
};

auto& plans_of(auto& plan) { return plan.systems.template get<SensorPlans>(); }

void plan_sensor(Planner& planner, const Entry& entry);
void build_sensor(EpisodeDraft& draft, const SensorPlan& plan);

}  // namespace kiln::sensor
