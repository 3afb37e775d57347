#pragma once

#include <limits>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

struct CoarseningLimits {
  /// No vertex ends farther than this from the plane of any triangle that it stands in for.
  double tolerance = 0;
  double longest_edge = std::numeric_limits<double>::infinity();
  std::vector<bool> fixed;  ///< For each vertex: whether it must stay.
};

/// Removes the vertices that a closed, manifold mesh can spare. It stays closed and manifold.
/// Unlike simplify_mesh(), it stops at an error and not at a count, and moves no vertex.
/// Garland and Heckbert 1997, "Surface Simplification Using Quadric Error Metrics".
void coarsen(Mesh& mesh, const CoarseningLimits& limits);

}  // namespace kiln
