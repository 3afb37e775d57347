// Fewer triangles, down to a count or up to an error.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

/// Collapses the edges of a clean mesh, least error first, until at most `max_triangles` are left.
/// Closed parts stay closed and keep their holes, so it stops short where they need more.
Mesh simplify_mesh(Mesh mesh, std::int64_t max_triangles);

struct CoarseningLimits {
  /// No vertex ends farther than this from the plane of any triangle that it stands in for.
  double tolerance = 0;
  double longest_edge = std::numeric_limits<double>::infinity();
  std::vector<bool> fixed;  ///< For each vertex: whether it must stay.
};

/// Removes the vertices that a closed, manifold mesh can spare, and moves none. It stays closed and
/// manifold.
Mesh coarsen_mesh(Mesh mesh, const CoarseningLimits& limits);

}  // namespace kiln
