#pragma once

#include <span>
#include <vector>

#include "cook/tet_fit.h"

namespace kiln {

struct BoundaryFace {
  Triangle corners{};  ///< Counter-clockwise from outside, if the cell is positive.
  std::size_t cell = 0;
};

/// The faces that belong to one cell alone.
std::vector<BoundaryFace> boundary_faces(std::span<const TetCell> cells);

}  // namespace kiln
