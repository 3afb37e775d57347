#pragma once

#include "cook/mesh.h"

namespace kiln {

/// Whether a mesh is closed, does not pass through itself, and winds once around what it encloses:
/// no shell lies in or against another, except as a cavity.
bool bounds_one_solid(const Mesh& mesh);

}  // namespace kiln
