#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/vector.h"

namespace kiln {

/// Four points that span a large tetrahedron: two far apart, the farthest from their line, and the
/// farthest from the plane of those three. They repeat where the points, at least one, are flat.
std::array<std::int32_t, 4> spanning_points(std::span<const Vec3d> points);

/// At most `count` (4 or more) of the points, in rising order, whose hull has nearly the largest
/// volume. The points must not be flat.
std::vector<std::int32_t> largest_hull_subset(std::span<const Vec3d> points, int count);

}  // namespace kiln
