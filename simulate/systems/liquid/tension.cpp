// Surface tension, as a jump of tension x curvature in the pressure across the surface of a set.
//
//   curvature = -div n,   n = grad c / |grad c|
//
// for the smoothed fill c of that set. Brackbill et al. 1992, "A Continuum Method for Modeling
// Surface Tension". At a wall n points straight out of it, so the liquid does not wet it.
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

std::vector<float> volumes_of_set(const Pool& pool, std::int32_t set) {
  std::vector<float> volumes(pool.grid.nodes.size());
  const auto volume = static_cast<float>(pool.sets[set].volume() / pool.cell_volume());
  for (const Marker& marker : pool.markers) {
    if (marker.set != set || marker.node < 0) continue;
    const Stencil stencil(pool.grid, marker.node, marker.offset);
    for (int k = 0; k < 8; ++k) volumes[stencil.nodes[k]] += volume * stencil.weight(k);
  }
  return volumes;
}

std::vector<float> smoothed_fills(const Grid& grid, const std::vector<float>& volumes) {
  std::vector<float> fills(volumes.size());
  for (std::size_t i = 0; i < fills.size(); ++i)
    fills[i] = volumes[i] / (grid.capacities[i].lanes[0] + 1e-20F);
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<float> before = fills;
    for (std::size_t i = 0; i < fills.size(); ++i) {
      const auto& next = grid.nodes[i].next;
      fills[i] = 0.5F * before[i] + 0.25F * (before[next[2 * axis]] + before[next[2 * axis + 1]]);
    }
  }
  return fills;
}

/// The integral of n over the surface of each node.
std::vector<float> normal_fluxes(const Grid& grid, const std::vector<float>& fills) {
  const auto gradient = [&](std::int32_t node) {
    const auto& next = grid.nodes[node].next;
    return Vec3f{fills[next[1]] - fills[next[0]], fills[next[3]] - fills[next[2]],
                 fills[next[5]] - fills[next[4]]};
  };
  std::vector<float> fluxes(fills.size());
  for (const Face& face : grid.faces) {
    const auto [low, high] = face.nodes;
    if (min(low, high) < 0 || fills[low] + fills[high] == 0) continue;
    Vec3f normal = (gradient(low) + gradient(high)) * 0.25F;
    normal[face.axis] = fills[high] - fills[low];
    const float flux = face.area * normal[face.axis] / sqrt(length_squared(normal) + 1e-6F);
    fluxes[low] += flux;
    fluxes[high] -= flux;
  }
  for (const Patch& patch : grid.patches)
    fluxes[patch.node] -= patch.area * abs(patch.normal[patch.side / 2]);
  return fluxes;
}

}  // namespace

void add_surface_tension(Pool& pool) {
  constexpr float sharpest = 4;  // [1/cells]
  Grid& grid = pool.grid;
  for (const std::int32_t set : pool.members) {
    if (pool.sets[set].tension == 0) continue;
    const std::vector<float> volumes = volumes_of_set(pool, set);
    const std::vector<float> fluxes = normal_fluxes(grid, smoothed_fills(grid, volumes));
    const auto share = [&](std::int32_t node) {
      return grid.contents[node].is_wet() ? volumes[node] / (grid.node_sums[node].lanes[0] + 1e-20F)
                                          : 0;
    };
    for (std::size_t i = 0; i < grid.faces.size(); ++i) {
      Flow& flow = grid.flows[i];
      const auto [low, high] = grid.faces[i].nodes;
      if (flow.mobility == 0 || min(low, high) < 0) continue;
      const float length = min(1 / (flow.mobility * flow.density), 1.0F);
      const float far = !grid.contents[high].is_wet() ? length
                        : grid.contents[low].is_wet() ? 0.5F
                                                      : 1 - length;
      const float curvature =
          -(fluxes[low] * (1 - far) + fluxes[high] * far) /
          (grid.nodes[low].volume * (1 - far) + grid.nodes[high].volume * far + 1e-20F);
      flow.jump += static_cast<float>(pool.sets[set].tension / pool.cell) *
                   clamp(curvature, -sharpest, sharpest) * (share(high) - share(low));
    }
  }
}

}  // namespace kiln::liquid
