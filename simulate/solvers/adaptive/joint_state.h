// Keeps the coordinates and the totals of joints up to date through the sub-steps.
#pragma once

#include "simulate/solvers/adaptive/joint_rows.h"

namespace kiln::adaptive {

template <class Visit>
KILN_INLINE void for_axes(const IslandSolve& s, const JointConstraint& joint, Visit visit) {
  for (std::int32_t i = joint.axes.first; i < joint.axes.end(); ++i)
    visit(s.w.axis_constraints[i], s.w.axis_work[i]);
}

KILN_ROUTINE double axis_rate(const IslandSolve& s, const AxisConstraint& axis, const Vec6& a,
                              const Vec6& b) {
  const JointPose& pose = s.w.joint_work[axis.joint].start;
  return rate_along(coordinate_row(s.w.joint_constraints[axis.joint], pose, pose, axis.coordinate),
                    a, b);
}

KILN_ROUTINE void measure_axis_rates(const IslandSolve& s, std::int32_t index) {
  const JointConstraint& joint = s.w.joint_constraints[index];
  JointWork& work = s.w.joint_work[index];
  const Vec6 a = s.velocity(joint.body_a);
  const Vec6 b = s.velocity(joint.body_b);
  if (work.is_link) measure_freedom_rates(work.link, a, b);
  for_axes(s, joint, [&](const AxisConstraint& axis, AxisWork& own) {
    own.velocity = own.freedom != nullptr ? own.freedom->rate : axis_rate(s, axis, a, b);
  });
}

/// The largest error of the joint's locks and rigid limits [m].
KILN_INLINE double joint_gap(const IslandSolve& s, std::int32_t index) {
  const JointConstraint& joint = s.w.joint_constraints[index];
  const JointWork& work = s.w.joint_work[index];
  KILN_ON_HOST(if (joint.given != nullptr) return measure_given_joint(s, joint, work));
  double gap = 0;
  KILN_UNROLL
  for (int k = 0; k < lockable_coordinates; ++k) {
    if (is_locked(joint, k))
      gap = max(gap, abs(lock_error(joint, work.start, k)) * lever_of(work, k));
  }
  for_axes(s, joint, [&](const AxisConstraint& axis, const AxisWork& own) {
    if (axis.limit_stiffness > 0 || axis.limit_damping > 0) return;
    gap = max(gap, max(axis.low - own.position, own.position - axis.high) *
                       lever_of(work, axis.coordinate));
  });
  return gap;
}

/// Measures the joints at the bodies' present state. Short loops let a CPU overlap their passes.
KILN_ROUTINE void measure_joints(const IslandSolve& s) {
  for (const std::int32_t index : s.joints) {
    const JointConstraint& joint = s.w.joint_constraints[index];
    JointWork& work = s.w.joint_work[index];
    if (is_writable(joint.body_a) && is_writable(joint.body_b)) {
      set_joint_pose(joint, s.node(joint.body_a).now, s.node(joint.body_b).now, work.start);
    } else {
      work.start = joint_pose(s, joint, When::start);
    }
    if (work.is_link) place_link_at_start(joint, work);
    measure_axis_rates(s, index);
  }
  for (const std::int32_t index : s.joints) {
    const JointPose& pose = s.w.joint_work[index].start;
    for_axes(s, s.w.joint_constraints[index], [&](const AxisConstraint& axis, AxisWork& own) {
      own.position = coordinate_value(pose, axis.coordinate, own.position);
    });
  }
  for (const std::int32_t index : s.joints) s.w.joint_work[index].gap = joint_gap(s, index);
}

/// J M^-1 J^T of a coordinate, once the joint's locks have taken their share: Gram-Schmidt in the
/// metric of the two bodies' inverse masses.
KILN_ROUTINE double locked_inverse_mass(const IslandSolve& s, const AxisConstraint& axis) {
  const JointConstraint& joint = s.w.joint_constraints[axis.joint];
  const JointPose& pose = s.w.joint_work[axis.joint].start;
  const auto product = [&](const Jacobian<double>& x, const Jacobian<double>& y) {
    const auto side = [&](BodyEnd end, const Vec3d& u, const Vec3d& v) {
      return is_writable(end)
                 ? dot(joined(x.linear, u), inverse_mass_of(s.node(end)).times(joined(y.linear, v)))
                 : 0;
    };
    return side(joint.body_a, x.angular_a, y.angular_a) +
           side(joint.body_b, x.angular_b, y.angular_b);
  };
  Jacobian<double> rows[lockable_coordinates + 1];
  int count = 0;
  for (int k = 0; k < lockable_coordinates; ++k) {
    if (is_locked(joint, k)) rows[count++] = lock_row(joint, pose, pose, k);
  }
  rows[count] = coordinate_row(joint, pose, pose, axis.coordinate);
  const double whole = product(rows[count], rows[count]);
  for (int i = 0; i < count; ++i) {
    const double pivot = product(rows[i], rows[i]);
    for (int j = i + 1; j <= count && pivot > 1e-30; ++j) {
      const double share = product(rows[i], rows[j]) / pivot;
      rows[j] = {rows[j].linear - rows[i].linear * share,
                 rows[j].angular_a - rows[i].angular_a * share,
                 rows[j].angular_b - rows[i].angular_b * share};
    }
  }
  return max(product(rows[count], rows[count]), 1e-9 * whole + 1e-30);
}

/// A mimic joint's gear also acts on the joint that it follows.
KILN_INLINE void add_gear_reaction(const IslandSolve& s, const AxisConstraint& axis,
                                   const Vec3d& impulse) {
  const AxisConstraint& leader = s.w.axis_constraints[axis.leader];
  JointWork& work = s.w.joint_work[leader.joint];
  (is_angle(leader.coordinate) ? work.total_angular : work.total_linear) -= impulse * axis.ratio;
}

/// Adds `factor` times the latest solve's impulses to the step's.
KILN_ROUTINE void add_joint_impulses(const IslandSolve& s, std::int32_t index, double factor) {
  const JointConstraint& joint = s.w.joint_constraints[index];
  JointWork& work = s.w.joint_work[index];
  KILN_ON_HOST(if (joint.given != nullptr) return add_given_impulses(*joint.given, work, factor));
  if (work.is_link) {
    work.total_linear += work.link.impulse.linear() * factor;
    work.total_angular += work.link.impulse.angular() * factor;
  }
  for (int k = 0; k < lockable_coordinates && !work.is_link; ++k) {
    if (is_locked(joint, k))
      (is_angle(k) ? work.total_angular : work.total_linear) +=
          work.directions[k] * (factor * work.impulses[k]);
  }
  for_axes(s, joint, [&](const AxisConstraint& axis, AxisWork& own) {
    const auto net = [&](int row) { return own.impulses[row] - own.applied[row]; };
    own.drive_impulse += factor * (net(drive_row) + net(low_speed_row) + net(high_speed_row));
    if (!work.has_body_rows) return;
    // A link's impulse has those on its freedoms.
    double sum = net(mimic_row);
    for (int row = 0; row < mimic_row && own.freedom == nullptr; ++row) sum += net(row);
    (is_angle(axis.coordinate) ? work.total_angular : work.total_linear) +=
        own.direction * (factor * sum);
    if (axis.leader >= 0)
      add_gear_reaction(s, axis, own.leader_direction * (factor * net(mimic_row)));
  });
}

}  // namespace kiln::adaptive
