// The rows of joints. A row's impulse is that of half a sub-step: see midpoint.h.
//
//   lock:    rate = -error / h
//   limit:   rate >= -(room that is left) / h
//   drive:   impulse = h / 2 (k (target - x_0 - alpha h rate) + c (target_velocity - rate) +
//   effort)
//
// With alpha = 1/2 a spring keeps its energy. One that is too stiff for the sub-step would ring, so
// its alpha rises to 1. A stiff damper would ring too, so in the end velocity it acts again, on the
// share z / (z + 3) of the rate's change, where z = h c / (effective mass). That follows exp(-z)
// within 2%.
#pragma once

#include "simulate/solvers/adaptive/joint_pose.h"
#include "simulate/solvers/adaptive/rows.h"

namespace kiln::adaptive {

KILN_INLINE double lever_of(const JointWork& work, int coordinate) {
  return is_angle(coordinate) ? work.lever : 1;
}

/// The fastest that a displacement may take an error out, over one sub-step [m or rad].
KILN_INLINE double correction_of(const IslandSolve& s, const JointWork& work, int coordinate,
                                 double error) {
  const double most =
      is_angle(coordinate) ? 0.2 : max(max_depenetration_speed * s.h, 10 * work.tolerance);
  return -clamp(error, -most, most);
}

/// The target of a row that holds `error` at 0.
KILN_INLINE double equality_target(const RowWriter& out, const JointWork& work, int coordinate,
                                   double error) {
  if (out.problem == Problem::displacement) return correction_of(out.s, work, coordinate, error);
  // With contacts, even a small target may be impossible to meet.
  if (out.problem != Problem::mean_velocity || out.s.node(out.cluster.root).first_pair >= 0)
    return 0;
  // Closing a gap through the velocities does work, so only rounding is taken out in this way.
  const double most = 0.002 * work.tolerance / lever_of(work, coordinate);
  return -clamp(error, -most, most) / max(out.s.h, out.s.w.settings.dt / 16);
}

/// Equalities are so stiff that one Newton step nearly meets them.
KILN_INLINE double equality_penalty(const RowWriter& out, int coordinate) {
  const double reach = is_angle(coordinate) ? out.cluster.reach : 1;
  return 1e6 * out.cluster.mass * reach * reach;
}

class AxisRows {
 public:
  KILN_INLINE AxisRows(RowWriter& out, std::int32_t index, const JointPose& end)
      : out_(out),
        s_(out.s),
        axis_(s_.w.axis_constraints[index]),
        work_(s_.w.axis_work[index]),
        joint_(s_.w.joint_constraints[axis_.joint]),
        joint_work_(s_.w.joint_work[axis_.joint]),
        row_(coordinate_row(joint_, joint_work_.start, end, axis_.coordinate)) {}

  KILN_INLINE void write() {
    work_.direction = is_angle(axis_.coordinate) ? row_.angular_b : row_.linear;
    if (out_.is_first) {
      for (int row = 0; row < axis_row_count; ++row) work_.impulses[row] = work_.applied[row] = 0;
    }
    if (axis_.limit_stiffness > 0 || axis_.limit_damping > 0) {
      if (takes_time()) write_soft_limit();
    } else if (axis_.low == axis_.high) {
      add(low_row, equality(work_.position - axis_.low));
    } else {
      if (axis_.low > -unlimited) write_limit(low_row, work_.position - axis_.low, 1);
      if (axis_.high < unlimited) write_limit(high_row, axis_.high - work_.position, -1);
    }
    if (axis_.leader >= 0) write_mimic();
    write_passive();
    if (!takes_time()) return;
    if (axis_.friction > 0)
      add(friction_row,
          bounded(friction_row, 0, -half() * axis_.friction, half() * axis_.friction));
    if (axis_.stiffness > 0 || axis_.damping > 0 || axis_.effort != 0) write_drive();
  }

 private:
  KILN_INLINE double half() const { return 0.5 * s_.h; }
  KILN_INLINE bool is_mean() const { return out_.problem == Problem::mean_velocity; }
  KILN_INLINE bool takes_time() const { return is_mean() || out_.problem == Problem::end_velocity; }

  KILN_INLINE void add(AxisRow which, RowLaw law) {
    law.lever = lever_of(joint_work_, axis_.coordinate);
    law.result = &work_.impulses[which];
    work_.applied[which] = law.applied;
    if (law.kind != RowKind::soft)
      law.penalty = max(law.penalty, RowWriter::first_penalty_ratio / work_.inverse_mass);
    out_.add(joint_.body_a, joint_.body_b, row_, law);
  }

  KILN_INLINE RowLaw equality(double error) const {
    return {.target = equality_target(out_, joint_work_, axis_.coordinate, error),
            .penalty = equality_penalty(out_, axis_.coordinate)};
  }

  /// A hard row that starts from its warm start, or from its share of the first half.
  KILN_INLINE RowLaw bounded(AxisRow which, double target, double low, double high) const {
    const double first = out_.problem == Problem::end_velocity ? work_.first_impulses[which] : 0;
    const double start = is_mean() ? half() * work_.memory.forces[which] : first;
    return {.target = target,
            .low = low,
            .high = high,
            .multiplier = clamp(start, low, high),
            .applied = first};
  }

  /// `side` is 1 for the low limit, and -1 for the high one.
  KILN_INLINE void write_limit(AxisRow which, double room, double side) {
    const double slack = joint_work_.tolerance / lever_of(joint_work_, axis_.coordinate);
    double target = 0;
    if (is_mean()) {
      target = -max(room, 0.0) / s_.h;
    } else if (out_.problem == Problem::displacement) {
      target = room > 0 ? -room : correction_of(s_, joint_work_, axis_.coordinate, room);
    } else if (room > 0.02 * slack && !(takes_time() && work_.first_impulses[which] != 0)) {
      return;
    }
    RowLaw law = bounded(which, side * target, side > 0 ? 0 : -unbounded, side > 0 ? unbounded : 0);
    // Where an overlap cannot be taken out, the joint must win.
    if (out_.problem == Problem::displacement)
      law.penalty = equality_penalty(out_, axis_.coordinate);
    add(which, law);
  }

  /// force = push + stiffness (target - x) - damping rate, within its bounds.
  KILN_INLINE void write_spring(AxisRow which, double stiffness, double damping, double error,
                                double push, double low, double high) {
    const double h = s_.h;
    const double unresolved = h * h * stiffness * work_.inverse_mass;
    const double gain =
        half() * (damping + h * stiffness * (0.5 + 0.5 * unresolved / (4 + unresolved)));
    RowLaw law{.kind = RowKind::soft,
               .low = low,
               .high = high,
               .multiplier = half() * (stiffness * error + push),
               .penalty = gain,
               .does_work = true};
    if (!is_mean()) {
      const double z = 2 * gain * work_.inverse_mass;
      law.multiplier -= gain * work_.mean_velocity;
      law.target = work_.mean_velocity;
      law.penalty = gain * z / (z + 3);
      law.applied = work_.first_impulses[which];
    }
    add(which, law);
  }

  /// The position at the sub-step's start, which the end velocity's springs still go by.
  KILN_INLINE double start_position() const {
    return is_mean() ? work_.position : work_.start_position;
  }

  KILN_INLINE void write_soft_limit() {
    const double x = start_position();
    const bool is_outside = x <= axis_.low || x >= axis_.high;
    const bool is_low = x - axis_.low < axis_.high - x;
    const double edge = is_low ? axis_.low : axis_.high;
    if (abs(edge) >= unlimited) return;
    const bool pulls = is_outside || !is_low;
    const bool pushes = is_outside || is_low;
    write_spring(low_row, axis_.limit_stiffness, is_outside ? axis_.limit_damping : 0, edge - x, 0,
                 pulls ? -unbounded : 0, pushes ? unbounded : 0);
  }

  KILN_INLINE void write_drive() {
    const double mass = axis_.acceleration ? 1 / work_.inverse_mass : 1;
    const double most = half() * axis_.max_force;
    write_spring(drive_row, mass * axis_.stiffness, mass * axis_.damping,
                 axis_.target - start_position(),
                 mass * axis_.damping * axis_.target_velocity + axis_.effort, -most, most);
    if (axis_.max_velocity >= unlimited) return;
    // The brake can cancel the drive's whole force, and then pull as hard the other way.
    add(low_speed_row, bounded(low_speed_row, -axis_.max_velocity, 0, 2 * most));
    add(high_speed_row, bounded(high_speed_row, axis_.max_velocity, -2 * most, 0));
  }

  /// The armature resists any change of the rate, and the damping any rate.
  KILN_INLINE void write_passive() {
    const double damper = takes_time() ? half() * axis_.passive_damping : 0;
    if (!(axis_.armature + damper > 0)) return;
    RowLaw law{.kind = RowKind::soft, .does_work = true};
    if (out_.problem == Problem::end_velocity) {
      const double z = 2 * damper * work_.inverse_mass;
      const double gain = damper * z / (z + 3);
      law.multiplier = axis_.armature * work_.velocity + gain * work_.mean_velocity;
      law.penalty = axis_.armature + gain;
    } else {
      law.multiplier = out_.problem == Problem::displacement ? 0 : axis_.armature * work_.velocity;
      law.penalty = axis_.armature + damper;
    }
    add(passive_row, law);
  }

  KILN_INLINE void write_mimic() {
    const AxisConstraint& leader = s_.w.axis_constraints[axis_.leader];
    const JointConstraint& joint = s_.w.joint_constraints[leader.joint];
    RowLaw law = equality(work_.position -
                          (axis_.ratio * s_.w.axis_work[axis_.leader].position + axis_.offset));
    law.kind = RowKind::coupled;
    add(mimic_row, law);
    const JointPose& start = s_.w.joint_work[leader.joint].start;
    const Jacobian<double> row = coordinate_row(
        joint, start, is_mean() ? joint_pose(s_, joint, When::end) : start, leader.coordinate);
    const double factor = -axis_.ratio;
    out_.add(joint.body_a, joint.body_b,
             {row.linear * factor, row.angular_a * factor, row.angular_b * factor},
             {.kind = RowKind::second});
  }

  RowWriter& out_;
  const IslandSolve& s_;
  const AxisConstraint& axis_;
  AxisWork& work_;
  const JointConstraint& joint_;
  const JointWork& joint_work_;
  Jacobian<double> row_;
};

/// A pull on an arm resists the body's turning away from it. Without that in the matrix, the
/// iteration would diverge on a light link under a heavy load: Tournier et al. 2015, "Stable
/// Constrained Dynamics".
KILN_INLINE void add_geometric_stiffness(const IslandSolve& s, BodyEnd end, const Vec3d& arm,
                                         const Vec3d& impulse) {
  const double pull = dot(impulse, arm);
  if (!is_writable(end) || !(pull > 0)) return;
  Symmetric3<double>& stiffness = s.node(end).stiffness;
  stiffness =
      stiffness + to_symmetric(point_inertia(arm)) * (0.5 * s.h * pull / length_squared(arm));
}

KILN_ROUTINE void write_joint_rows(RowWriter& out, std::int32_t index) {
  const IslandSolve& s = out.s;
  const JointConstraint& joint = s.w.joint_constraints[index];
  JointWork& work = s.w.joint_work[index];
  const bool is_mean = out.problem == Problem::mean_velocity;
  const JointPose end = is_mean ? joint_pose(s, joint, When::end) : work.start;
  Vec3d pull{};
  for (int k = 0; k < lockable_coordinates; ++k) {
    if (!is_locked(joint, k)) continue;
    const Jacobian<double> jacobian = lock_row(joint, work.start, end, k);
    work.directions[k] = is_angle(k) ? jacobian.angular_b : jacobian.linear;
    RowLaw law;
    if (out.is_first) {
      law = {.target = equality_target(out, work, k, lock_error(joint, work.start, k)),
             .multiplier = is_mean ? 0.5 * s.h * work.memory.forces[k] : 0,
             .penalty = equality_penalty(out, k),
             .lever = lever_of(work, k),
             .result = &work.impulses[k]};
    }
    pull += jacobian.linear * out.add(joint.body_a, joint.body_b, jacobian, law).multiplier;
  }
  for (std::int32_t axis = joint.axes.first; axis < joint.axes.end(); ++axis) {
    const std::int32_t first = out.count;
    AxisRows(out, axis, end).write();
    if (s.w.axis_constraints[axis].coordinate != joint_distance) continue;
    for (std::int32_t i = first; i < out.count; ++i)
      pull += s.w.axis_work[axis].direction * s.rows[i].impulse;
  }
  if (!is_mean) return;
  add_geometric_stiffness(s, joint.body_a, work.start.arm_a, -pull);
  add_geometric_stiffness(s, joint.body_b, work.start.arm_b, pull);
}

}  // namespace kiln::adaptive
