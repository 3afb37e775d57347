// Finds the colliders that a ray, a sweep or an overlap may touch, by the BVH. The shapes' own
// tests are the caller's.
//
// On a device, the BVH holds the fat AABBs of the step. On the host, build_query_bvh() makes it.
#pragma once

#include "simulate/engine/bvh.h"

namespace kiln {

/// Calls `visit(collider)`, in any order, for each collider whose box in the BVH overlaps `box`.
template <class Visit>
KILN_INLINE void for_colliders_in(const Colliders& w, std::int32_t env, const Boundsf& box,
                                  Visit visit) {
  query_bvh<NarrowLanes>(w, env, box, visit);
}

/// A ball that moves in a straight line. World frame.
class SweptBall {
 public:
  /// `direction` is a unit vector, or zero.
  KILN_INLINE SweptBall(const Vec3d& start, const Vec3d& direction, double radius)
      : start_(to_float(start)),
        radius_(static_cast<float>(radius) + 4e-7F * max_component(abs(start_))) {
    for (int axis = 0; axis < 3; ++axis) {
      const auto along = static_cast<float>(direction[axis]);
      inverse_direction_[axis] = abs(along) > 1e-20F ? 1 / along : 1e20F;
    }
  }

  /// The slab test. Bit i is set if the ball may touch child i within `reach` [m].
  KILN_INLINE std::uint32_t children(const BvhNode& node, float reach) const {
    using F = NarrowLanes;
    std::uint32_t found = 0;
    for (int first = 0; first < block_lanes; first += lane_count<F>) {
      const BlockAccess<F> at{first};
      const Vec3<F> start{start_.x, start_.y, start_.z};
      const Vec3<F> low = at(node.low) - start;
      const Vec3<F> high = at(node.high) - start;
      const Vec3<F> size = high - low;
      // A shape's own test has tolerances that follow its size and its distance.
      const F slack = radius_ + 1e-3F * (size.x + size.y + size.z) +
                      1e-5F * (abs(low.x) + abs(low.y) + abs(low.z));
      F enters = 0.0F;
      F leaves = reach;
      KILN_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const F a = (low[axis] - slack) * inverse_direction_[axis];
        const F b = (high[axis] + slack) * inverse_direction_[axis];
        enters = max(enters, min(a, b));
        leaves = min(leaves, max(a, b));
      }
      found |= lane_bits(enters <= leaves && low.x <= high.x) << first;
    }
    return found;
  }

 private:
  Vec3f start_;
  float radius_;
  Vec3f inverse_direction_;
};

/// Subtrees that hold every collider within `radius` [m] of a point. Many queries in that ball can
/// start there, and skip the levels above.
KILN_INLINE BvhRoots bvh_roots_near(const Colliders& w, std::int32_t env, const Vec3d& center,
                                    double radius) {
  const SweptBall ball(center, {}, 1.01 * radius + 1e-3);
  const std::int32_t top = w.sizes.bvh_levels - 1;
  BvhRoots roots{};
  for (; roots.count < w.sizes.bvh_level[top].count; ++roots.count)
    roots.nodes[roots.count] = {top, roots.count};
  for (std::int32_t i = 0; i < roots.count;) {
    const BvhNodeId id = roots.nodes[i];
    const std::uint32_t near = ball.children(bvh_node(w, env, id), 0);
    const std::uint32_t others = near & (near - 1);
    // A node with more than two such children saves a query more tests than it costs.
    const bool branches =
        (others & (others - 1)) != 0 || (others != 0 && roots.count == block_lanes);
    if (near == 0) {
      roots.nodes[i] = roots.nodes[--roots.count];
    } else if (id.level == 0 || branches) {
      ++i;
    } else {
      const std::int32_t first = id.node * block_lanes;
      roots.nodes[i] = {id.level - 1, first + lowest_bit(near)};
      if (others != 0) roots.nodes[roots.count++] = {id.level - 1, first + lowest_bit(others)};
    }
  }
  return roots;
}

/// Calls `visit(collider)` for each collider that the ball may touch within `reach`, as they lie
/// at the end of the step. They come in any order, and some may come twice.
template <class Visit>
KILN_INLINE void for_colliders_along(const Colliders& w, std::int32_t env, const SweptBall& ball,
                                     double reach, Visit visit, const BvhRoots* roots = nullptr) {
  const auto far = static_cast<float>(1.001 * reach);
  walk_bvh(w, env, [&](const BvhNode& node) { return ball.children(node, far); }, visit, roots);
  if (w.escape_counts.size == 0) return;
  for (std::int32_t i = 0; i < w.escape_counts[env]; ++i)
    visit(w.escaped[env * w.sizes.colliders + i]);
}

/// As for_colliders_along(), but once each and in rising order, for a search whose rounding depends
/// on the order. `visit` may lower `reach`.
template <class Visit>
KILN_INLINE void for_colliders_in_order(const Colliders& w, std::int32_t env, const SweptBall& ball,
                                        const double& reach, Visit visit,
                                        const BvhRoots* roots = nullptr) {
  constexpr int capacity = 32;
  std::int32_t lowest[capacity];  // A kernel cannot allocate, so a long list takes several walks.
  std::int32_t done = -1;
  for (int count = capacity; count == capacity; done = lowest[capacity - 1]) {
    count = 0;
    const auto keep_if_low = [&](std::int32_t index) {
      int place = count;
      while (place > 0 && lowest[place - 1] > index) --place;
      if (index <= done || place == capacity || (place > 0 && lowest[place - 1] == index)) return;
      count = min(count + 1, capacity);
      for (int i = count - 1; i > place; --i) lowest[i] = lowest[i - 1];
      lowest[place] = index;
    };
    for_colliders_along(w, env, ball, reach, keep_if_low, roots);
    for (int i = 0; i < count; ++i) visit(lowest[i]);
    if (count < capacity) return;
  }
}

}  // namespace kiln
