// The open space around each node, weighted as particles are. A node's fill is measured against it,
// so a wall needs no particles of its own.
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// Marks each node that has a marked one among the 3 x 3 x 3 around it.
std::vector<std::uint8_t> widened(const Grid& grid, std::vector<std::uint8_t> marks) {
  for (int side = 0; side < 6; side += 2) {
    const std::vector<std::uint8_t> before = marks;
    for (std::size_t i = 0; i < marks.size(); ++i)
      marks[i] |= before[grid.nodes[i].next[side]] | before[grid.nodes[i].next[side + 1]];
  }
  return marks;
}

void spread_volume(Grid& grid, std::int32_t home, const Vec3f& offset, float volume) {
  const Stencil stencil(grid, home, offset);
  const Index3 at = grid.nodes[home].at;
  KILN_UNROLL
  for (int k = 0; k < 8; ++k) {
    const Vec3f arm = offset + to_float(at - grid.nodes[stencil.nodes[k]].at);
    grid.capacities[stencil.nodes[k]] +=
        float4(1, arm.x, arm.y, arm.z) * (volume * stencil.weight(k));
  }
}

}  // namespace

void measure_capacities(Grid& grid) {
  std::vector<std::uint8_t> is_cut(grid.nodes.size());
  for (std::size_t i = 0; i < is_cut.size(); ++i)
    is_cut[i] = grid.nodes[i].has_patches || grid.cells[grid.nodes[i].cell].cut >= 0 ? 1 : 0;
  const std::vector<std::uint8_t> is_near_wall = widened(grid, is_cut);
  const std::vector<std::uint8_t> is_source = widened(grid, is_near_wall);
  grid.capacities.assign(grid.nodes.size(), 0.0F);
  for (const Cell& cell : grid.cells) {
    if (cell.cut < 0 && (cell.node < 0 || is_source[cell.node] == 0)) continue;
    for (int number = 0; number < 8; ++number) {
      if (cell.cut < 0) {
        spread_volume(grid, cell.node, point_offset(number), 0.125F);
      } else if (const Point& point = grid.cuts[cell.cut][number]; point.node >= 0) {
        spread_volume(grid, point.node, point_offset(number) + point.shift, point.volume());
      }
    }
  }
  // The edge of the band is no wall, but its mirror image has moved the centroid by this much.
  constexpr float mirror_shift = 0.0625F;
  for (std::int32_t i = 0; i < count_of(grid.nodes); ++i) {
    Float4& capacity = grid.capacities[i];
    if (is_near_wall[i] == 0) {
      capacity = float4(1, 0, 0, 0);
      continue;
    }
    const Node& node = grid.nodes[i];
    for (int side = 0; side < 6; ++side) {
      if (node.next[side] == i && grid.faces[node.faces[side]].area > 0)
        capacity.lanes[1 + side / 2] += capacity.lanes[0] * sign_of_side(side) * mirror_shift;
    }
  }
}

}  // namespace kiln::liquid
