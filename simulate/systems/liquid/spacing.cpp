// The grid cannot see how particles lie within a cell, and a flow that stretches would draw their
// lattice out into sheets. So those that come too near move apart, without a change of velocity.
// Ando et al. 2012, "Preserving Fluid Sheets with Adaptively Sampled Anisotropic Particles".

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// Four particles of one node, from its centre [cells].
struct Neighbours {
  Vec3<Float4> offsets{1e3F, 1e3F, 1e3F};
  Float4 radii = 0.0F;
};

float sum_of(const Float4& values) {
  return (values.lanes[0] + values.lanes[1]) + (values.lanes[2] + values.lanes[3]);
}

}  // namespace

void space_particles(Pool& pool) {
  constexpr double least_distance = 0.8;  // In spacings.
  constexpr double rate = 0.2;            // Each gives way by twice this share of a small overlap.
  const Grid& grid = pool.grid;
  const auto radius_of = [&](const Marker& marker) {
    return static_cast<float>(0.5 * least_distance * pool.sets[marker.set].spacing / pool.cell);
  };
  std::vector<std::int32_t> counts(grid.nodes.size());
  for (const Marker& marker : pool.markers) {
    if (marker.node >= 0) ++counts[marker.node];
  }
  std::vector<std::int32_t> first(grid.nodes.size() + 1);
  for (std::size_t i = 0; i < counts.size(); ++i) first[i + 1] = first[i] + (counts[i] + 3) / 4;
  std::vector<Neighbours> all(first.back());
  for (const Marker& marker : pool.markers) {
    if (marker.node < 0) continue;
    const std::int32_t place = --counts[marker.node];
    Neighbours& four = all[first[marker.node] + place / 4];
    for (int axis = 0; axis < 3; ++axis) four.offsets[axis].lanes[place % 4] = marker.offset[axis];
    four.radii.lanes[place % 4] = radius_of(marker);
  }
  const double scale = rate * (1 - pool.calm) * pool.cell;
  pool.crew.each(count_of(pool.markers), Cost::light, [&](std::int32_t index) {
    const Marker& marker = pool.markers[index];
    if (marker.node < 0 || marker.is_driven) return;
    const Stencil stencil(grid, marker.node, marker.offset);
    const float radius = radius_of(marker);
    Vec3<Float4> push{0.0F, 0.0F, 0.0F};
    KILN_UNROLL
    for (int k = 0; k < 8; ++k) {
      const std::int32_t node = stencil.nodes[k];
      // A mirror image has no particles of its own.
      const auto repeats = [&](int bit) {
        return (k & bit) != 0 && node == stencil.nodes[k ^ bit];
      };
      if (repeats(1) || repeats(2) || repeats(4)) continue;
      const Vec3f own = marker.offset + to_float(grid.nodes[marker.node].at - grid.nodes[node].at);
      for (std::int32_t i = first[node]; i < first[node + 1]; ++i) {
        const Vec3<Float4> apart = Vec3<Float4>{own.x, own.y, own.z} - all[i].offsets;
        const Float4 reach = all[i].radii + radius;
        push += apart * max(reach * reach - length_squared(apart), Float4(0.0F));
      }
    }
    const Vec3d shift =
        Vec3d{sum_of(push.x), sum_of(push.y), sum_of(push.z)} / (4 * radius * radius);
    // In a crowd, no particle gives way by more than a part of its size.
    pool.particles[marker.particle].position +=
        shift * (scale / max(length(shift) / (2 * radius), 1.0));
  });
}

}  // namespace kiln::liquid
