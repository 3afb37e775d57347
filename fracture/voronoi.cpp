#include "fracture/voronoi.h"

#include <algorithm>

#include "cook/boxes.h"
#include "cook/lists.h"
#include "core/threads.h"
#include "fracture/cell_tree.h"

namespace kiln {
namespace {

Boundsd scaled_box(const Boundsd& box, const Vec3d& factors) {
  return {scaled(box.low, factors), scaled(box.high, factors)};
}

/// Clips a box by the bisectors to other sites, near ones first. Labels are the other sites.
class VoronoiCellBuilder {
 public:
  VoronoiCellBuilder(std::span<const Vec3d> sites, const CellTree& tree, std::int32_t site,
                     const Boundsd& box)
      : sites_(sites),
        tree_(tree),
        site_(site),
        shape_(box_polyhedron(box)),
        tolerance_(1e-12 * max_component(box.size())) {}

  Cell build() {
    visit(0);
    std::vector<std::pair<double, std::int32_t>> neighbors;
    for (const PolyhedronEdge& edge : shape_.edges) {
      for (const std::int32_t face : {edge.left, edge.right}) {
        if (face >= 0) neighbors.emplace_back(length_squared(sites_[face] - sites_[site_]), face);
      }
    }
    // The nearest walls cut away most, which makes the others cheap.
    sort_distinct(neighbors);
    Cell cell{.box = shape_.bounds()};
    for (const auto& [distance, other] : neighbors) {
      cell.walls.push_back(
          {bisector(other), min(site_, other) * std::ssize(sites_) + max(site_, other)});
    }
    return cell;
  }

 private:
  [[nodiscard]] HalfSpace bisector(std::int32_t other) const {
    const Vec3d normal = normalized(sites_[other] - sites_[site_]);
    return {normal, dot(normal, (sites_[other] + sites_[site_]) * 0.5)};
  }

  /// A site cuts the cell only if it is nearer than the cell's own to one of its vertices.
  [[nodiscard]] bool may_cut(const Boundsd& box) const {
    return std::ranges::any_of(shape_.vertices, [&](const Vec3d& vertex) {
      return squared_distance_to_box(vertex, box) < length_squared(vertex - sites_[site_]);
    });
  }

  void visit(std::int32_t index) {
    const CellTree::Node& node = tree_.node(index);
    if (node.item == site_ || !may_cut(node.box)) return;
    if (node.item >= 0) {
      clip(shape_, bisector(node.item), node.item, tolerance_);
      return;
    }
    const bool first_is_nearer =
        squared_distance_to_box(sites_[site_], tree_.node(index + 1).box) <=
        squared_distance_to_box(sites_[site_], tree_.node(node.second).box);
    visit(first_is_nearer ? index + 1 : node.second);
    visit(first_is_nearer ? node.second : index + 1);
  }

  std::span<const Vec3d> sites_;
  const CellTree& tree_;
  std::int32_t site_;
  Polyhedron shape_;
  double tolerance_;
};

}  // namespace

std::vector<Cell> voronoi_cells(std::span<const Vec3d> sites, const Vec3d& stretch,
                                const Boundsd& box) {
  const Vec3d squeeze{1 / stretch.x, 1 / stretch.y, 1 / stretch.z};
  std::vector<Vec3d> squeezed;
  std::vector<Boundsd> points;
  for (const Vec3d& site : sites) {
    squeezed.push_back(scaled(site, squeeze));
    points.push_back({squeezed.back(), squeezed.back()});
  }
  const CellTree tree(points);
  const Boundsd room = scaled_box(inflated(box, 1e-3 * min_component(box.size())), squeeze);
  std::vector<Cell> cells(sites.size());
  parallel_for(sites.size(), [&](std::size_t i) {
    Cell& cell = cells[i] =
        VoronoiCellBuilder(squeezed, tree, static_cast<std::int32_t>(i), room).build();
    cell.box = scaled_box(cell.box, stretch);
    for (CellWall& wall : cell.walls) {
      const Vec3d normal = scaled(wall.inside.normal, squeeze);
      wall.inside = {normal / length(normal), wall.inside.offset / length(normal)};
    }
  });
  return cells;
}

}  // namespace kiln
