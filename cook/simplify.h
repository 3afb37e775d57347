#pragma once

#include <cstdint>

#include "cook/mesh.h"

namespace kiln {

/// Collapses the edges of a clean mesh, least error first, until at most `max_triangles` are left.
/// Closed parts stay closed and keep their holes, so it stops short where they need more.
Mesh simplify_mesh(Mesh mesh, std::int64_t max_triangles);

}  // namespace kiln
