// The solid goes down a tree of the cells' boxes, and is cropped to each box on the way, so a cell
// clips only the surface near it. Every crop lies outside the cells below it and leaves no trace.
#include "fracture/cut.h"

#include "cook/solid_pieces.h"
#include "core/threads.h"
#include "fracture/cell_tree.h"

namespace kiln {
namespace {

std::int32_t facets_of_wall(const CellWall& wall) {
  return wall.relief ? wall.relief->facet_count() : 0;
}

class CellCutter {
 public:
  CellCutter(const Division& division, double tolerance)
      : division_(division),
        tolerance_(tolerance),
        tree_(boxes_of(division.cells)),
        pieces_(division.cells.size()) {}

  void cut(const Piece& body) {
    Polyhedron shape = polyhedron_of(body.solid.mesh, body.solid.faces);
    const Boundsd box = shape.bounds();
    descend(0, std::move(shape), box, body);
  }

  std::vector<Piece> take_pieces() {
    std::vector<Piece> result;
    for (std::vector<Piece>& in_cell : pieces_) {
      for (Piece& piece : in_cell) {
        piece.may_overlap = piece.may_overlap || in_cell.size() > 1;
        result.push_back(std::move(piece));
      }
    }
    return result;
  }

 private:
  static std::vector<Boundsd> boxes_of(const std::vector<Cell>& cells) {
    std::vector<Boundsd> boxes;
    boxes.reserve(cells.size());
    for (const Cell& cell : cells) boxes.push_back(cell.box);
    return boxes;
  }

  /// Crops on each side where enough would go to repay the cut. `box` holds the shape throughout.
  void crop(Polyhedron& shape, Boundsd& box, const Boundsd& target) const {
    constexpr double least_share = 0.15;
    const Boundsd room = inflated(target, 1e-3 * min_component(target.size()) + 16 * tolerance_);
    for (int axis = 0; axis < 3; ++axis) {
      const double least = least_share * box.size()[axis];
      if (room.low[axis] - box.low[axis] > least) {
        box.low[axis] = room.low[axis];
        clip(shape, axis_half_space(axis, box.low[axis]).opposite(), -1 - 2 * axis, 0);
      }
      if (box.high[axis] - room.high[axis] > least) {
        box.high[axis] = room.high[axis];
        clip(shape, axis_half_space(axis, box.high[axis]), -2 - 2 * axis, 0);
      }
    }
  }

  void descend(std::int32_t index, Polyhedron shape, Boundsd box, const Piece& body) {
    const CellTree::Node& node = tree_.node(index);
    if (!overlaps(box, node.box)) return;
    if (node.item >= 0) {
      cut_cell(node.item, shape, body);
      return;
    }
    crop(shape, box, node.box);
    if (shape.empty()) return;
    box = shape.bounds();
    std::array<Polyhedron, 2> copies{shape, std::move(shape)};
    parallel_for(2, [&](std::size_t child) {
      descend(child == 0 ? index + 1 : node.second, std::move(copies[child]), box, body);
    });
  }

  void clip_by_planes(std::int32_t cell, Polyhedron& shape) const {
    std::int32_t cut = division_.first_cut[cell];
    for (const CellWall& wall : division_.cells[cell].walls) {
      clip(shape, wall.inside, label_of_cut(cut), tolerance_);
      cut += 1 + facets_of_wall(wall);
    }
  }

  void clip_by_reliefs(std::int32_t cell, Polyhedron& shape) const {
    const Boundsd& box = division_.cells[cell].box;
    const Boundsd room = inflated(box, 1e-4 * min_component(box.size()) + 16 * tolerance_);
    for (int axis = 0; axis < 3; ++axis) {
      clip(shape, axis_half_space(axis, room.low[axis]).opposite(), -1 - 2 * axis, 0);
      clip(shape, axis_half_space(axis, room.high[axis]), -2 - 2 * axis, 0);
    }
    std::int32_t cut = division_.first_cut[cell];
    for (const CellWall& wall : division_.cells[cell].walls) {
      wall.relief->clip(shape, wall.inside, label_of_cut(cut + 1), tolerance_);
      cut += 1 + facets_of_wall(wall);
    }
  }

  /// Hulls round the bumps would overlap those of the neighbours.
  void leave_out_bumps(std::int32_t cell, Piece& piece) const {
    Polyhedron core = polyhedron_of(piece.solid.mesh, piece.solid.faces);
    clip_by_planes(cell, core);
    if (!core.empty()) piece.parts = separate_pieces(solid_of(core, tolerance_), tolerance_);
    piece.may_overlap = piece.may_overlap || piece.parts.empty();
  }

  void cut_cell(std::int32_t cell, Polyhedron& shape, const Piece& body) {
    const std::vector<CellWall>& walls = division_.cells[cell].walls;
    const bool is_rough = !walls.empty() && walls[0].relief;
    if (is_rough) {
      clip_by_reliefs(cell, shape);
    } else {
      clip_by_planes(cell, shape);
    }
    if (shape.empty()) return;
    const Vec3d room = division_.cells[cell].box.size();
    for (Solid& solid : separate_pieces(solid_of(shape, tolerance_), tolerance_)) {
      const MassProperties mass = mass_properties(solid.mesh);
      pieces_[cell].push_back({.solid = std::move(solid),
                               .mass = mass,
                               .body = body.body,
                               .region = division_.cells[cell].region,
                               .cell_box_volume = room.x * room.y * room.z,
                               .may_overlap = body.may_overlap || !body.parts.empty()});
      if (is_rough) leave_out_bumps(cell, pieces_[cell].back());
    }
  }

  const Division& division_;
  double tolerance_;
  CellTree tree_;
  std::vector<std::vector<Piece>> pieces_;
};

}  // namespace

Division CutTable::add(std::vector<Cell> cells) {
  Division division{.cells = std::move(cells)};
  for (const Cell& cell : division.cells) {
    division.first_cut.push_back(static_cast<std::int32_t>(cuts_.size()));
    for (const CellWall& wall : cell.walls) {
      cuts_.push_back({division_count_, wall.id, wall.inside.normal});
      for (std::int32_t facet = 0; facet < facets_of_wall(wall); ++facet) {
        cuts_.push_back({division_count_, (wall.id + 1) << 32 | facet,
                         wall.relief->facet_normal(facet, wall.inside.normal)});
      }
    }
  }
  ++division_count_;
  return division;
}

std::vector<Piece> cut_by_cells(std::span<const Piece> bodies, const Division& division,
                                double tolerance) {
  CellCutter cutter(division, tolerance);
  for (const Piece& body : bodies) cutter.cut(body);
  return cutter.take_pieces();
}

}  // namespace kiln
