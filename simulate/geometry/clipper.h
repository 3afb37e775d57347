#pragma once

#include "simulate/geometry/feature.h"

namespace kiln::collide {

/// Cuts a polygon down, plane after plane. Sutherland and Hodgman 1974, "Reentrant Polygon
/// Clipping".
class Clipper {
 public:
  /// Uses `polygon` as scratch space.
  KILN_INLINE explicit Clipper(Polygon& polygon) : current_(&polygon), other_(&spare_) {}

  KILN_INLINE const Polygon& result() const { return *current_; }

  /// Keeps the part where dot(outward, x) <= offset. Leaves the polygon whole if no point is more
  /// than `slop` beyond that, so that aligned faces keep their corners.
  KILN_INLINE void keep_below(const Vec3f& outward, float offset, float slop) {
    float heights[Polygon::capacity];
    float highest = -far_away;
    for (int i = 0; i < current_->count; ++i) {
      heights[i] = dot(outward, current_->points[i]) - offset;
      highest = max(highest, heights[i]);
    }
    if (highest > slop) cut(heights);
  }

 private:
  KILN_ROUTINE void cut(const float* heights) {
    const Polygon& in = *current_;
    Polygon& out = *other_;
    int count = 0;
    int previous = in.count > 2 ? in.count - 1 : 0;  // A segment has no closing edge.
    for (int i = 0; i < in.count && count + 2 <= Polygon::capacity; previous = i++) {
      const bool inside = heights[i] <= 0;
      if (inside != (heights[previous] <= 0)) {
        // From the inner end, which is the precise one when the edge is long.
        const int from = inside ? i : previous;
        const int to = inside ? previous : i;
        const float t = heights[from] / (heights[from] - heights[to]);
        out.points[count++] = in.points[from] + (in.points[to] - in.points[from]) * t;
      }
      out.points[count] = in.points[i];
      count += int{inside};
    }
    out.count = count;
    other_ = current_;
    current_ = &out;
  }

  Polygon spare_;
  Polygon* current_;
  Polygon* other_;
};

}  // namespace kiln::collide
