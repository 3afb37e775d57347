// The free surface, from the share of the open space near each node that particles fill.
//
// A node is wet if that is over a half. Between a wet node and a dry one the pressure is 0 where
// their depths put the surface, which makes still water exactly hydrostatic at any level. Gibou et
// al. 2002, "A Second-Order-Accurate Symmetric Discretization of the Poisson Equation on Irregular
// Domains".
#include <utility>

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

Content content_of(const Pool& pool, std::int32_t index, const Vec3f& down) {
  const Grid& grid = pool.grid;
  const auto sums = grid.node_sums[index].lanes;
  const auto capacity = grid.capacities[index].lanes;
  const float space = capacity[0] + 1e-20F;
  Content content{.fill = sums[0] / space,
                  .centroid = Vec3f{capacity[1], capacity[2], capacity[3]} / space,
                  .density = static_cast<float>(pool.heaviest),
                  .unknown = -1};
  // A floor or a ceiling leaves less height over which the fill goes from 0 to 1.
  content.depth =
      depth_at_fill(content.fill) * max(1 - 1.2F * abs(dot(content.centroid, down)), 0.3F);
  if (sums[0] > 0) {
    content.density = sums[1] / sums[0];
    content.viscosity = sums[2] / sums[0];
    content.cohesion = sums[3] / sums[0];
  }
  return content;
}

void make_wet(Pool& pool, std::int32_t node) {
  pool.grid.contents[node].unknown = count_of(pool.projection.nodes);
  pool.projection.nodes.push_back(node);
}

/// As a body lifts off another, liquid flows into the gap, but particles cannot until it is a
/// spacing wide. So a void that is shut in between the two is liquid, and draws its particles in.
void flood_gaps(Pool& pool) {
  Grid& grid = pool.grid;
  std::vector<std::int32_t> seeds;
  for (const Patch& patch : grid.patches) {
    const Mover& mover = pool.movers.all[pool.solids[patch.solid].mover];
    if (mover.is_covered && mover.gap < pool.cell && !grid.contents[patch.node].is_wet())
      seeds.push_back(patch.node);
  }
  if (seeds.empty()) return;
  constexpr std::int32_t none = -1;
  constexpr std::int32_t several = -2;
  std::vector<std::int32_t> walls(grid.nodes.size(), none);
  const auto merge = [](std::int32_t a, std::int32_t b) {
    return a == none || a == b ? b : several;
  };
  for (const Patch& patch : grid.patches)
    walls[patch.node] = merge(walls[patch.node], pool.solids[patch.solid].mover);
  std::vector<std::uint8_t> is_seen(grid.nodes.size());
  std::vector<std::int32_t> void_nodes;
  for (const std::int32_t seed : seeds) {
    if (std::exchange(is_seen[seed], 1) != 0) continue;
    void_nodes.assign(1, seed);
    std::int32_t wall = none;
    std::int32_t source = -1;
    bool is_shut = true;
    for (std::size_t k = 0; k < void_nodes.size(); ++k) {
      const std::int32_t index = void_nodes[k];
      const Node& node = grid.nodes[index];
      is_shut = is_shut && node.has_patches;
      if (!node.has_patches) continue;
      wall = merge(wall, walls[index]);
      for (int side = 0; side < 6; ++side) {
        const std::int32_t next = node.next[side];
        if (next == index) {
          is_shut = is_shut && grid.faces[node.faces[side]].area == 0;
        } else if (grid.contents[next].is_wet()) {
          source = next;
        } else if (!grid.nodes[next].has_patches) {
          is_shut = false;
        } else if (std::exchange(is_seen[next], 1) == 0) {
          void_nodes.push_back(next);
        }
      }
    }
    if (!is_shut || wall != several || source < 0) continue;
    for (const std::int32_t index : void_nodes) {
      const Content own = grid.contents[index];
      grid.contents[index] = grid.contents[source];
      grid.contents[index].fill = own.fill;
      grid.contents[index].centroid = own.centroid;
      make_wet(pool, index);
    }
  }
}

void place_surface(const Pool& pool, const Face& face, Flow& flow) {
  constexpr float least_length = 0.05F;
  const Content beyond{.depth = -1, .unknown = -1};
  const auto content = [&](int end) -> const Content& {
    return face.nodes[end] < 0 ? beyond : pool.grid.contents[face.nodes[end]];
  };
  if (face.area == 0 || !(content(0).is_wet() || content(1).is_wet())) return;
  const int end = content(0).is_wet() ? 0 : 1;
  const Content& wet = content(end);
  const Content& other = content(1 - end);
  if (flow.volume < 1e-3F) flow.density = wet.density;
  flow.mobility = 1 / flow.density;
  if (other.is_wet()) return;
  const float sign = end == 0 ? 1 : -1;
  Vec3f step = other.centroid - wet.centroid;
  step[face.axis] += sign;
  // Near a wall that place is off the line between the centres, and the difference is hydrostatic.
  Vec3f surface = wet.centroid + step * (wet.depth / (wet.depth - other.depth + 1e-20F));
  const float length = max(surface[face.axis] * sign, least_length);
  surface[face.axis] -= length * sign;
  flow.mobility /= length;
  flow.jump =
      sign * flow.density * static_cast<float>(dot(pool.gravity, to_double(surface)) * pool.cell);
}

}  // namespace

/// It inverts the integral of the trilinear weight.
float depth_at_fill(float fill) {
  const float depth = 1 - sqrt(2 * max(min(fill, 1 - fill), 0.0F));
  return fill > 0.5F ? depth : -depth;
}

void find_surface(Pool& pool) {
  Grid& grid = pool.grid;
  const Vec3f down = to_float(pool.gravity / (length(pool.gravity) + 1e-30));
  grid.contents.resize(grid.nodes.size());
  pool.crew.each(count_of(grid.nodes), Cost::light,
                 [&](std::int32_t i) { grid.contents[i] = content_of(pool, i, down); });
  pool.projection.nodes.clear();
  for (std::int32_t i = 0; i < count_of(grid.nodes); ++i) {
    if (grid.contents[i].fill > 0.5F) make_wet(pool, i);
  }
  flood_gaps(pool);
  pool.crew.each(count_of(grid.faces), Cost::tiny,
                 [&](std::int32_t i) { place_surface(pool, grid.faces[i], grid.flows[i]); });
}

}  // namespace kiln::liquid
