#pragma once

#include "cook/convex_hull.h"

namespace kiln {

/// The volume that two hulls share; 0 if they reach no deeper than `margin` into each other.
double overlap_volume(const ConvexHull& a, const ConvexHull& b, double margin);

/// Trims two overlapping hulls to the two sides of the plane that costs them least. They stay as
/// they are if every plane would take most of one, as when it lies inside the other.
void trim_apart(ConvexHull& a, ConvexHull& b, int max_vertices);

}  // namespace kiln
