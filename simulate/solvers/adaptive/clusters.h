// A *cluster* is a set of bodies that rows join. Each is solved by itself.
#pragma once

#include "simulate/solvers/adaptive/island.h"

namespace kiln::adaptive {

struct Cluster {
  std::int32_t root;  ///< Its lowest body, which begins its lists.
  std::int32_t node_count = 0;
  std::int32_t pair_count = 0;
  std::int32_t row_count = 0;
  std::int32_t body_row_count = 0;   ///< The first rows are on two bodies, the rest on freedoms.
  std::int32_t joint_row_count = 0;  ///< The first of those are of joints, the rest of contacts.
  /// Without links, the rows up to here are those that act on a jointed body.
  std::int32_t jointed_row_count = 0;
  double mass = 0;              ///< [kg]
  double reach = 0;             ///< The sum of its bodies' radii [m].
  double size = 0;              ///< The least extent among its bodies [m].
  double precision = 0;         ///< Of its velocities [m/s].
  double finest_precision = 0;  ///< Of what the energy depends on [m/s].
  double slack = 0;  ///< What the iteration of the mean velocities may leave beyond that [m/s].
  bool has_links = false;
};

KILN_INLINE std::int32_t cluster_root(const IslandSolve& s, std::int32_t slot) {
  while (s.node(slot).parent != slot)
    slot = s.node(slot).parent = s.node(s.node(slot).parent).parent;
  return slot;
}

KILN_INLINE bool has_active_point(const PairWork& pair) {
  for (int i = 0; i < pair.count; ++i) {
    if (pair.points[i].is_active) return true;
  }
  return false;
}

KILN_INLINE bool has_solved_point(const PairWork& pair) {
  for (int i = 0; i < pair.count; ++i) {
    if (pair.points[i].is_active && pair.points[i].is_solved) return true;
  }
  return false;
}

/// Joins the bodies by their joints and active points, and lists the bodies and joints of each
/// root.
KILN_ROUTINE void join_bodies(IslandSolve& s) {
  for (const std::int32_t slot : s.bodies) {
    Node& node = s.node(slot);
    node.parent = slot;
    node.next_node = node.first_pair = node.first_joint = -1;
  }
  std::int32_t roots = s.bodies.size;
  const auto join = [&](BodyEnd a, BodyEnd b) {
    if (!is_writable(a) || !is_writable(b)) return;
    const std::int32_t root_a = cluster_root(s, a);
    const std::int32_t root_b = cluster_root(s, b);
    s.node(max(root_a, root_b)).parent = min(root_a, root_b);
    if (root_a != root_b) --roots;
  };
  for (const std::int32_t index : s.joints) {
    const JointConstraint& joint = s.w.joint_constraints[index];
    join(joint.body_a, joint.body_b);
    for (std::int32_t axis = joint.axes.first; axis < joint.axes.end(); ++axis) {
      const std::int32_t leader = s.w.axis_constraints[axis].leader;
      if (leader >= 0)
        join(joint.body_b, s.w.joint_constraints[s.w.axis_constraints[leader].joint].body_b);
    }
  }
  s.is_one_cluster = roots == 1;
  for (std::int32_t i = 0; i < s.pairs.size && roots > 1; ++i) {
    const PairWork& pair = s.w.pair_work[s.pairs[i]];
    if (has_active_point(pair)) join(pair.body_a, pair.body_b);
  }
  for (std::int32_t i = s.bodies.size; i-- > 0;) {
    const std::int32_t slot = s.bodies[i];
    const std::int32_t root = s.node(slot).parent = cluster_root(s, slot);
    if (root == slot) continue;
    s.node(slot).next_node = s.node(root).next_node;
    s.node(root).next_node = slot;
  }
  for (std::int32_t i = s.joints.size; i-- > 0;) {
    const JointConstraint& joint = s.w.joint_constraints[s.joints[i]];
    Node& root = s.node(s.node(max(joint.body_a, joint.body_b)).parent);
    s.w.joint_work[s.joints[i]].next_joint = root.first_joint;
    root.first_joint = s.joints[i];
  }
}

/// Gives each root its lists, in rising order.
KILN_ROUTINE void form_clusters(IslandSolve& s) {
  if (!s.is_one_cluster) join_bodies(s);
  s.node(s.bodies[0]).first_pair = -1;
  for (std::int32_t i = s.pairs.size; i-- > 0;) {
    PairWork& pair = s.w.pair_work[s.pairs[i]];
    if (!has_active_point(pair)) continue;
    Node& root = s.node(s.node(max(pair.body_a, pair.body_b)).parent);
    pair.next_pair = root.first_pair;
    root.first_pair = s.pairs[i];
  }
}

template <class Visit>
KILN_INLINE void for_nodes(const IslandSolve& s, const Cluster& c, Visit visit) {
  for (std::int32_t slot = c.root; slot >= 0; slot = s.node(slot).next_node) visit(s.node(slot));
}

/// Calls `visit(slot, pair)`.
template <class Visit>
KILN_INLINE void for_pairs(const IslandSolve& s, const Cluster& c, Visit visit) {
  for (std::int32_t slot = s.node(c.root).first_pair; slot >= 0;
       slot = s.w.pair_work[slot].next_pair)
    visit(slot, s.w.pair_work[slot]);
}

template <class Visit>
KILN_INLINE void for_joints(const IslandSolve& s, const Cluster& c, Visit visit) {
  for (std::int32_t i = s.node(c.root).first_joint; i >= 0; i = s.w.joint_work[i].next_joint)
    visit(i);
}

template <class Visit>
KILN_INLINE void for_freedoms(const Node& node, Visit visit) {
  if (node.link == nullptr) return;
  for (int k = 0; k < node.link->count; ++k) visit(node.link->freedoms[k]);
}

KILN_INLINE bool is_unconstrained(const Node& root) {
  return root.first_pair < 0 && root.first_joint < 0;
}

/// Whether contacts alone join its bodies, with hardly a loop.
KILN_INLINE bool is_column(const IslandSolve& s, const Cluster& c) {
  return s.node(c.root).first_joint < 0 && c.pair_count <= c.node_count + 1;
}

KILN_INLINE Cluster open_cluster(const IslandSolve& s, std::int32_t root) {
  Cluster c{root};
  double size = unbounded;
  double speed = 0;
  for_nodes(s, c, [&](const Node& node) {
    ++c.node_count;
    c.has_links = c.has_links || node.link != nullptr;
    c.mass += node.mass;
    c.reach += node.radius;
    size = min(size, node.size);
    speed = max(speed, max_component(abs(node.now.velocity.linear())));
  });
  // At 60 steps a second, an error of this speed would take three minutes to reach the tolerance.
  c.precision = c.finest_precision = 0.006 * s.w.settings.tolerance * size + 1e-6 * speed;
  c.size = size;
  return c;
}

/// The fastest that a point of the body moves [m/s], within a factor of two.
KILN_INLINE double surface_speed(const Node& node, const Vec6& velocity) {
  return max_component(abs(velocity.linear())) +
         max_component(abs(velocity.angular())) * node.radius;
}

}  // namespace kiln::adaptive
