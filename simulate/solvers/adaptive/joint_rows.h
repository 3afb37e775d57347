// The rows of whole joints, and the motion of those that are links.
//
//   lock:    rate = -error / h
#pragma once

#include "simulate/solvers/adaptive/given_rows.h"

namespace kiln::adaptive {

/// A pull on an arm resists the body's turning away from it. Without that in the matrix, the
/// iteration would diverge on a light link under a heavy load: Tournier et al. 2015, "Stable
/// Constrained Dynamics".
KILN_INLINE void add_geometric_stiffness(const IslandSolve& s, BodyEnd end, const Vec3d& arm,
                                         const Vec3d& impulse) {
  const double pull = dot(impulse, arm);
  if (!is_writable(end) || !(pull > 0)) return;
  Node& node = s.node(end);
  const double scale = 0.5 * s.h * pull;
  const Vec3d u = arm * (scale / length_squared(arm));
  const Symmetric3<double> added{scale - u.x * arm.x, scale - u.y * arm.y, scale - u.z * arm.z,
                                 -u.x * arm.y,        -u.x * arm.z,        -u.y * arm.z};
  node.stiffness = node.has_stiffness ? node.stiffness + added : added;
  node.has_stiffness = true;
}

/// The change of a link's velocity that meets the targets of its locks.
KILN_ROUTINE Vec6 lock_bias(const RowWriter& out, const JointConstraint& joint,
                            const JointWork& work) {
  Vec6 relative{};
  KILN_UNROLL
  for (int k = 0; k < lockable_coordinates; ++k) {
    if (!is_locked(joint, k)) continue;
    const Jacobian<double> row = lock_row(joint, work.start, work.start, k);
    relative += (is_angle(k) ? joined({}, row.angular_b) : joined(row.linear, {})) *
                equality_target(out, work, k, lock_error(joint, work.start, k));
  }
  return shifted_motion(relative, -work.link.arm) * work.link.sign;
}

/// Returns the impulse with which the link is expected to pull on B.
KILN_INLINE Vec3d write_link(const RowWriter& out, const JointConstraint& joint, JointWork& work) {
  const IslandSolve& s = out.s;
  Link& link = work.link;
  if (out.problem == Problem::mean_velocity) place_link_at_mean(s, joint, work);
  if (!out.is_first) return link.impulse.linear();
  link.bias = corrects_errors(out) ? lock_bias(out, joint, work) : Vec6{};
  // The end velocity starts from the rates that measure_joints() has just found.
  if (out.problem != Problem::end_velocity) {
    measure_freedom_rates(link, problem_velocity(s, joint.body_a, out.problem),
                          problem_velocity(s, joint.body_b, out.problem));
  }
  const float* forces = work.memory.forces;
  return Vec3d{forces[0], forces[1], forces[2]} * (0.5 * s.h);
}

/// Returns the impulse with which the locks are expected to pull on B.
KILN_INLINE Vec3d write_locks(RowWriter& out, const JointConstraint& joint, JointWork& work,
                              const JointPose& end) {
  const bool is_mean = out.problem == Problem::mean_velocity;
  Vec3d pull{};
  for (int k = 0; k < lockable_coordinates; ++k) {
    if (!is_locked(joint, k)) continue;
    const Jacobian<double> jacobian = lock_row(joint, work.start, end, k);
    work.directions[k] = is_angle(k) ? jacobian.angular_b : jacobian.linear;
    RowLaw law;
    if (out.is_first) {
      law = {.target = equality_target(out, work, k, lock_error(joint, work.start, k)),
             .multiplier = is_mean ? 0.5 * out.s.h * work.memory.forces[k] : 0,
             .penalty = equality_penalty(out, k),
             .lever = lever_of(work, k),
             .result = &work.impulses[k]};
    }
    pull += jacobian.linear * out.add(joint.body_a, joint.body_b, jacobian, law).multiplier;
  }
  return pull;
}

/// Writes a joint's rows on its two bodies. Returns the impulse with which they pull on B.
KILN_ROUTINE Vec3d write_body_rows(RowWriter& out, const JointConstraint& joint, JointWork& work) {
  const IslandSolve& s = out.s;
  const JointPose end =
      out.problem == Problem::mean_velocity ? joint_pose(s, joint, When::end) : work.start;
  KILN_ON_HOST(if (joint.given != nullptr) return write_given_rows(out, joint, work, end));
  Vec3d pull = work.is_link ? Vec3d{} : write_locks(out, joint, work, end);
  for (std::int32_t index = joint.axes.first; index < joint.axes.end(); ++index) {
    const AxisConstraint& axis = s.w.axis_constraints[index];
    AxisWork& own = s.w.axis_work[index];
    const Jacobian<double> jacobian = coordinate_row(joint, work.start, end, axis.coordinate);
    own.direction = is_angle(axis.coordinate) ? jacobian.angular_b : jacobian.linear;
    const std::int32_t first = out.count;
    AxisRows<false> rows(out, index, jacobian);
    if (own.freedom == nullptr) rows.write();
    for (std::int32_t i = first; i < out.count && axis.coordinate == joint_distance; ++i)
      pull += own.direction * s.rows[i].impulse;
    if (axis.leader >= 0) rows.write_mimic();
  }
  return pull;
}

/// All of a joint but its rows on freedoms.
KILN_INLINE void write_joint(RowWriter& out, std::int32_t index) {
  const IslandSolve& s = out.s;
  const JointConstraint& joint = s.w.joint_constraints[index];
  JointWork& work = s.w.joint_work[index];
  Vec3d pull = work.is_link ? write_link(out, joint, work) : Vec3d{};
  if (work.has_body_rows) pull += write_body_rows(out, joint, work);
  if (out.problem != Problem::mean_velocity) return;
  add_geometric_stiffness(s, joint.body_a, work.start.arm_a, -pull);
  add_geometric_stiffness(s, joint.body_b, work.start.arm_b, pull);
}

KILN_ROUTINE void write_freedom_rows(RowWriter& out) {
  for_nodes(out.s, out.cluster, [&](const Node& node) {
    for_freedoms(node, [&](const Freedom& freedom) {
      if (freedom.axis >= 0) AxisRows<true>(out, freedom.axis, {}).write();
    });
  });
}

}  // namespace kiln::adaptive
