// The BVH of fat (enlarged) AABBs: for each env, colliders in the order of a Hilbert curve,
// eight to a node. Its shape is implicit, so a sort and a refit build it on any backend. Kamel and
// Faloutsos 1993, "On Packing R-trees".
#pragma once

#include <cassert>

#include "core/bits.h"
#include "simulate/engine/colliders.h"

namespace kiln {

/// The low bits of a key in Colliders::bvh_order hold the collider.
inline constexpr int bvh_index_bits = 24;

KILN_INLINE std::int32_t collider_at(const Colliders& w, std::int32_t place) {
  return static_cast<std::int32_t>(w.bvh_order[place] & ((1U << bvh_index_bits) - 1));
}

/// The widest lanes that a stage which is no wide kernel may test boxes on.
#ifdef __CUDACC__
using NarrowLanes = float;
#else
using NarrowLanes = Floats<4>;
#endif

KILN_INLINE Boundsf node_bounds(const BvhNode& node) {
  Boundsf box = Boundsf::empty();
  for (int child = 0; child < block_lanes; ++child) {
    const BlockAccess<float> at{child};
    box = merged(box, {at(node.low), at(node.high)});
  }
  return box;
}

/// Bit i is set if child i overlaps the box.
template <class F>
KILN_INLINE std::uint32_t overlapping_children(const BvhNode& node, const Bounds<F>& box) {
  std::uint32_t children = 0;
  for (int first = 0; first < block_lanes; first += lane_count<F>) {
    const BlockAccess<F> at{first};
    const Vec3<F> low = at(node.low);
    const Vec3<F> high = at(node.high);
    children |= lane_bits(low.x <= box.high.x && low.y <= box.high.y && low.z <= box.high.z &&
                          box.low.x <= high.x && box.low.y <= high.y && box.low.z <= high.z)
                << first;
  }
  return children;
}

struct BvhNodeId {
  std::int32_t level, node;
};

/// The subtrees in which a walk starts.
struct BvhRoots {
  std::int32_t count;
  BvhNodeId nodes[block_lanes];
};

KILN_INLINE const BvhNode& bvh_node(const Colliders& w, std::int32_t env, const BvhNodeId& id) {
  return w.bvh[env * w.sizes.bvh_nodes + w.sizes.bvh_level[id.level].first + id.node];
}

/// Calls `visit(collider)` for each leaf of the env that `children(node)` leads to. That function
/// gives a bit for each child to enter. Without `roots`, the walk starts at the top.
template <class Children, class Visit>
KILN_INLINE void walk_bvh(const Colliders& w, std::int32_t env, Children children, Visit visit,
                          const BvhRoots* roots = nullptr) {
  const Sizes& n = w.sizes;
  BvhNodeId stack[block_lanes * max_bvh_levels];
  std::int32_t depth = 0;
  const std::int32_t top = n.bvh_levels - 1;
  if (roots != nullptr) {
    for (; depth < roots->count; ++depth) stack[depth] = roots->nodes[depth];
  } else {
    for (; depth < n.bvh_level[top].count; ++depth) stack[depth] = {top, depth};
  }
  while (depth > 0) {
    const BvhNodeId entry = stack[--depth];
    const BvhNode& node = bvh_node(w, env, entry);
    for (std::uint32_t left = children(node); left != 0; left &= left - 1) {
      const std::int32_t child = entry.node * block_lanes + lowest_bit(left);
      if (entry.level > 0) {
        assert(depth < block_lanes * max_bvh_levels);
        stack[depth++] = {entry.level - 1, child};
      } else {
        visit(collider_at(w, env * n.colliders + child));
      }
    }
  }
}

/// Calls `visit(collider)` for each collider of the env whose fat AABB overlaps `box`.
template <class F, class Visit>
KILN_INLINE void query_bvh(const Colliders& w, std::int32_t env, const Boundsf& box, Visit visit) {
  // An endless box would overlap the empty children that pad the last node.
  const Vec3f high =
      min(Vec3f{max_aabb_coordinate, max_aabb_coordinate, max_aabb_coordinate}, box.high);
  const Bounds<F> wide{{box.low.x, box.low.y, box.low.z}, {high.x, high.y, high.z}};
  walk_bvh(w, env, [&](const BvhNode& node) { return overlapping_children(node, wide); }, visit);
}

}  // namespace kiln
