// Makes one piece of several that touch.
#pragma once

#include <vector>

#include "core/union_find.h"
#include "fracture/interfaces.h"

namespace kiln {

/// One piece for each set, without the faces between its members.
std::vector<Piece> join_pieces(std::vector<Piece> pieces, const Interfaces& interfaces,
                               DisjointSets sets, double tolerance);

/// Joins the pieces of one region wherever they touch.
std::vector<Piece> merge_regions(std::vector<Piece> pieces, const CutTable& cuts, double tolerance);

}  // namespace kiln
