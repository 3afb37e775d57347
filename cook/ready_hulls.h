// Meshes that another tool has already split into convex parts.
#pragma once

#include <vector>

#include "cook/asset.h"

namespace kiln {

/// The hull of each connected part, of at most `max_vertices`. It is empty unless there are two to
/// `max_hulls` parts, and they are convex. Cook the mesh with `pieces`, to keep those that touch
/// apart.
std::vector<Hull> hulls_of_convex_parts(const Mesh& mesh, int max_hulls, int max_vertices);

}  // namespace kiln
