#pragma once

#include "cook/convex_hull.h"

namespace kiln {

/// A hull of at most `max_vertices` (0 sets no limit) that holds all of `hull`, and little more.
ConvexHull covering_hull(const ConvexHull& hull, int max_vertices);

}  // namespace kiln
