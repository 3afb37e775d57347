// Takes out overlap and joint errors by moving the bodies, which adds no velocity.
//
// It finds the least displacement, in the norm of the bodies' masses, that meets the rows. Overlap
// within half the tolerance is left alone, since pushing at it would rock a tall stack.
#pragma once

#include "simulate/solvers/adaptive/impacts.h"

namespace kiln::adaptive {

/// Whether the point overlaps too far, and will not leave by its own speed.
KILN_INLINE bool needs_depenetration(const IslandSolve& s, const PairWork& pair,
                                     const ContactPoint& point) {
  if (point.start.gap > -0.5 * pair.tolerance) return false;
  return pair.restitution == 0 || point.force > 0 || pair.initial_penetration > 0 ||
         abs(opening_speed(s, pair, point)) < least_bounce_speed(s, pair);
}

KILN_INLINE bool has_error_to_take_out(const IslandSolve& s) {
  for (const std::int32_t slot : s.pairs) {
    const PairWork& pair = s.w.pair_work[slot];
    for (int i = 0; i < pair.count; ++i) {
      if (needs_depenetration(s, pair, pair.points[i])) return true;
    }
  }
  for (const std::int32_t joint : s.joints) {
    if (s.w.joint_work[joint].gap > 0.1 * s.w.joint_work[joint].tolerance) return true;
  }
  return false;
}

/// Returns whether the scene's own overlap is among what it takes out.
KILN_INLINE bool set_displacement_targets(const IslandSolve& s) {
  bool is_initial = false;
  for (const std::int32_t slot : s.pairs) {
    PairWork& pair = s.w.pair_work[slot];
    const double most = clamp(max_depenetration_speed * s.h, 10 * pair.tolerance, 0.5 * pair.size);
    is_initial = is_initial || pair.initial_penetration > 0;
    for (int i = 0; i < pair.count; ++i) {
      ContactPoint& point = pair.points[i];
      const double gap = point.start.gap;
      point.is_active = true;
      point.first_normal = needs_depenetration(s, pair, point)
                               ? min(-gap - 0.1 * pair.tolerance, most)
                               : -max(gap, 0.0);
    }
  }
  for (const std::int32_t joint : s.joints)
    is_initial = is_initial || s.w.joint_work[joint].memory.initial_gap > 0;
  return is_initial;
}

KILN_ROUTINE void displace_bodies(IslandSolve& s) {
  const bool is_initial = set_displacement_targets(s);
  form_clusters(s);
  for (const std::int32_t root : s.bodies) {
    if (s.node(root).parent != root || is_unconstrained(s.node(root))) continue;
    Cluster c = open_cluster(s, root);
    for_nodes(s, c, [](Node& node) { node.velocity = node.momentum = {}; });
    solve_cluster(s, c, Problem::displacement);
    // The rows are linear, and a turn opens joints by its square.
    double share = 1;
    for_nodes(s, c, [&](const Node& node) {
      const double most = sqrt(0.5 * s.w.settings.tolerance * node.size / node.radius);
      const double turn = length(node.velocity.angular());
      if (turn * share > most) share = most / turn;
    });
    for_nodes(s, c, [&](Node& node) {
      const Vec6 shift = node.velocity * share;
      const Quatd turn = rotation_by(shift.angular());
      node.now.center += shift.linear();
      node.now.orientation = normalized(turn * node.now.orientation);
      // The spin turns with the body, which keeps its energy.
      node.now.velocity = without_locked(
          node, joined(node.now.velocity.linear(), rotate(turn, node.now.velocity.angular())));
      node.turn += length(shift.angular());
      // Lifting a body is a gain, unless the scene began with it sunk.
      if (!is_initial) s.work += dot(node.external, shift);
      set_mass_matrix(node);
    });
  }
  s.forget_places(When::start);
  measure_joints(s);
  for (const std::int32_t joint : s.joints) {
    JointWork& work = s.w.joint_work[joint];
    if (is_initial) work.memory.initial_gap = static_cast<float>(work.gap);
  }
  find_near_pairs(s, s.h, true);
  for (const std::int32_t slot : s.pairs) {
    PairWork& pair = s.w.pair_work[slot];
    if (is_initial) pair.initial_penetration = max(-nearest_gap(pair), 0.0);
  }
}

/// A second pass closes the joints that the first has opened.
KILN_INLINE void depenetrate(IslandSolve& s) {
  for (int pass = 0; pass < (s.joints.size > 0 ? 2 : 1) && has_error_to_take_out(s); ++pass)
    displace_bodies(s);
}

}  // namespace kiln::adaptive
