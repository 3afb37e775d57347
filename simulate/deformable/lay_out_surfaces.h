#pragma once

#include "simulate/deformable/plan.h"

namespace kiln {

/// Adds the points, triangles and edges that collide, once the nodes are laid out.
void lay_out_surfaces(std::span<const DeformablePlan> plans, DeformableModel& model);

}  // namespace kiln
