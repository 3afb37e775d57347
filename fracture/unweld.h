#pragma once

#include "cook/asset.h"

namespace kiln {

/// Where closed parts touch, cooking joins their edges, and keeps only one of two triangles that
/// lie back to back. This makes them closed parts again, each with its own vertices. It changes
/// nothing if the mesh is closed as it is, or is not made of such parts.
void unweld_parts(Asset& asset);

}  // namespace kiln
