// Clipping features, and choosing a manifold's few points from what is left.
#pragma once

#include "simulate/collide/feature.h"
#include "simulate/collide/manifold.h"

namespace kiln::collide {

/// Cuts a polygon down, plane after plane. Sutherland and Hodgman 1974, "Reentrant Polygon
/// Clipping".
class Clipper {
 public:
  /// Uses `polygon` as scratch space.
  KILN_INLINE explicit Clipper(Polygon& polygon) : current_(&polygon), other_(&spare_) {}

  KILN_INLINE const Polygon& result() const { return *current_; }
  KILN_INLINE bool has_cut() const { return has_cut_; }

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
  KILN_HOST_DEVICE void cut(const float* heights) {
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
    has_cut_ = true;
  }

  Polygon spare_;
  Polygon* current_;
  Polygon* other_;
  bool has_cut_ = false;
};

struct Candidates {
  ManifoldPoint points[Polygon::capacity + 1];
  int count = 0;
  float deepest = far_away;

  KILN_INLINE void add(const Vec3f& position, float separation, float max_distance) {
    points[count] = {position, separation};
    count += int{separation <= max_distance};
    deepest = min(deepest, separation);
  }
};

/// The index with the highest weighted score among those above `floor`, or -1.
template <class Score>
KILN_INLINE int best_candidate(int count, const float* weights, float floor, const Score& score) {
  int best = -1;
  float to_beat = 0;
  for (int i = 0; i < count; ++i) {
    const float value = score(i);
    const float weighted = value > floor ? value * weights[i] : 0.0F;
    best = weighted > to_beat ? i : best;
    to_beat = max(weighted, to_beat);
  }
  return best;
}

/// Returns the deepest point, to within a tenth of `slop`, and weighs the others so that near
/// points count for more than far ones. A slight lean one way decides between points that are
/// equally good, which rounding would do differently each time.
KILN_INLINE int weigh_points(const ManifoldPoint* points, int count, float slop, float* weights) {
  float low = far_away;
  float high = -far_away;
  for (int i = 0; i < count; ++i) {
    weights[i] = dot(points[i].position, Vec3f{0.83F, 0.47F, 0.29F});
    low = min(low, weights[i]);
    high = max(high, weights[i]);
  }
  const float scale = 1 / (high - low + slop);
  int best = 0;
  float deepest = far_away;
  for (int i = 0; i < count; ++i) {
    weights[i] = (weights[i] - low) * scale;
    const float separation = points[i].separation - 0.1F * slop * weights[i];
    best = separation < deepest ? i : best;
    deepest = min(separation, deepest);
  }
  for (int i = 0; i < count; ++i) {
    const float height = max(points[i].separation - deepest, 5 * slop);
    weights[i] = (1 + 0.01F * weights[i]) * slop / (height + 45 * slop);
  }
  return best;
}

/// Fills the manifold, whose normal is set, with the deepest of at most `Polygon::capacity` + 1
/// points and up to three more that span the largest area. Points within a few `slop` of each other
/// count once.
KILN_HOST_DEVICE inline void reduce_points(const ManifoldPoint* points, int count, float slop,
                                           Manifold& manifold) {
  manifold.count = min(count, 1);
  if (count == 1) manifold.points[0] = points[0];
  if (count <= 1) return;
  float weights[Polygon::capacity + 1];
  manifold.points[0] = points[weigh_points(points, count, slop, weights)];
  const auto take = [&](int index) {
    if (index >= 0) manifold.points[manifold.count++] = points[index];
    return index >= 0;
  };

  const Vec3f origin = manifold.points[0].position;

  const auto offset = [&](int i) { return points[i].position - origin; };
  const float apart = 4 * slop;
  if (!take(best_candidate(count, weights, apart * apart,
                           [&](int i) { return length_squared(offset(i)); }))) {
    return;
  }

  const Vec3f second = manifold.points[1].position - origin;
  const Vec3f across = cross(manifold.normal, second);
  const float least_area = apart * length(second);
  if (!take(best_candidate(count, weights, least_area,
                           [&](int i) { return abs(dot(across, offset(i))); }))) {
    return;
  }

  const Vec3f third = manifold.points[2].position - origin;
  const float area = dot(across, third);
  const float sign = area < 0 ? -1.0F : 1.0F;
  const Vec3f past_first = across * -sign;
  const Vec3f past_last = cross(manifold.normal, third) * sign;
  take(best_candidate(count, weights, least_area, [&](int i) {
    const float first = dot(past_first, offset(i));
    const float last = dot(past_last, offset(i));
    return max(max(first, last), -first - last - abs(area));
  }));
}

/// Fills the manifold, whose normal is set. `distinct` says that no two candidates coincide.
KILN_INLINE void choose_points(const Candidates& candidates, bool distinct, float slop,
                               Manifold& manifold) {
  if (!distinct || candidates.count > max_manifold_points) {
    reduce_points(candidates.points, candidates.count, slop, manifold);
    return;
  }
  manifold.count = candidates.count;
  for (int i = 0; i < candidates.count; ++i) manifold.points[i] = candidates.points[i];
}

}  // namespace kiln::collide
