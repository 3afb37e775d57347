// Joints that form a tree are met exactly, and need no rows for their locks. A body that hangs on
// one moves with its parent, and along the joint's freedoms:
//
//   v = X v_parent + sum of S_k rate_k + bias
//
// X shifts a motion by Link::shift. The S_k span the null space of the lock rows of joint_pose.h,
// and `bias` meets those rows' targets. Joints on a loop keep their rows, so that redundant ones,
// such as the two hinges of a door, share the load.
#pragma once

#include "simulate/solvers/adaptive/body_motion.h"
#include "simulate/solvers/adaptive/joint_pose.h"
#include "simulate/solvers/adaptive/rows.h"

namespace kiln::adaptive {

KILN_INLINE bool turns_freely(const JointConstraint& joint) {
  return (joint.locks >> joint_twist & 0b111) == 0;
}

KILN_INLINE bool can_be_link(const IslandSolve& s, const JointConstraint& joint) {
  int freedoms = 0;
  KILN_UNROLL
  for (int k = 0; k < lockable_coordinates; ++k) freedoms += is_locked(joint, k) ? 0 : 1;
  const auto is_free = [&](BodyEnd end) {
    return !is_writable(end) || s.node(end).locked_axes == 0;
  };
  return freedoms <= most_freedoms && (turns_freely(joint) || has_locked_swing(joint)) &&
         is_free(joint.body_a) && is_free(joint.body_b);
}

/// Hangs a body on a joint, and gives each axis the freedom that is its coordinate, if one is.
KILN_INLINE void make_link(const IslandSolve& s, std::int32_t slot, std::int32_t index) {
  const JointConstraint& joint = s.w.joint_constraints[index];
  JointWork& work = s.w.joint_work[index];
  Link& link = work.link;
  work.is_link = true;
  s.node(slot).link = &link;
  link.joint = index;
  link.parent = slot == joint.body_b ? joint.body_a : joint.body_b;
  link.sign = slot == joint.body_b ? 1 : -1;
  link.count = 0;
  link.is_plain_ball = turns_freely(joint);
  KILN_UNROLL
  for (int k = 0; k < lockable_coordinates; ++k) {
    if (is_locked(joint, k)) continue;
    const int coordinate = is_angle(k) && turns_freely(joint) ? joint_spin_x + k - joint_twist : k;
    Freedom& freedom = link.freedoms[link.count++];
    freedom.axis = -1;
    freedom.direction = joined({}, Mat3d::identity()[k % 3]);
    for (std::int32_t i = joint.axes.first; i < joint.axes.end() && freedom.axis < 0; ++i) {
      if (s.w.axis_constraints[i].coordinate != coordinate) continue;
      freedom.axis = i;
      s.w.axis_work[i].freedom = &freedom;
      link.is_plain_ball = false;
    }
  }
  work.has_body_rows = false;
  for (std::int32_t i = joint.axes.first; i < joint.axes.end(); ++i) {
    if (s.w.axis_work[i].freedom == nullptr || s.w.axis_constraints[i].leader >= 0)
      work.has_body_rows = true;
  }
}

/// Chooses the links, by taking off bodies that have one joint left. A tree that hangs on nothing
/// has its lowest body for a root.
KILN_ROUTINE void choose_links(const IslandSolve& s) {
  // A body's `degree` counts the joints that it has left, and `mark` is the exclusive or of them.
  const auto count = [&](BodyEnd end, std::int32_t index, int change) {
    if (!is_writable(end)) return;
    s.node(end).degree += change;
    s.node(end).mark ^= index;
  };
  for (const std::int32_t slot : s.bodies) s.node(slot).degree = s.node(slot).mark = 0;
  for (const std::int32_t index : s.joints) {
    count(s.w.joint_constraints[index].body_a, index, 1);
    count(s.w.joint_constraints[index].body_b, index, 1);
  }
  for (std::int32_t i = s.bodies.size; i-- > 0;) {
    for (BodyEnd leaf = s.bodies[i]; leaf >= s.bodies[i] && s.node(leaf).degree == 1;) {
      const std::int32_t index = s.node(leaf).mark;
      const JointConstraint& joint = s.w.joint_constraints[index];
      count(joint.body_a, index, -1);
      count(joint.body_b, index, -1);
      if (can_be_link(s, joint)) make_link(s, leaf, index);
      leaf = leaf == joint.body_b ? joint.body_a : joint.body_b;
    }
  }
}

/// Makes a joint one of rows alone.
KILN_INLINE void clear_link(const IslandSolve& s, std::int32_t index) {
  const JointConstraint& joint = s.w.joint_constraints[index];
  s.w.joint_work[index].is_link = false;
  s.w.joint_work[index].has_body_rows = true;
  for (std::int32_t i = joint.axes.first; i < joint.axes.end(); ++i)
    s.w.axis_work[i].freedom = nullptr;
}

/// The velocity with which a body takes part in a problem.
KILN_INLINE Vec6 problem_velocity(const IslandSolve& s, BodyEnd end, Problem problem) {
  if (is_writable(end)) return s.node(end).velocity;
  return problem == Problem::displacement ? Vec6{} : s.velocity(end);
}

/// Sets the shift and the motions of a link. `on_a` and `on_b` take vectors that are fixed in each
/// body to those of the problem, and `travel` is how far B's centre is then from A's start [m].
template <class Map>
KILN_INLINE void place_link(const JointConstraint& joint, const JointPose& pose, Map on_a, Map on_b,
                            const Vec3d& travel, Link& link) {
  Vec3d arm_a = on_a(pose.arm_a);
  const Vec3d arm_b = on_b(pose.arm_b);
  if (!is_pinned(joint)) arm_a = pose.arm_a + pose.offset + travel + (arm_b - pose.arm_b);
  link.arm = link.sign > 0 ? arm_b : arm_a;
  link.shift = (arm_a - arm_b) * link.sign;
  Freedom* next = link.freedoms;
  const auto add_turn = [&](const Vec3d& axis, const Vec3d& direction) {
    const Vec3d turn = axis * link.sign;
    next->direction = joined({}, direction);
    (next++)->motion = joined(cross(link.arm, turn), turn);
  };
  if (link.is_plain_ball) {
    const Vec3d r = link.arm * link.sign;
    next[0].motion = joined({0, r.z, -r.y}, {link.sign, 0, 0});
    next[1].motion = joined({-r.z, 0, r.x}, {0, link.sign, 0});
    next[2].motion = joined({r.y, -r.x, 0}, {0, 0, link.sign});
    return;
  }
  if (!is_pinned(joint) || turns_freely(joint)) {
    // The means of A's axes are not quite orthonormal. Their duals each change just one coordinate.
    const Vec3d axes[3] = {on_a(pose.axes_a.x), on_a(pose.axes_a.y), on_a(pose.axes_a.z)};
    const double scale = 1 / dot(axes[0], cross(axes[1], axes[2]));
    for (int k = 0; k < 3; ++k) {
      if (is_locked(joint, k) && !turns_freely(joint)) continue;
      const Vec3d dual = cross(axes[(k + 1) % 3], axes[(k + 2) % 3]) * scale;
      if (turns_freely(joint)) {
        add_turn(dual, axes[k]);
        continue;
      }
      next->direction = joined(axes[k], {});
      (next++)->motion = joined(dual * link.sign, {});
    }
  }
  if (turns_freely(joint) || is_locked(joint, joint_twist)) return;
  const Vec3d axis = normalized(on_b(pose.axes_b.x));
  add_turn(axis, axis);
}

/// Places a link at the bodies' present poses.
KILN_INLINE void place_link_at_start(const JointConstraint& joint, JointWork& work) {
  const auto same = [](const Vec3d& v) { return v; };
  place_link(joint, work.start, same, same, {}, work.link);
}

/// Places a link at the mean of the sub-step's two ends.
KILN_INLINE void place_link_at_mean(const IslandSolve& s, const JointConstraint& joint,
                                    JointWork& work) {
  struct Mean {
    const Mat3d& rotation;
    KILN_INLINE Vec3d operator()(const Vec3d& v) const { return rotation * v; }
  };
  Mat3d prescribed;
  if (!is_writable(work.link.parent)) {
    const Vec3d turn = s.velocity(work.link.parent).angular() * s.h;
    prescribed = turn == Vec3d{} ? Mat3d::identity() : mean_rotation(cayley_vector(turn));
  }
  const auto mean_of = [&](BodyEnd end) {
    return Mean{is_writable(end) ? s.node(end).mean_turn : prescribed};
  };
  Vec3d travel{};
  if (!is_pinned(joint)) {
    travel = (problem_velocity(s, joint.body_b, Problem::mean_velocity).linear() -
              problem_velocity(s, joint.body_a, Problem::mean_velocity).linear()) *
             (0.5 * s.h);
  }
  place_link(joint, work.start, mean_of(joint.body_a), mean_of(joint.body_b), travel, work.link);
}

/// For these velocities of the joint's two bodies.
KILN_INLINE void measure_freedom_rates(Link& link, const Vec6& a, const Vec6& b) {
  const bool is_b = link.sign > 0;
  const Vec6 relative =
      shifted_motion((is_b ? b : a) - shifted_motion(is_b ? a : b, link.shift), link.arm);
  for (int k = 0; k < link.count; ++k)
    link.freedoms[k].rate = link.sign * dot(link.freedoms[k].direction, relative);
}

/// Gives each body the velocity that its parent's and its link's rates make.
KILN_ROUTINE void follow_links(const IslandSolve& s, const Cluster& c, Problem problem) {
  for (std::int32_t place = c.node_count; place-- > 0;) {
    Node& node = s.node(s.order[place]);
    if (node.link == nullptr) continue;
    const Link& link = *node.link;
    Vec6 own = link.bias;
    for (int k = 0; k < link.count; ++k) own += link.freedoms[k].motion * link.freedoms[k].rate;
    node.velocity = own + shifted_motion(problem_velocity(s, link.parent, problem), link.shift);
  }
}

/// Finds Link::impulse, from the momentum that the rows leave unexplained beyond each link.
KILN_ROUTINE void measure_link_impulses(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [](Node& node) { node.step = inertial_impulse(node); });
  for (std::int32_t i = 0; i < c.body_row_count; ++i) {
    const Row& row = s.rows[i];
    if (row.impulse != 0) add_impulse(s, row, &Node::step, -row.impulse);
  }
  for (std::int32_t place = 0; place < c.node_count; ++place) {
    const Node& node = s.node(s.order[place]);
    if (node.link == nullptr) continue;
    Link& link = *node.link;
    link.impulse = shifted_impulse(node.step, -link.arm) * link.sign;
    if (is_writable(link.parent))
      s.node(link.parent).step += shifted_impulse(node.step, link.shift);
  }
}

/// Finds only the linear part of Link::impulse, and leaves the rest meaningless.
KILN_ROUTINE void measure_link_pulls(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [](Node& node) { node.step = node.velocity * node.mass - node.momentum; });
  for (std::int32_t i = 0; i < c.body_row_count; ++i)
    add_impulse(s, s.rows[i], &Node::step, -s.rows[i].impulse);
  for (std::int32_t place = 0; place < c.node_count; ++place) {
    const Node& node = s.node(s.order[place]);
    if (node.link == nullptr) continue;
    node.link->impulse = node.step * node.link->sign;
    if (is_writable(node.link->parent)) s.node(node.link->parent).step += node.step;
  }
}

/// The work that a parent which is not dynamic does through the link's latest impulse [J].
KILN_INLINE double work_of_anchor(const IslandSolve& s, const Link& link) {
  if (is_writable(link.parent)) return 0;
  return link.sign *
         dot(link.impulse, shifted_motion(s.velocity(link.parent), link.shift + link.arm));
}

}  // namespace kiln::adaptive
