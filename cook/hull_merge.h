#pragma once

#include <vector>

#include "cook/convex_hull.h"

namespace kiln {

/// Replaces pairs of hulls by the hull of both, those that add least volume first, until at most
/// `count` are left and any further merge would add volume.
std::vector<ConvexHull> merge_hulls(std::vector<ConvexHull> hulls, int count);

}  // namespace kiln
