#pragma once

#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

/// Adds the points, triangles and edges that collide, once the nodes are laid out.
void lay_out_surfaces(std::span<const DeformablePlan> plans, DeformableModel& model);

}  // namespace kiln::deformable
