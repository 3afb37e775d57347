#pragma once

#include "cook/mesh.h"

namespace kiln {

/// Triangles that pass through each other, of a closed mesh. Some may be listed twice.
std::vector<Triangle> crossing_triangles(const Mesh& mesh);

/// Whether a mesh is closed, does not pass through itself, and winds once around what it encloses:
/// no shell lies in or against another, except as a cavity.
bool bounds_one_solid(const Mesh& mesh);

}  // namespace kiln
