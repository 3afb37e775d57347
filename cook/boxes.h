// Measures of axis-aligned bounding boxes (AABBs) that cooking and fracture share.
#pragma once

#include <span>

#include "core/bounds.h"

namespace kiln {

inline Boundsd to_double(const Boundsf& box) { return {to_double(box.low), to_double(box.high)}; }

inline Boundsd box_of_points(std::span<const Vec3d> points) {
  Boundsd box = Boundsd::empty();
  for (const Vec3d& point : points) box = merged(box, point);
  return box;
}

/// Of axes that tie, returns the lowest.
template <class T>
int longest_axis(const Bounds<T>& box) {
  const Vec3<T> size = box.size();
  return size.x >= max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
}

/// The size of the largest coordinate in the box, to which rounding is in proportion.
template <class T>
T farthest_coordinate(const Bounds<T>& box) {
  return max_component(max(abs(box.low), abs(box.high)));
}

inline double squared_distance_to_box(const Vec3d& point, const Boundsd& box) {
  return length_squared(point - min(max(point, box.low), box.high));
}

}  // namespace kiln
