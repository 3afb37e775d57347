// Closest points of a point and a triangle, and of two segments, as barycentric weights.
// Branch-free, for SIMD lanes.
#pragma once

#include "core/lanes.h"

namespace kiln::deformable {

/// How far along `side` lies the point nearest to `offset`, from 0 to 1.
template <class F>
KILN_INLINE F share_along(const Vec3<F>& side, const Vec3<F>& offset) {
  return clamp(dot(side, offset) / (length_squared(side) + 1e-30F), F(0.0F), F(1.0F));
}

/// Barycentric weights of the point nearest to `point` in the triangle 0, `b`, `c`.
template <class F>
KILN_INLINE Vec3<F> nearest_in_triangle(const Vec3<F>& b, const Vec3<F>& c, const Vec3<F>& point) {
  const F on_b = share_along(b, point);
  const F on_c = share_along(c, point);
  const F across = share_along(c - b, point - b);
  const F to_b = length_squared(point - b * on_b);
  const F to_c = length_squared(point - c * on_c);
  const Vec3<F> on_side = select(
      length_squared(point - b - (c - b) * across) < min(to_b, to_c),
      Vec3<F>{0.0F, 1.0F - across, across},
      select(to_c < to_b, Vec3<F>{1.0F - on_c, 0.0F, on_c}, Vec3<F>{1.0F - on_b, on_b, 0.0F}));

  const Vec3<F> normal = cross(b, c);
  const F inverse_area = reciprocal_above(length_squared(normal), 1e-36F);
  const F v = dot(cross(point, c), normal) * inverse_area;
  const F t = dot(cross(b, point), normal) * inverse_area;
  const Vec3<F> within{1.0F - (v + t), v, t};
  return select(min_component(within) > 0.0F, within, on_side);
}

/// Parameters of the closest points of the segments from 0 to `a` and `offset` to `offset + b`.
template <class F>
KILN_INLINE void nearest_in_segments(const Vec3<F>& a, const Vec3<F>& b, const Vec3<F>& offset,
                                     F& on_a, F& on_b) {
  const Vec3<F> normal = cross(a, b);
  on_a = clamp(dot(cross(offset, b), normal) / (length_squared(normal) + 1e-36F), F(0.0F), F(1.0F));
  on_b = share_along(b, a * on_a - offset);
  on_a = share_along(a, offset + b * on_b);
}

/// A point and a triangle, or two edges.
template <class F>
struct PairCorners {
  Vec3<F> at[4];
  int first_side;  ///< The number of corners on the first side: 1 or 2.

  struct Nearest {
    F weights[4];    ///< Positive on the first side, and negative on the other.
    Vec3<F> normal;  ///< Towards the first side.
    F distance;
  };

  /// The separation of the two sides along a unit axis: a lower bound on their distance.
  KILN_INLINE F separation_along(const Vec3<F>& normal) const {
    const F heights[4] = {0.0F, dot(normal, at[1] - at[0]), dot(normal, at[2] - at[0]),
                          dot(normal, at[3] - at[0])};
    return min(heights[first_side - 1], F(0.0F)) -
           max(heights[first_side], max(heights[2], heights[3]));
  }

  KILN_INLINE Vec3<F> weighted(const F* weights) const {
    return (at[1] - at[0]) * weights[1] + (at[2] - at[0]) * weights[2] +
           (at[3] - at[0]) * weights[3];
  }

  KILN_INLINE Nearest nearest() const {
    Nearest found;
    if (first_side == 1) {
      const Vec3<F> in = nearest_in_triangle(at[2] - at[1], at[3] - at[1], at[0] - at[1]);
      found = {{1.0F, -in.x, -in.y, -in.z}};
    } else {
      F a, b;
      nearest_in_segments(at[1] - at[0], at[3] - at[2], at[2] - at[0], a, b);
      found = {{1.0F - a, a, b - 1.0F, -b}};
    }
    const Vec3<F> offset = weighted(found.weights);
    found.distance = length(offset);
    found.normal = offset * (1.0F / (found.distance + 1e-20F));
    return found;
  }
};

/// CCD keeps a pair at least this share of its gap apart.
inline constexpr float ccd_gap_share = 0.05F;
/// A pair nearer than this share of its gap has no usable normal, and is skipped.
inline constexpr float coincident_share = 1e-3F;

}  // namespace kiln::deformable
