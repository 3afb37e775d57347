// Slicers save modifiers, support blockers and negative volumes as ordinary meshes, and say which
// those are in a part of their own.
#pragma once

#include "io/mesh/3mf/model.h"

namespace kiln {

/// Removes them from the root model, with a warning in `soup`.
void remove_slicer_volumes(Package3mf& package, Model3mf& model, Soup& soup);

}  // namespace kiln
