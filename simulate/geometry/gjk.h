// The distance between two convex cores, by GJK.
// Gilbert, Johnson and Keerthi 1988, "A Fast Procedure for Computing the Distance Between Complex
// Objects in Three-Dimensional Space".
#pragma once

#include "simulate/geometry/simplex.h"

namespace kiln::collide {

enum class Proximity : std::int32_t {
  beyond,       ///< Farther than the limit. The gap's normal and distance prove it.
  within,       ///< The gap is complete.
  overlapping,  ///< The simplex holds the origin, and the gap is not set.
};

/// Starts from a simplex of one to three points, and leaves the last one there.
KILN_ROUTINE Proximity run_gjk(const CorePair& pair, double limit, Simplex& simplex, Gap& gap) {
  constexpr int max_iterations = 48;
  const double tolerance = pair.tolerance();
  const double touching = 1e-4 * tolerance * tolerance;
  double previous = 1e300;
  for (int iteration = 0;; ++iteration) {
    const SubSimplex nearest = reduce_simplex(simplex);
    if (nearest.count == 4 || nearest.distance_squared <= touching) return Proximity::overlapping;

    const DifferencePoint lowest = lowest_point(pair, nearest.direction);
    gap.normal = normalized(nearest.direction);
    gap.distance = dot(gap.normal, lowest.offset);
    if (gap.distance > limit) return Proximity::beyond;

    const double upper = dot(gap.normal, simplex.points[0].offset);
    const bool stalled = !(nearest.distance_squared <= previous) || iteration == max_iterations;
    if (upper - gap.distance <= tolerance || stalled) {
      gap.distance = upper;
      gap.on_b = simplex.nearest_on_b();
      gap.vertex_a = lowest.vertex_a;
      gap.vertex_b = lowest.vertex_b;
      return upper > limit ? Proximity::beyond : Proximity::within;
    }
    previous = nearest.distance_squared * (1 + 1e-12);
    simplex.add(lowest);
  }
}

}  // namespace kiln::collide
