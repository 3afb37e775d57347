#pragma once

#include <vector>

#include "fracture/cut.h"

namespace kiln {

/// Joins each crumb to the neighbour with which it shares most area, and removes the face between
/// them. A crumb that touches no other piece stays as it is.
///
/// A crumb is far smaller than `mean_volume`, and also than its own cell: the small cells round an
/// impact are wanted.
std::vector<Piece> merge_crumbs(std::vector<Piece> pieces, double mean_volume, const CutTable& cuts,
                                double tolerance);

}  // namespace kiln
