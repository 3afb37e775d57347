// Two convex cores, and their Minkowski difference B - A.
//
// The pair's frame has A's axes and B's origin, so that what happens near a small B keeps its
// precision however large A is. Points of the difference are in double for the same reason.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "simulate/geometry/convex_core.h"

namespace kiln::collide {

struct CorePair {
  const ConvexCore& a;
  const ConvexCore& b;
  Mat3d rotation;  ///< From B's axes to A's.
  Vec3d position;  ///< B's origin in A's frame [m].

  KILN_INLINE bool curved() const { return a.vertex_count == 0 || b.vertex_count == 0; }
  KILN_INLINE float margins() const { return a.margin + b.margin; }
  KILN_INLINE float thickness() const { return min(a.inner_radius, b.inner_radius); }
  KILN_INLINE float extent() const {
    return a.outer_radius + b.outer_radius + max_component(abs(a.center) + abs(b.center));
  }
  KILN_INLINE float slop() const { return contact_slop(thickness(), extent()); }

  /// The tolerance of GJK and EPA [m]. A curved shape's normal is only good to its square root.
  KILN_INLINE double tolerance() const {
    return (curved() ? 1e-7 : 1e-5) * thickness() + 1e-9 * extent();
  }
};

KILN_INLINE CorePair make_pair(const ConvexCore& a, const ConvexCore& b, const Posef& b_in_a) {
  return {a, b, to_double(to_matrix(b_in_a.orientation)), to_double(b_in_a.position)};
}

struct DifferencePoint {
  Vec3d offset;  ///< From a point of A to a point of B.
  Vec3f on_b;
  std::uint8_t vertex_a, vertex_b;
};

KILN_INLINE DifferencePoint difference_point(const CorePair& pair, const Vec3d& in_a,
                                             const Vec3d& in_b, int vertex_a, int vertex_b) {
  const Vec3d on_b = pair.rotation * in_b;
  return {on_b + (pair.position - in_a), to_float(on_b), static_cast<std::uint8_t>(vertex_a),
          static_cast<std::uint8_t>(vertex_b)};
}

/// The support point of B - A against `direction`.
KILN_ROUTINE DifferencePoint lowest_point(const CorePair& pair, const Vec3d& direction) {
  int vertex_a = 0;
  int vertex_b = 0;
  const Vec3d in_a = support_point(pair.a, direction, vertex_a);
  const Vec3d in_b = support_point(pair.b, -transposed_times(pair.rotation, direction), vertex_b);
  return difference_point(pair, in_a, in_b, vertex_a, vertex_b);
}

/// The closest points or the penetration of two cores, in the pair's frame.
struct Gap {
  Vec3d normal;     ///< Unit, from A to B.
  double distance;  ///< Between the cores along the normal; negative when they overlap.
  Vec3f on_b;       ///< The nearest or deepest point of B's core.
  int vertex_a;     ///< A's support vertex along the normal.
  int vertex_b;     ///< B's support vertex against it.
};

}  // namespace kiln::collide
