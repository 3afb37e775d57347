// Sorts and refits the BVH, whichever boxes its leaves hold.
#pragma once

#include "simulate/engine/bvh.h"

namespace kiln {

/// Skilling 2004, "Programming the Hilbert Curve".
KILN_INLINE std::uint64_t hilbert_index(std::uint32_t (&cell)[3], int bits) {
  for (int bit = bits - 1; bit > 0; --bit) {
    const std::uint32_t below = (1U << bit) - 1;
    for (std::uint32_t& axis : cell) {
      const std::uint32_t set = 0U - ((axis >> bit) & 1U);
      const std::uint32_t exchanged = (cell[0] ^ axis) & below & ~set;
      cell[0] ^= (below & set) | exchanged;
      axis ^= exchanged;
    }
  }
  std::uint64_t index = 0;
  for (int bit = bits - 1; bit >= 0; --bit) {
    for (const std::uint32_t axis : cell) index = index << 1 | ((axis >> bit) & 1U);
  }
  for (int shift = 1; shift < 64; shift *= 2) index ^= index >> shift;
  return index;
}

inline int bvh_cell_bits(const Sizes& n) {
  if (n.bvh_levels == 1) return 0;
  int env_bits = 0;
  while ((n.envs - 1) >> env_bits != 0) ++env_bits;
  return min((63 - bvh_index_bits - env_bits) / 3, 10);
}

/// Orders by env, then small before large, then along the curve, which wraps round in space.
KILN_INLINE void set_bvh_key(const Colliders& w, std::int32_t index, const Boundsf& box,
                             int cell_bits) {
  const std::int32_t env = index / w.sizes.colliders;
  const float cell_size = w.envs[env].cell;
  std::uint64_t place = 1ULL << (3 * cell_bits);
  if (cell_bits > 0 && box.low.x <= box.high.x && w.colliders[index].outer_radius < 8 * cell_size) {
    const Vec3f at = box.center() / cell_size;
    std::uint32_t cell[3];
    for (int axis = 0; axis < 3; ++axis) {
      // Scenes gather round the origin, so it lies well inside the curve's cube.
      cell[axis] = (static_cast<std::uint32_t>(clamp(at[axis], -1e6F, 1e6F) + 0x1p20F) +
                    (3U << cell_bits >> 3)) &
                   ((1U << cell_bits) - 1);
    }
    place = hilbert_index(cell, cell_bits);
  }
  w.bvh_order[index] = (static_cast<std::uint64_t>(env) << (3 * cell_bits + 1) | place)
                           << bvh_index_bits |
                       static_cast<std::uint64_t>(index);
}

/// Sets the children of node `index` of a level. `box_of(collider)` gives a leaf's box.
template <class BoxOf>
KILN_INLINE void fit_node(const Colliders& w, std::int32_t env, std::int32_t level,
                          std::int32_t index, BoxOf box_of) {
  const Sizes& n = w.sizes;
  BvhNode& node = w.bvh[env * n.bvh_nodes + n.bvh_level[level].first + index];
  for (int lane = 0; lane < block_lanes; ++lane) {
    const std::int32_t child = index * block_lanes + lane;
    Boundsf box = Boundsf::empty();
    if (level == 0 && child < n.colliders) {
      box = box_of(collider_at(w, env * n.colliders + child));
    } else if (level > 0 && child < n.bvh_level[level - 1].count) {
      box = node_bounds(w.bvh[env * n.bvh_nodes + n.bvh_level[level - 1].first + child]);
    }
    BlockAccess<float>{lane}.store(node.low, box.low);
    BlockAccess<float>{lane}.store(node.high, box.high);
  }
}

}  // namespace kiln
