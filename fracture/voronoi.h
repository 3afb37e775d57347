#pragma once

#include <span>
#include <vector>

#include "fracture/cells.h"

namespace kiln {

/// For each of the distinct sites, the points nearer to it than to any other. Distances along each
/// axis are divided by `stretch`, which lengthens the cells by as much.
std::vector<Cell> voronoi_cells(std::span<const Vec3d> sites, const Vec3d& stretch,
                                const Boundsd& box);

}  // namespace kiln
