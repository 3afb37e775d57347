// The regular patterns. `jitter`, from 0 to 1, makes each less regular.
#pragma once

#include <array>
#include <vector>

#include "core/random.h"
#include "fracture/cells.h"

namespace kiln {

/// Cracks that run out from `center` and round it, through the box's thinnest side, as in glass.
/// About `count` cells; at least 3.
std::vector<Cell> radial_cells(const Boundsd& box, const Vec3d& center, int count, double jitter,
                               RandomStream& random);

/// The axes along a brick's length and height: those of the box's largest face, z being the height.
std::array<int, 2> brick_axes(const Boundsd& box);

/// Courses of bricks from the box's low corner, each half a brick along from the last.
std::vector<Cell> brick_cells(const Boundsd& box, const std::array<double, 2>& brick, double jitter,
                              RandomStream& random);

}  // namespace kiln
