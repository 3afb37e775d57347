// The rows of a joint's coordinates. A row's impulse is that of half a sub-step: see midpoint.h.
//
//   limit:   rate >= -(room that is left) / h
//   drive:   impulse = h / 2 (k (target - x_0 - alpha h rate) + c (target_velocity - rate) +
//   effort)
//
// With alpha = 1/2 a spring keeps its energy. One that is too stiff for the sub-step would ring, so
// its alpha rises to 1. A stiff damper would ring too, so in the end velocity it acts again, on the
// share z / (z + 3) of the rate's change, where z = h c / (effective mass). That follows exp(-z)
// within 2%.
#pragma once

#include "simulate/solvers/adaptive/joint_tree.h"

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

/// Whether equalities take their errors out. With contacts, even a small target for a velocity may
/// be impossible to meet.
KILN_INLINE bool corrects_errors(const RowWriter& out) {
  return out.problem == Problem::displacement ||
         (out.problem == Problem::mean_velocity && out.s.node(out.cluster.root).first_pair < 0);
}

/// The target of a row that holds `error` at 0.
KILN_INLINE double equality_target(const RowWriter& out, const JointWork& work, int coordinate,
                                   double error) {
  if (!corrects_errors(out)) return 0;
  if (out.problem == Problem::displacement) return correction_of(out.s, work, coordinate, error);
  // Closing a gap through the velocities does work, so only rounding is taken out in this way.
  const double most = 0.002 * work.tolerance / lever_of(work, coordinate);
  return -clamp(error, -most, most) * (1 / max(out.s.h, out.s.w.settings.dt / 16));
}

/// Equalities are so stiff that one Newton step nearly meets them.
KILN_INLINE double equality_penalty(const RowWriter& out, int coordinate) {
  const double reach = is_angle(coordinate) ? out.cluster.reach : 1;
  return 1e6 * out.cluster.mass * reach * reach;
}

/// The impulse of half a sub-step that a spring and a damper give for a unit of mean rate.
KILN_INLINE double spring_gain(double h, double stiffness, double damping, double inverse_mass) {
  const double unresolved = h * h * stiffness * inverse_mass;
  return 0.5 * h * (damping + h * stiffness * (0.5 + 0.5 * unresolved / (4 + unresolved)));
}

/// The share of that gain which acts again in the end velocity.
KILN_INLINE double end_gain(double gain, double inverse_mass) {
  const double z = 2 * gain * inverse_mass;
  return gain * z / (z + 3);
}

/// Writes the rows of one coordinate, on its freedom or else on its joint's two bodies.
template <bool IsOnFreedom>
class AxisRows {
 public:
  /// Rows on a freedom do not read `jacobian`.
  KILN_INLINE AxisRows(RowWriter& out, std::int32_t index, const Jacobian<double>& jacobian)
      : out_(out),
        s_(out.s),
        axis_(s_.w.axis_constraints[index]),
        work_(s_.w.axis_work[index]),
        joint_(s_.w.joint_constraints[axis_.joint]),
        joint_work_(s_.w.joint_work[axis_.joint]),
        row_(jacobian) {}

  KILN_INLINE void write() {
    if (out_.is_first) {
      work_.written = 0;
      KILN_UNROLL
      for (int row = 0; row < axis_row_count; ++row) work_.impulses[row] = work_.applied[row] = 0;
    }
    if (has_soft_limits()) {
      if (takes_time()) write_soft_limit();
    } else if (axis_.low == axis_.high) {
      add(low_row, equality(work_.position - axis_.low));
    }
    write_passive();
    if (takes_time() && axis_.friction > 0)
      add(friction_row,
          bounded(friction_row, 0, -half() * axis_.friction, half() * axis_.friction));
    if (is_driven()) write_drive();
    write_bounds(IsOnFreedom ? work_.freedom->rate : 0);
  }

  /// The hard limits and the brakes. On a freedom, each waits until `rate` passes it, unless it has
  /// a warm start.
  KILN_INLINE void write_bounds(double rate) {
    rate_ = rate;
    if constexpr (IsOnFreedom) {
      work_.freedom->least = -unbounded;
      work_.freedom->most = unbounded;
    }
    if (!has_soft_limits() && axis_.low != axis_.high) {
      if (axis_.low > -unlimited) write_limit(low_row, work_.position - axis_.low, 1);
      if (axis_.high < unlimited) write_limit(high_row, axis_.high - work_.position, -1);
    }
    if (!is_driven() || axis_.max_velocity >= unlimited) return;
    if (is_needed(low_speed_row, -axis_.max_velocity, 1))
      add(low_speed_row, bounded(low_speed_row, -axis_.max_velocity, 0, brake_bound(1)));
    if (is_needed(high_speed_row, axis_.max_velocity, -1))
      add(high_speed_row, bounded(high_speed_row, axis_.max_velocity, -brake_bound(-1), 0));
  }

  /// Its two rows are on bodies, even where the coordinates have freedoms.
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
    work_.leader_direction = is_angle(leader.coordinate) ? row.angular_b : row.linear;
    const double factor = -axis_.ratio;
    out_.add(joint.body_a, joint.body_b,
             {row.linear * factor, row.angular_a * factor, row.angular_b * factor},
             {.kind = RowKind::second});
  }

 private:
  KILN_INLINE double half() const { return 0.5 * s_.h; }
  KILN_INLINE bool is_mean() const { return out_.problem == Problem::mean_velocity; }
  KILN_INLINE bool takes_time() const { return is_mean() || out_.problem == Problem::end_velocity; }
  KILN_INLINE bool has_soft_limits() const {
    return axis_.limit_stiffness > 0 || axis_.limit_damping > 0;
  }
  KILN_INLINE bool is_driven() const {
    return takes_time() && (axis_.stiffness > 0 || axis_.damping > 0 || axis_.effort != 0);
  }

  /// The brake and the drive together keep within the drive's force. `side` is the brake's sign.
  KILN_INLINE double brake_bound(double side) const {
    const double mass = axis_.acceleration ? 1 / work_.inverse_mass : 1;
    const double drive =
        mass * (axis_.stiffness * (axis_.target - start_position()) +
                axis_.damping * (axis_.target_velocity + side * axis_.max_velocity)) +
        axis_.effort;
    const double most = axis_.max_force;
    return half() * (most - clamp(side * drive, -most, most));
  }

  /// Whether a bound on the rate gets its row now. `side` is 1 for a bound from below, or -1.
  KILN_INLINE bool is_needed(AxisRow which, double bound, double side) const {
    if constexpr (IsOnFreedom) {
      if ((work_.written >> which & 1U) != 0) return false;
      if (side * (rate_ - bound) < 0 || warm_start(which) != 0) return true;
      Freedom& freedom = *work_.freedom;
      if (side > 0) freedom.least = max(freedom.least, bound);
      if (side < 0) freedom.most = min(freedom.most, bound);
    }
    return !IsOnFreedom;
  }

  KILN_INLINE void add(AxisRow which, RowLaw law) {
    law.lever = lever_of(joint_work_, axis_.coordinate);
    law.result = &work_.impulses[which];
    work_.applied[which] = law.applied;
    if (law.kind != RowKind::soft)
      law.penalty = max(law.penalty, first_penalty_ratio / work_.inverse_mass);
    work_.written |= 1U << which;
    if constexpr (IsOnFreedom) {
      out_.add(*work_.freedom, work_.inverse_mass, law);
    } else {
      out_.add(joint_.body_a, joint_.body_b, row_, law);
    }
  }

  KILN_INLINE RowLaw equality(double error) const {
    return {.target = equality_target(out_, joint_work_, axis_.coordinate, error),
            .penalty = equality_penalty(out_, axis_.coordinate)};
  }

  /// The last sub-step's impulse, or in the end velocity that of the first half.
  KILN_INLINE double warm_start(AxisRow which) const {
    if (is_mean()) return half() * work_.memory.forces[which];
    return out_.problem == Problem::end_velocity ? work_.first_impulses[which] : 0;
  }

  KILN_INLINE RowLaw bounded(AxisRow which, double target, double low, double high) const {
    const double start = warm_start(which);
    return {.target = target,
            .low = low,
            .high = high,
            .multiplier = clamp(start, low, high),
            .applied = is_mean() ? 0 : start};
  }

  /// `side` is 1 for the low limit, and -1 for the high one.
  KILN_INLINE void write_limit(AxisRow which, double room, double side) {
    double target = 0;
    if (is_mean()) {
      target = -max(room, 0.0) / s_.h;
    } else if (out_.problem == Problem::displacement) {
      target = room > 0 ? -room : correction_of(s_, joint_work_, axis_.coordinate, room);
    } else if (room * lever_of(joint_work_, axis_.coordinate) > 0.02 * joint_work_.tolerance &&
               !(takes_time() && work_.first_impulses[which] != 0)) {
      return;
    }
    if (!is_needed(which, side * target, side)) return;
    RowLaw law = bounded(which, side * target, side > 0 ? 0 : -unbounded, side > 0 ? unbounded : 0);
    // Where an overlap cannot be taken out, the joint must win.
    if (out_.problem == Problem::displacement)
      law.penalty = equality_penalty(out_, axis_.coordinate);
    add(which, law);
  }

  /// force = push + stiffness (target - x) - damping rate, within its bounds.
  KILN_INLINE void write_spring(AxisRow which, double stiffness, double damping, double error,
                                double push, double low, double high) {
    const double gain = spring_gain(s_.h, stiffness, damping, work_.inverse_mass);
    RowLaw law{.kind = RowKind::soft,
               .low = low,
               .high = high,
               .multiplier = half() * (stiffness * error + push),
               .penalty = gain,
               .does_work = true};
    if (!is_mean()) {
      law.multiplier -= gain * work_.mean_velocity;
      law.target = work_.mean_velocity;
      law.penalty = end_gain(gain, work_.inverse_mass);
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
  }

  /// The armature resists any change of the rate, and the damping any rate.
  KILN_INLINE void write_passive() {
    const double damper = takes_time() ? half() * axis_.passive_damping : 0;
    if (!(axis_.armature + damper > 0)) return;
    RowLaw law{.kind = RowKind::soft, .does_work = true};
    if (out_.problem == Problem::end_velocity) {
      const double gain = end_gain(damper, work_.inverse_mass);
      law.multiplier = axis_.armature * work_.velocity + gain * work_.mean_velocity;
      law.penalty = axis_.armature + gain;
    } else {
      law.multiplier = out_.problem == Problem::displacement ? 0 : axis_.armature * work_.velocity;
      law.penalty = axis_.armature + damper;
    }
    add(passive_row, law);
  }

  RowWriter& out_;
  const IslandSolve& s_;
  const AxisConstraint& axis_;
  AxisWork& work_;
  const JointConstraint& joint_;
  const JointWork& joint_work_;
  Jacobian<double> row_;
  double rate_ = 0;
};

/// Adds the rows of the limits and the brakes that the Newton step would take a freedom past.
KILN_ROUTINE void add_reached_bounds(const IslandSolve& s, Cluster& c, Problem problem) {
  for_nodes(s, c, [&](const Node& node) {
    for_freedoms(node, [&](const Freedom& freedom) {
      const double rate = freedom.rate + freedom.step;
      if (freedom.axis < 0 || !(rate < freedom.least || rate > freedom.most)) return;
      RowWriter out(s, c, problem, true);
      out.count = c.row_count;
      AxisRows<true>(out, freedom.axis, {}).write_bounds(rate);
      for (; c.row_count < out.count; ++c.row_count) {
        Row& row = s.rows[c.row_count];
        row.error = freedom.rate - row.target;
        row.gain = 0;
      }
    });
  });
}

}  // namespace kiln::adaptive
