// The rows of joints that plug-ins give, by the laws of axis_rows.h. They run only on the host.
//
// A rigid row that is bounded, or that has a target velocity, is a motor. Its error is no gap, and
// it takes half of it out in a step.
#pragma once

#include <algorithm>
#include <array>

#include "simulate/engine/given_joint.h"
#include "simulate/solvers/adaptive/axis_rows.h"

namespace kiln::adaptive {

using GivenRows = std::array<api::Row, api::max_joint_rows>;

inline bool is_soft(const api::Row& row) { return row.stiffness > 0 || row.damping > 0; }

/// 1 for a stop from below, -1 for one from above, and otherwise 0.
inline double stop_side(const api::Row& row) {
  if (row.max_force == 0) return -1;
  return row.min_force == 0 ? 1 : 0;
}

inline bool is_motor(const api::Row& row) {
  const auto is_limit = [](double force) { return force != 0 && abs(force) < unlimited; };
  return row.target_velocity != 0 || is_limit(row.min_force) || is_limit(row.max_force) ||
         row.min_force == row.max_force;
}

/// It turns the row's coordinate into a distance.
inline double lever_of(const JointWork& work, const api::Row& row) {
  const double linear = max(length(row.linear_a), length(row.linear_b));
  const double angular = max(length(row.angular_a), length(row.angular_b));
  return 1 / max(max(linear, linear > 0 ? 0 : angular / work.lever), 1e-9);
}

/// A row's Jacobian for one body, about its centre of mass.
inline Vec6 about_center(const api::Vec3& linear, const api::Vec3& angular, const Vec3d& arm) {
  return joined(from_public(linear), cross(arm, from_public(linear)) + from_public(angular));
}

inline double inverse_mass_along(const IslandSolve& s, const JointConstraint& joint,
                                 const JointPose& pose, const api::Row& row) {
  const auto side = [&](BodyEnd end, const Vec6& on) {
    return is_writable(end) ? dot(on, inverse_mass_of(s.node(end)).times(on)) : 0;
  };
  return side(joint.body_a, about_center(row.linear_a, row.angular_a, pose.arm_a)) +
         side(joint.body_b, about_center(row.linear_b, row.angular_b, pose.arm_b));
}

/// Returns how many rows there are. One that is not finite makes the episode invalid.
inline std::int32_t ask_for_rows(const IslandSolve& s, const JointConstraint& joint, When when,
                                 GivenRows& rows) {
  const auto anchor = [&](BodyEnd end, const Posed& frame) {
    const BodyState state = s.state(end, when);
    const Vec6 velocity =
        when == When::start ? s.velocity(end) : problem_velocity(s, end, Problem::mean_velocity);
    return anchor_on({state.center, state.orientation}, velocity.linear(), velocity.angular(),
                     frame);
  };
  const GivenJoint& given = *joint.given;
  const api::JointState state{anchor(joint.body_a, joint.frame_a),
                              anchor(joint.body_b, joint.frame_b), given.time, s.w.settings.dt};
  const std::size_t count = std::min(given.code->rows(state, given.memory, rows), rows.size());
  for (const api::Row& row : std::span(rows).first(count)) {
    if (is_finite(length(row.linear_a + row.angular_a + row.linear_b + row.angular_b) + row.error +
                  row.target_velocity + row.stiffness + row.damping))
      continue;
    atomic_min(s.w.envs[s.env].fault, max(joint.body_a, joint.body_b) % s.w.sizes.bodies);
    return 0;
  }
  return static_cast<std::int32_t>(count);
}

inline void load_given_joint(GivenJoint& given) {
  given.most_rows = 0;
  given.linear_on_a = given.angular_on_a = {};
  for (std::size_t k = 0; k < api::max_joint_rows; ++k)
    given.rows[k] = {.force = given.first_forces[k]};
}

/// Asks for the rows at the bodies' present state, and returns the joint's gap [m].
inline double measure_given_joint(const IslandSolve& s, const JointConstraint& joint,
                                  const JointWork& work) {
  GivenJoint& given = *joint.given;
  GivenRows rows;
  given.count = ask_for_rows(s, joint, When::start, rows);
  given.most_rows = max(given.most_rows, given.count);
  double gap = 0;
  for (std::int32_t k = 0; k < given.count; ++k) {
    const api::Row& row = given.rows[k].start = rows[k];
    if (is_soft(row) || is_motor(row)) continue;
    const double side = stop_side(row);
    gap = max(gap, (side == 0 ? abs(row.error) : -side * row.error) * lever_of(work, row));
  }
  return gap;
}

inline RowLaw given_spring_law(const RowWriter& out, const GivenRow& own, double inverse_mass) {
  const api::Row& row = own.start;
  const double h = out.s.h;
  const double gain = spring_gain(h, row.stiffness, row.damping, inverse_mass);
  RowLaw law{
      .kind = RowKind::soft,
      .multiplier = 0.5 * h * (row.damping * row.target_velocity - row.stiffness * row.error),
      .penalty = gain,
      .does_work = true};
  if (out.problem == Problem::mean_velocity) return law;
  law.multiplier = law.applied = own.first_impulse;
  law.target = own.mean_rate;
  law.penalty = end_gain(gain, inverse_mass);
  return law;
}

/// Returns whether the row takes part in the problem.
inline bool set_given_law(const RowWriter& out, const JointWork& work, const GivenRow& own,
                          double inverse_mass, RowLaw& law) {
  const api::Row& row = own.start;
  const double h = out.s.h;
  const bool is_mean = out.problem == Problem::mean_velocity;
  const bool takes_time = is_mean || out.problem == Problem::end_velocity;
  if ((is_soft(row) || is_motor(row)) && !takes_time) return false;
  const double lever = lever_of(work, row);
  const double side = stop_side(row);
  const double room = side * row.error;
  if (is_soft(row)) {
    law = given_spring_law(out, own, inverse_mass);
  } else if (room > 0 && (is_mean || out.problem == Problem::displacement)) {
    law.target = -row.error / (is_mean ? h : 1) + row.target_velocity;
  } else if (room * lever > 0.02 * work.tolerance && !(takes_time && own.first_impulse != 0)) {
    return false;
  } else if (is_motor(row)) {
    law = {.target = row.target_velocity - 0.5 * row.error / out.s.w.settings.dt,
           .does_work = true};
  } else if (side == 0 || out.problem == Problem::displacement) {
    law.target = equality_target(out, work, joint_x, row.error * lever) / lever;
    law.penalty = equality_penalty(out, joint_x) * lever * lever;
  }
  const auto bound = [&](double force) {
    return abs(force) < unlimited ? 0.5 * h * force : clamp(force, -1.0, 1.0) * unbounded;
  };
  law.low = bound(row.min_force);
  law.high = bound(row.max_force);
  law.lever = lever;
  if (is_soft(row)) return true;
  law.penalty = max(law.penalty, 100 * out.cluster.mass * lever * lever);
  if (is_mean) law.multiplier = clamp(0.5 * h * own.force, law.low, law.high);
  if (out.problem == Problem::end_velocity && !(law.low == -unbounded && law.high == unbounded))
    law.multiplier = law.applied = own.first_impulse;
  return true;
}

/// Returns the impulse with which the rows are expected to pull on B.
inline Vec3d write_given_rows(RowWriter& out, const JointConstraint& joint, const JointWork& work,
                              const JointPose& end) {
  GivenJoint& given = *joint.given;
  GivenRows last;
  const std::int32_t last_count =
      out.problem == Problem::mean_velocity ? ask_for_rows(out.s, joint, When::end, last) : 0;
  Vec3d pull{};
  for (std::int32_t k = 0; k < static_cast<std::int32_t>(api::max_joint_rows); ++k) {
    GivenRow& own = given.rows[k];
    if (out.is_first) own.impulse = own.applied = 0;
    RowLaw law;
    if (k >= given.count ||
        !set_given_law(out, work, own, inverse_mass_along(out.s, joint, work.start, own.start),
                       law))
      continue;
    const api::Row& from = own.start;
    const api::Row& to = k < last_count ? last[k] : from;
    api::Row& row = own.solved;
    row = {(from.linear_a + to.linear_a) * 0.5, (from.angular_a + to.angular_a) * 0.5,
           (from.linear_b + to.linear_b) * 0.5, (from.angular_b + to.angular_b) * 0.5};
    law.result = &own.impulse;
    own.applied = law.applied;
    const Row& written = out.add(
        joint.body_a, about_center(row.linear_a, row.angular_a, mean(work.start.arm_a, end.arm_a)),
        joint.body_b, about_center(row.linear_b, row.angular_b, mean(work.start.arm_b, end.arm_b)),
        law);
    pull += from_public(row.linear_b) * written.impulse;
  }
  return pull;
}

/// Adds `factor` times the latest solve's impulses to the step's.
inline void add_given_impulses(GivenJoint& given, JointWork& work, double factor) {
  for (GivenRow& own : given.rows) {
    const double impulse = factor * (own.impulse - own.applied);
    if (impulse == 0) continue;
    own.total += impulse;
    given.linear_on_a += from_public(own.solved.linear_a) * impulse;
    given.angular_on_a += from_public(own.solved.angular_a) * impulse;
    work.total_linear += from_public(own.solved.linear_b) * impulse;
    work.total_angular += from_public(own.solved.angular_b) * impulse;
  }
}

inline void take_first_half_of_given(const IslandSolve& s, const JointConstraint& joint,
                                     const JointWork& work) {
  const JointPose end = joint_pose(s, joint, When::end);
  const Vec6 a = problem_velocity(s, joint.body_a, Problem::mean_velocity);
  const Vec6 b = problem_velocity(s, joint.body_b, Problem::mean_velocity);
  for (GivenRow& own : joint.given->rows) {
    const api::Row& row = own.solved;
    own.first_impulse = own.impulse;
    own.force = own.impulse * 2 / s.h;
    own.mean_rate =
        dot(about_center(row.linear_a, row.angular_a, mean(work.start.arm_a, end.arm_a)), a) +
        dot(about_center(row.linear_b, row.angular_b, mean(work.start.arm_b, end.arm_b)), b);
  }
}

}  // namespace kiln::adaptive
