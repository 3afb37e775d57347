// Inertias that no real body has.
#pragma once

#include "core/matrix.h"

namespace kiln {

/// A real body has no negative second moment, so no principal moment passes the other two together.
/// Some slack forgives the rounding of a thin plate's figures.
bool is_possible_inertia(const Mat3d& inertia);

/// The possible inertia that differs least, by the sum of the squares of its entries. It has the
/// same principal axes. Where that is a line, it gets a little width, so that it can turn about it.
Mat3d nearest_possible_inertia(const Mat3d& inertia);

}  // namespace kiln
