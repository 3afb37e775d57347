#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

/// Each comes after the bodies.
void plan_vehicle(Planner& planner, const Entry& entry);
void build_vehicle(EpisodeDraft& draft, const VehiclePlan& plan);

}  // namespace kiln
