// Tests on the triangles of closed shells. None may be degenerate.
#pragma once

#include "cook/triangle.h"

namespace kiln {

inline Vec3d facet_normal(const Corners& f) { return normalized(cross(f[1] - f[0], f[2] - f[0])); }

/// Whether two outward facets pass through each other, or share area and face the same way.
/// Moller 1997, "A Fast Triangle-Triangle Intersection Test".
bool facets_cross(const Corners& a, const Corners& b, double tolerance);

/// Whether the ray up from `point` passes through a facet. A ray through an edge or a corner counts
/// for just one of the facets that meet there.
bool ray_up_hits(const Corners& f, const Vec3d& point);

}  // namespace kiln
