// Chooses the plane that best divides a concave part.
#pragma once

#include <cstdint>
#include <span>

#include "cook/convex_hull.h"
#include "cook/polyhedron.h"

namespace kiln {

struct ConcavePart {
  Polyhedron shape;
  ConvexHull hull;
  double hull_volume = 0;
  double excess = 0;  ///< The volume of the hull that the part does not fill.
};

enum class CutStrategy : std::uint8_t {
  quick,
  thorough,
  /// Along a face at a concave edge while there is one, whatever it gains. On a boxy shape that
  /// ends in exactly convex parts.
  creases,
  /// The same, but leaves the facets of a round wall, such as a cup's, to the sweeps.
  sharp_creases,
};

/// A plane through the part that leaves little volume in the hulls of its two sides.
/// `face_planes` is indexed by the part's face labels.
HalfSpace best_cut(const ConcavePart& part, std::span<const HalfSpace> face_planes,
                   CutStrategy strategy, double tolerance);

}  // namespace kiln
