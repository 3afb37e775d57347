// From the boxes of points to nodes, faces and patches.
//
// Where two boxes meet, what they share is open, and the rest of each is wall. So the faces and
// patches of a node always form a closed surface: a uniform flow has no divergence, and a uniform
// pressure pushes no body.
#include <algorithm>
#include <utility>

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

bool are_linked(const Point& a, const Point& b, int side) {
  return max(a.closed_by, b.closed_by) < 0 && max(a.sides[side].solid, b.sides[side ^ 1].solid) < 0;
}

std::int32_t add_node(Grid& grid, std::int32_t cell, float volume) {
  const std::int32_t index = count_of(grid.nodes);
  grid.nodes.push_back({{index, index, index, index, index, index},
                        {-1, -1, -1, -1, -1, -1},
                        {-0.5F, 0.5F, -0.5F, 0.5F, -0.5F, 0.5F},
                        grid.cells[cell].at,
                        cell,
                        volume,
                        false});
  return index;
}

void add_cut_nodes(Grid& grid, std::int32_t cell) {
  CutCell& points = grid.cuts[grid.cells[cell].cut];
  for (int seed = 0; seed < 8; ++seed) {
    if (points[seed].closed_by >= 0 || points[seed].node >= 0) continue;
    const std::int32_t node = points[seed].node = add_node(grid, cell, 0);
    int stack[8] = {seed};
    for (int count = 1; count > 0;) {
      const int own = stack[--count];
      grid.nodes[node].volume += points[own].volume();
      for (int axis = 0; axis < 3; ++axis) {
        const int other = own ^ 1 << axis;
        if (points[other].node >= 0 ||
            !are_linked(points[own], points[other], 2 * axis + (other >> axis & 1)))
          continue;
        points[other].node = node;
        stack[count++] = other;
      }
    }
  }
}

/// The faces on a cell's high sides, and the patches of its nodes.
class CellJoiner {
 public:
  CellJoiner(Grid& grid, const Cell& cell)
      : grid_(grid),
        cell_(cell),
        first_face_(count_of(grid.faces)),
        first_patch_(count_of(grid.patches)) {}

  void run() {
    [&]<int... Sides>(std::integer_sequence<int, Sides...>) {
      (join_side<Sides>(), ...);
    }(std::make_integer_sequence<int, 6>{});
  }

 private:
  template <int side>
  void join_side() {
    constexpr int axis = side / 2;
    const Cell* beside = cell_.next[side] < 0 ? nullptr : &grid_.cells[cell_.next[side]];
    if (cell_.cut < 0 && (beside == nullptr || beside->node >= 0)) {
      add_opening(cell_.node, beside == nullptr ? -1 : beside->node, side, 1);
      return;
    }
    const Point plain{.node = cell_.node};
    Point outer;
    if (beside != nullptr) outer = {.closed_by = beside->buried_in, .node = beside->node};
    for (int number = 0; number < 8; ++number) {
      const bool leaves = (number >> axis & 1) == side % 2;
      if (cell_.cut < 0 && !leaves) continue;
      const Point& own = cell_.cut < 0 ? plain : grid_.cuts[cell_.cut][number];
      if (own.closed_by >= 0) continue;
      const std::int32_t cut = !leaves ? cell_.cut : beside == nullptr ? -1 : beside->cut;
      const Point& other = cut >= 0 ? grid_.cuts[cut][number ^ 1 << axis] : outer;
      join<side>(own, number, leaves && beside == nullptr ? nullptr : &other, leaves);
    }
  }

  void add_opening(std::int32_t node, std::int32_t other, int side, float area) {
    if (side % 2 == 0 && other >= 0) return;
    const std::array nodes = side % 2 == 0 ? std::array{other, node} : std::array{node, other};
    for (Face& face : std::span(grid_.faces).subspan(first_face_)) {
      if (face.axis != side / 2 || face.nodes != nodes) continue;
      face.area += area;
      return;
    }
    grid_.faces.push_back({nodes, side / 2, area});
  }

  /// Until the end, Patch::centroid and Patch::normal are sums over the area.
  void add_wall(std::int32_t node, std::int32_t solid, int side, float area, const Vec3f& place,
                const Vec3f& normal) {
    if (!(area > 0)) return;
    for (std::int32_t i = count_of(grid_.patches) - 1; i >= first_patch_; --i) {
      Patch& patch = grid_.patches[i];
      if (patch.side != side) break;
      if (patch.node != node || patch.solid != solid) continue;
      patch = {node,
               solid,
               side,
               patch.area + area,
               patch.centroid + place * area,
               patch.normal + normal * area};
      return;
    }
    grid_.patches.push_back({node, solid, side, area, place * area, normal * area});
  }

  /// `other` is null at the edge of the band.
  template <int side>
  void join(const Point& own, int number, const Point* other, bool leaves) {
    constexpr int axis = side / 2;
    if (!leaves && other->closed_by < 0 && own.is_plain && other->is_plain) return;
    constexpr int across[2] = {(axis + 1) % 3, (axis + 2) % 3};
    const Point::Side& ahead = own.sides[side];
    const Vec3f inward = to_float(-direction_of(side));
    Vec3f place = point_offset(number) + own.shift;
    place[axis] = point_offset(number)[axis] + sign_of_side(side) * ahead.extent;
    float widths[2] = {own.widths[across[0]], own.widths[across[1]]};
    if (ahead.solid >= 0)
      return add_wall(own.node, ahead.solid, side, widths[0] * widths[1], place, ahead.normal);
    if (other == nullptr) return add_opening(own.node, -1, side, widths[0] * widths[1]);
    if (!are_linked(own, *other, side)) {
      const std::int32_t solid =
          other->closed_by >= 0 ? other->closed_by : other->sides[side ^ 1].solid;
      return add_wall(own.node, solid, side, widths[0] * widths[1], place, inward);
    }
    // Trims the strips by which its box is wider than the other's.
    KILN_UNROLL
    for (int k = 0; k < 4; ++k) {
      const int lateral = 2 * across[k / 2] + k % 2;
      const Point::Side& mine = own.sides[lateral];
      const Point::Side& theirs = other->sides[lateral];
      const float excess = mine.extent - theirs.extent;
      if (excess < 1e-5F) continue;
      const Point::Side& cause =
          mine.solid >= 0 && (theirs.solid < 0 || mine.extent > 0.25F) ? mine : theirs;
      Vec3f strip = place;
      strip[across[k / 2]] += sign_of_side(lateral) * 0.5F * (widths[k / 2] - excess);
      add_wall(own.node, cause.solid, side, excess * widths[1 - k / 2], strip, cause.normal);
      widths[k / 2] -= excess;
      place[across[k / 2]] -= sign_of_side(lateral) * 0.5F * excess;
    }
    if (leaves) add_opening(own.node, other->node, side, widths[0] * widths[1]);
  }

  Grid& grid_;
  const Cell& cell_;
  std::int32_t first_face_, first_patch_;
};

void choose_faces(Grid& grid) {
  for (std::int32_t index = 0; index < count_of(grid.faces); ++index) {
    const Face& face = grid.faces[index];
    for (int end = 0; end < 2; ++end) {
      if (face.nodes[end] < 0) continue;
      Node& node = grid.nodes[face.nodes[end]];
      const int side = 2 * face.axis + 1 - end;
      if (node.faces[side] >= 0 && grid.faces[node.faces[side]].area >= face.area) continue;
      node.faces[side] = index;
      node.next[side] = face.nodes[face.nodes[1 - end] < 0 ? end : 1 - end];
    }
  }
}

/// Each side of a node that has no opening gets a closed face, where its wall is.
void close_sides(Grid& grid) {
  const auto close = [&](std::int32_t node, int side) {
    grid.nodes[node].faces[side] = count_of(grid.faces);
    grid.faces.push_back(
        {side % 2 == 0 ? std::array{-1, node} : std::array{node, -1}, side / 2, 0});
  };
  for (std::int32_t index = 0; index < count_of(grid.patches); ++index) {
    Patch& patch = grid.patches[index];
    patch.centroid = patch.centroid / patch.area;
    patch.normal = patch.normal / (length(patch.normal) + 1e-30F);
    Node& node = grid.nodes[patch.node];
    node.has_patches = true;
    if (node.faces[patch.side] < 0) close(patch.node, patch.side);
    Face& face = grid.faces[node.faces[patch.side]];
    if (face.area > 0 || (face.patch >= 0 && grid.patches[face.patch].area >= patch.area)) continue;
    face.patch = index;
    node.reach[patch.side] = patch.centroid[patch.side / 2];
  }
  for (std::int32_t node = 0; node < count_of(grid.nodes); ++node) {
    for (int side = 0; side < 6; ++side) {
      if (grid.nodes[node].faces[side] < 0) close(node, side);
    }
  }
}

}  // namespace

void connect_nodes(Pool& pool) {
  Grid& grid = pool.grid;
  grid.nodes.clear();
  grid.faces.clear();
  grid.patches.clear();
  for (std::int32_t index = 0; index < count_of(grid.cells); ++index) {
    Cell& cell = grid.cells[index];
    if (cell.cut >= 0) add_cut_nodes(grid, index);
    if (cell.cut < 0 && cell.buried_in < 0) cell.node = add_node(grid, index, 1);
  }
  for (const Cell& cell : grid.cells) {
    if (cell.buried_in < 0) CellJoiner(grid, cell).run();
  }
  choose_faces(grid);
  close_sides(grid);
}

/// Of the eight points around the place, it takes the nearest that no surface hides from it.
std::int32_t find_node(const Grid& grid, std::int32_t cell, Vec3f& offset) {
  if (grid.cells[cell].node >= 0) return grid.cells[cell].node;
  const int nearest = (offset.x > 0 ? 1 : 0) | (offset.y > 0 ? 2 : 0) | (offset.z > 0 ? 4 : 0);
  std::int32_t best = -1;
  float least = 1e30F;
  Vec3f best_offset = offset;
  for (int flips = 0; flips < 8; ++flips) {
    std::int32_t holder = cell;
    Vec3f own = offset;
    for (int axis = 0; axis < 3 && holder >= 0; ++axis) {
      if ((flips >> axis & 1) == 0 || abs(offset[axis]) < 0.25F) continue;
      const int side = 2 * axis + (nearest >> axis & 1);
      holder = grid.cells[holder].next[side];
      own[axis] -= sign_of_side(side);
    }
    if (holder < 0) continue;
    const Vec3f apart = own - point_offset(nearest ^ flips);
    std::int32_t node = grid.cells[holder].node;
    float hidden = 0;
    if (grid.cells[holder].cut >= 0) {
      const Point& point = grid.cuts[grid.cells[holder].cut][nearest ^ flips];
      node = point.node;
      for (const Point::Side& side : point.sides)
        hidden = max(hidden, -side.clearance - dot(side.normal, apart));
    }
    const float cost = length_squared(apart) + (hidden > 0 ? 10 + 100 * hidden : 0);
    if (node < 0 || cost >= least) continue;
    if (flips == 0 && hidden == 0) return node;
    best = node;
    least = cost;
    best_offset = own;
  }
  offset = best_offset;
  return best;
}

}  // namespace kiln::liquid
