// Cuts a solid by convex cells.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/solid.h"
#include "fracture/cells.h"

namespace kiln {

/// One cell's side of a wall: the plane between two cells.
struct Cut {
  std::int32_t division;
  std::int64_t wall;
  Vec3d normal;  ///< Out of the cell.
};

/// A face label of 0 or more is a triangle of the asset. Labels -1 to -6 are scaffolding that no
/// piece keeps, and those below are cuts.
constexpr std::int32_t label_of_cut(std::int32_t cut) { return -7 - cut; }
constexpr std::int32_t cut_of_label(std::int32_t label) { return -7 - label; }

/// A chunk in the making.
struct Piece {
  Solid solid;
  MassProperties mass;
  std::int32_t body = 0;       ///< Which separate part of the asset it came from.
  std::int32_t region = -1;    ///< The Cell::region of its cell.
  double cell_box_volume = 0;  ///< The volume of its cell's AABB [m^3].
  /// Its hull may overlap others: it, or an ancestor, shares a cell with another piece, or an
  /// ancestor spans several cells.
  bool may_overlap = false;
  /// The solids that its hulls must cover, each within the flat walls of one cell. Empty if the
  /// piece itself is.
  std::vector<Solid> parts;
};

/// Cells, with their walls entered in the table of cuts.
struct Division {
  std::vector<Cell> cells;
  /// For each cell, the cut of its first wall. The others follow, each with the facets of its
  /// relief after it.
  std::vector<std::int32_t> first_cut;
};

/// The cuts of all levels of a hierarchy.
class CutTable {
 public:
  Division add(std::vector<Cell> cells);

  const Cut& operator[](std::int32_t cut) const { return cuts_[cut]; }

 private:
  std::vector<Cut> cuts_;
  std::int32_t division_count_ = 0;
};

/// The connected pieces that the bodies leave in each cell, in the order of the cells.
std::vector<Piece> cut_by_cells(std::span<const Piece> bodies, const Division& division,
                                double tolerance);

}  // namespace kiln
