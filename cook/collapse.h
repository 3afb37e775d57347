#pragma once

#include "cook/solid.h"

namespace kiln {

/// Collapses each edge no longer than `tolerance`, except where that would leave an edge with more
/// than two triangles. The solid must be closed, and stays so.
void collapse_short_edges(Solid& solid, double tolerance);

}  // namespace kiln
