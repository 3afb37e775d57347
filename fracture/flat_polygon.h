#pragma once

#include <vector>

#include "core/vector.h"

namespace kiln {

/// Leaves the part of a convex polygon on the side of `from` that `inward` points to.
inline void clip_flat_polygon(std::vector<Vec3d>& polygon, const Vec3d& from, const Vec3d& inward) {
  const std::size_t count = polygon.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Vec3d a = polygon[i];
    const Vec3d b = polygon[(i + 1) % count];
    const double depth_a = dot(inward, a - from);
    const double depth_b = dot(inward, b - from);
    if (depth_a >= 0) polygon.push_back(a);
    if ((depth_a >= 0) != (depth_b >= 0)) {
      polygon.push_back(a + (b - a) * (depth_a / (depth_a - depth_b)));
    }
  }
  polygon.erase(polygon.begin(), polygon.begin() + static_cast<std::ptrdiff_t>(count));
}

}  // namespace kiln
