// Approximate convex decomposition.
#pragma once

#include <vector>

#include "cook/convex_hull.h"

namespace kiln {

/// At most `max_hulls` (1 or more) hulls, each of at most `max_vertices` (0 sets no limit), that
/// together cover the mesh with little volume to spare. A convex mesh gives one.
///
/// If the mesh bounds no volume, they cover its surface alone. Flat parts become thin slabs.
std::vector<ConvexHull> decompose(const Mesh& mesh, int max_hulls, int max_vertices);

}  // namespace kiln
