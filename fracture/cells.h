// Divisions of space into convex cells.
#pragma once

#include <cstdint>
#include <vector>

#include "cook/polyhedron.h"

namespace kiln {

struct CellWall {
  HalfSpace inside;
  /// The same in every cell along the wall. Those beyond it have exactly the opposite half-space.
  std::int64_t id;
};

/// Only the part within the box that was divided counts, so walls that miss it may be left out.
struct Cell {
  std::vector<CellWall> walls;
  Boundsd box;  ///< Empty if the cell misses the divided box.
};

}  // namespace kiln
