#pragma once

#include <utility>

#include "core/vector.h"

namespace kiln {

/// The least whole number that is not below `value`, kept within [low, high].
inline int clamped_ceil(double value, int low, int high) {
  const double inside = clamp<double>(value, low, high);
  const auto whole = static_cast<int>(inside);
  return whole < inside ? whole + 1 : whole;
}

/// Calls `visit(x, y, z)` for each whole (x, y) within a triangle, for x in [0, width) and y in
/// [top, bottom). z is interpolated linearly. Triangles that share an edge leave no gap.
template <class Visit>
void rasterise(Vec3d a, Vec3d b, Vec3d c, int width, int top, int bottom, Visit visit) {
  if (b.y < a.y) std::swap(a, b);
  if (c.y < b.y) std::swap(b, c);
  if (b.y < a.y) std::swap(a, b);
  const int first_row = clamped_ceil(a.y, top, bottom);
  const int end_row = clamped_ceil(c.y, top, bottom);
  for (int y = first_row; y < end_row; ++y) {
    const auto crossing = [y](const Vec3d& from, const Vec3d& to) {
      return from + (to - from) * ((y - from.y) / (to.y - from.y));
    };
    Vec3d left = crossing(a, c);
    Vec3d right = y < b.y ? crossing(a, b) : crossing(b, c);
    if (right.x < left.x) std::swap(left, right);
    const int end = clamped_ceil(right.x, 0, width);
    const double slope = (right.z - left.z) / (right.x - left.x);
    for (int x = clamped_ceil(left.x, 0, width); x < end; ++x) {
      visit(x, y, static_cast<float>(left.z + slope * (x - left.x)));
    }
  }
}

}  // namespace kiln
