// Divisions of space into convex cells.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cook/polyhedron.h"
#include "fracture/relief.h"

namespace kiln {

struct CellWall {
  HalfSpace inside;
  /// The same in every cell along the wall. Those beyond it have exactly the opposite half-space.
  std::int64_t id;
  std::shared_ptr<const Relief> relief{};  ///< Null if the wall is flat.
};

/// Only the part within the box that was divided counts, so walls that miss it may be left out.
struct Cell {
  std::vector<CellWall> walls;
  Boundsd box;  ///< Empty if the cell misses the divided box.
  /// If 0 or more: cells of the same region are parts of one that is not convex.
  std::int32_t region = -1;
};

/// The cell that these walls leave of the box.
inline Cell cell_within(std::vector<CellWall> walls, const Boundsd& box) {
  Polyhedron shape = box_polyhedron(box);
  std::int32_t label = 0;
  for (const CellWall& wall : walls) clip(shape, wall.inside, label++, 0);
  return {std::move(walls), shape.bounds()};
}

}  // namespace kiln
