// Moves the nodes of tetrahedra onto a surface, as far as the cells' quality allows.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "cook/triangle_tree.h"

namespace kiln {

using TetCell = std::array<std::int32_t, 4>;

struct TetCage {
  std::vector<Vec3d> nodes;
  std::vector<TetCell> cells;

  std::array<Vec3d, 4> corners(const TetCell& cell) const {
    return {nodes[cell[0]], nodes[cell[1]], nodes[cell[2]], nodes[cell[3]]};
  }
};

/// Moves each node that is nearer than `reach` onto the surface, unless that would spoil a cell.
void snap_near_nodes(TetCage& cage, const TriangleTree& surface, double reach);

/// Pulls the nodes on the outside of the cells onto the surface, while those behind them make room.
void fit_outside_to_surface(TetCage& cage, const TriangleTree& surface, double cell_size);

}  // namespace kiln
