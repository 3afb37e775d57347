// The tree of fat boxes: for each env, colliders in the order of a Hilbert curve, eight to a node.
// Its shape is implicit, so a sort and a refit build it on any backend.
// Kamel and Faloutsos 1993, "On Packing R-trees".
#pragma once

#include "core/bits.h"
#include "simulate/arrays.h"

namespace kiln {

/// The low bits of a key in Arrays::tree_order hold the collider.
inline constexpr int tree_index_bits = 24;

KILN_INLINE std::int32_t collider_at(const Arrays& w, std::int32_t place) {
  return static_cast<std::int32_t>(w.tree_order[place] & ((1U << tree_index_bits) - 1));
}

/// The widest lanes that a stage which is no wide kernel may test boxes on.
#ifdef __CUDACC__
using NarrowLanes = float;
#else
using NarrowLanes = Floats<4>;
#endif

KILN_INLINE Boundsf node_bounds(const TreeNode& node) {
  Boundsf box = Boundsf::empty();
  for (int child = 0; child < block_lanes; ++child) {
    const BlockAccess<float> at{child};
    box = merged(box, {at(node.low), at(node.high)});
  }
  return box;
}

/// Bit i is set if child i overlaps the box.
template <class F>
KILN_INLINE std::uint32_t overlapping_children(const TreeNode& node, const Bounds<F>& box) {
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

/// Calls `visit(collider)` for each collider of the env whose fat box overlaps `box`.
template <class F, class Visit>
KILN_INLINE void query_tree(const Arrays& w, std::int32_t env, const Boundsf& box, Visit visit) {
  const Sizes& n = w.sizes;
  // An endless box would overlap the empty children that pad the last node.
  const Vec3f high = min(Vec3f{farthest_box, farthest_box, farthest_box}, box.high);
  const Bounds<F> wide{{box.low.x, box.low.y, box.low.z}, {high.x, high.y, high.z}};
  struct PendingNode {
    std::int32_t level, node;
  } stack[block_lanes * max_tree_levels];
  std::int32_t depth = 0;
  const std::int32_t top = n.tree_levels - 1;
  for (; depth < n.tree_level[top].count; ++depth) stack[depth] = {top, depth};

  while (depth > 0) {
    const PendingNode entry = stack[--depth];
    const TreeNode& node =
        w.tree[env * n.tree_nodes + n.tree_level[entry.level].first + entry.node];
    for (std::uint32_t left = overlapping_children(node, wide); left != 0; left &= left - 1) {
      const std::int32_t child = entry.node * block_lanes + lowest_bit(left);
      if (entry.level > 0) {
        stack[depth++] = {entry.level - 1, child};
      } else {
        visit(collider_at(w, env * n.colliders + child));
      }
    }
  }
}

/// Whether contacts are kept between two colliders that ride on these bodies.
KILN_INLINE bool may_meet(const Collider& a, BodyEnd body_a, const Collider& b, BodyEnd body_b) {
  if (body_a == body_b || !groups_meet(a, b)) return false;
  if (!is_convex(a.shape) && !is_convex(b.shape) &&
      (!(a.is_custom || b.is_custom) || a.trigger || b.trigger)) {
    return false;
  }
  if (a.trigger || b.trigger) return a.trigger != b.trigger && !(a.is_static && b.is_static);
  return is_writable(body_a) || is_writable(body_b);
}

/// Lists the pairs that exist now and did not before this step. It changes no state, so it can
/// run again after the list has grown.
struct FindNewPairs {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t first) const {
    const bool listed = w.sizes.destructibles > 0;
    const std::int32_t end = min(
        first + lane_count<F>, listed ? w.counters[Counter::listed_colliders] : w.tree_order.size);
    for (std::int32_t place = first; place < end; ++place) {
      const std::int32_t self = listed ? w.listed_colliders[place] : collider_at(w, place);
      if ((w.placed[self].flags & Placed::refitted) == 0) continue;
      query_tree<F>(w, self / w.sizes.colliders, w.collider_states[self].fat_box,
                    [&](std::int32_t other) { consider(w, self, other); });
    }
  }

  /// For colliders whose fat boxes overlap. It holds for only one order of the two.
  KILN_INLINE static bool is_new(const Arrays& w, std::int32_t self, std::int32_t other) {
    const FormerProxy& former_self = w.former_proxies[self];
    const FormerProxy& former_other = w.former_proxies[other];
    const bool overlapped = overlaps(former_self.fat_box, former_other.fat_box);
    if (overlapped &&
        (w.counters[Counter::rebodied] == 0 ||
         may_meet(w.colliders[self], former_self.body, w.colliders[other], former_other.body))) {
      return false;
    }
    if (other <= self && (w.placed[other].flags & Placed::refitted) != 0) return false;
    return may_meet(w.colliders[self], w.placed[self].body, w.colliders[other],
                    w.placed[other].body) &&
           !w.robots.ignores(w.colliders[self].column - w.sizes.robots.first_link,
                             w.colliders[other].column - w.sizes.robots.first_link);
  }

  KILN_INLINE static void consider(const Arrays& w, std::int32_t self, std::int32_t other) {
    if (!is_new(w, self, other)) return;
    const Collider& a = w.colliders[self];
    const Collider& b = w.colliders[other];
    const bool self_first = is_convex(a.shape) != is_convex(b.shape) ? !is_convex(a.shape)
                            : a.is_custom != b.is_custom             ? b.is_custom
                            : a.outer_radius != b.outer_radius ? a.outer_radius > b.outer_radius
                                                               : self < other;
    const std::int32_t parts =
        (self_first ? has_parts(a, b) : has_parts(b, a)) ? max_mesh_manifolds : 1;
    const std::int32_t at = atomic_add(w.counters[Counter::new_contacts], parts);
    if (at < 0 || at > w.new_contacts.size - parts) return;
    for (std::int32_t part = 0; part < parts; ++part) {
      w.new_contacts[at + part] = {self_first ? self : other, self_first ? other : self, part};
    }
  }
};

}  // namespace kiln
