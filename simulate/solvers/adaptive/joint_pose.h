// The coordinates of a joint, and their Jacobians over a sub-step.
//
// A Jacobian takes the means of its arms and axes at the sub-step's two ends. When bodies turn by
// the Cayley map, each body-fixed vector changes by h w x (its mean). So for a coordinate that is a
// product of two such vectors, h J v is exactly its change, and a lock does no work.
#pragma once

#include "simulate/solvers/adaptive/island.h"

namespace kiln::adaptive {

KILN_INLINE void set_joint_pose(const JointConstraint& joint, const BodyState& a,
                                const BodyState& b, JointPose& pose) {
  pose.arm_a = rotate(a.orientation, joint.frame_a.position);
  pose.arm_b = rotate(b.orientation, joint.frame_b.position);
  pose.offset = (b.center - a.center) + (pose.arm_b - pose.arm_a);
  if (joint.locks == 0b111 && joint.axes.count == 0) return;
  const Quatd frame_a = renormalized(a.orientation * joint.frame_a.orientation);
  const Quatd frame_b = renormalized(b.orientation * joint.frame_b.orientation);
  pose.axes_a = to_matrix(conjugate(frame_a));
  pose.axes_b = to_matrix(conjugate(frame_b));
  pose.relative = conjugate(frame_a) * frame_b;
}

KILN_ROUTINE JointPose joint_pose(const IslandSolve& s, const JointConstraint& joint, When when) {
  JointPose pose;
  set_joint_pose(joint, s.state(joint.body_a, when), s.state(joint.body_b, when), pose);
  return pose;
}

KILN_INLINE bool is_locked(const JointConstraint& joint, int coordinate) {
  return (joint.locks >> coordinate & 1U) != 0;
}
KILN_INLINE bool is_pinned(const JointConstraint& joint) { return (joint.locks & 0b111) == 0b111; }
KILN_INLINE bool has_locked_swing(const JointConstraint& joint) {
  return is_locked(joint, joint_swing_y) && is_locked(joint, joint_swing_z);
}
KILN_INLINE bool is_angle(int coordinate) {
  return coordinate >= joint_twist && coordinate != joint_distance;
}

/// An angle [rad], and the axis about which a relative spin changes it.
struct Angle {
  double value;
  Vec3d axis;
};

/// Splits the relative rotation into a twist about x and then a swing, whose rotation vector lies
/// in frame A's yz plane. The axes are singular at a swing of half a turn, and stop growing there.
KILN_ROUTINE Angle swing_or_twist(const JointPose& pose, int coordinate) {
  const Quatd& turn = pose.relative;
  const double sign = turn.w < 0 ? -1 : 1;
  const Quatd q{turn.x * sign, turn.y * sign, turn.z * sign, turn.w * sign};
  const Vec3d& x_a = pose.axes_a.x;
  const Vec3d& x_b = pose.axes_b.x;
  if (coordinate == joint_twist)
    return {2 * kiln::atan2(q.x, q.w), (x_a + x_b) / max(1 + dot(x_a, x_b), 0.01)};
  const double cos_half = sqrt(q.x * q.x + q.w * q.w);
  const double sin_half = sqrt(q.y * q.y + q.z * q.z);
  const double swing = 2 * kiln::atan2(sin_half, cos_half);
  const bool is_swung = sin_half * cos_half > 1e-12;
  const double scale = is_swung ? 1 / (sin_half * cos_half) : 0;
  const double along_y = is_swung ? (q.w * q.y - q.x * q.z) * scale : 1;
  const double along_z = (q.w * q.z + q.x * q.y) * scale;
  const Vec3d hinge = pose.axes_a.y * along_y + pose.axes_a.z * along_z;
  if (coordinate == joint_swing) return {swing, hinge};
  const Vec3d sideways = cross(x_b, hinge) * (is_swung ? min(0.5 * swing * scale, 20.0) : 1);
  if (coordinate == joint_swing_y) return {swing * along_y, hinge * along_y - sideways * along_z};
  return {swing * along_z, hinge * along_z + sideways * along_y};
}

KILN_INLINE Vec3d mean(const Vec3d& a, const Vec3d& b) { return (a + b) * 0.5; }
KILN_INLINE Jacobian<double> about(const Vec3d& axis) { return {{}, axis, axis}; }

KILN_ROUTINE Jacobian<double> coordinate_row(const JointConstraint& joint, const JointPose& from,
                                             const JointPose& to, int coordinate) {
  if (coordinate >= joint_spin_x) {
    const int k = coordinate - joint_spin_x;
    return about(mean(from.axes_a[k], to.axes_a[k]));
  }
  if (coordinate == joint_twist && has_locked_swing(joint))
    return about(normalized(from.axes_a.x + to.axes_a.x + from.axes_b.x + to.axes_b.x));
  if (is_angle(coordinate))
    return about(mean(swing_or_twist(from, coordinate).axis, swing_or_twist(to, coordinate).axis));
  const Vec3d arm_a = mean(from.arm_a, to.arm_a);
  const Vec3d arm_b = mean(from.arm_b, to.arm_b);
  if (coordinate == joint_distance) {
    const double span = length(from.offset) + length(to.offset);
    const Vec3d along = span > 1e-12 ? (from.offset + to.offset) / span : Vec3d{1, 0, 0};
    return {along, cross(arm_a, along), cross(arm_b, along)};
  }
  const Vec3d along = mean(from.axes_a[coordinate], to.axes_a[coordinate]);
  return {along, cross(arm_a + mean(from.offset, to.offset), along), cross(arm_b, along)};
}

/// A twist takes the whole turns that bring it nearest `near`, and a ball's spin is `near`.
KILN_ROUTINE double coordinate_value(const JointPose& pose, int coordinate, double near) {
  if (coordinate >= joint_spin_x) return near;
  if (coordinate == joint_distance) return length(pose.offset);
  if (coordinate < joint_twist) return dot(pose.offset, pose.axes_a[coordinate]);
  if (coordinate != joint_twist) return swing_or_twist(pose, coordinate).value;
  const double angle = 2 * kiln::atan2(pose.relative.x, pose.relative.w);
  return angle + 2 * pi * elementary::nearest_integer((near - angle) * (0.5 / pi));
}

/// The axes of A and of B that stay at right angles while an angle is locked, with the swing.
KILN_INLINE int crossing_axis_of_a(int coordinate) { return coordinate == joint_swing_z ? 1 : 2; }
KILN_INLINE int crossing_axis_of_b(int coordinate) { return coordinate == joint_twist ? 1 : 0; }

/// A lock may measure its coordinate in another way, which is 0 at the same poses.
KILN_INLINE double lock_error(const JointConstraint& joint, const JointPose& pose, int k) {
  if (k < joint_twist && is_pinned(joint)) return pose.offset[k];
  if (k >= joint_twist && has_locked_swing(joint))
    return dot(pose.axes_a[crossing_axis_of_a(k)], pose.axes_b[crossing_axis_of_b(k)]);
  return coordinate_value(pose, k, 0);
}

KILN_INLINE Jacobian<double> lock_row(const JointConstraint& joint, const JointPose& from,
                                      const JointPose& to, int k) {
  if (k < joint_twist && is_pinned(joint)) {
    const Vec3d along{k == 0 ? 1.0 : 0.0, k == 1 ? 1.0 : 0.0, k == 2 ? 1.0 : 0.0};
    return {along, cross(mean(from.arm_a, to.arm_a), along),
            cross(mean(from.arm_b, to.arm_b), along)};
  }
  if (k < joint_twist || !has_locked_swing(joint)) return coordinate_row(joint, from, to, k);
  const int a = crossing_axis_of_a(k);
  const int b = crossing_axis_of_b(k);
  return about(cross(mean(from.axes_b[b], to.axes_b[b]), mean(from.axes_a[a], to.axes_a[a])));
}

KILN_INLINE double rate_along(const Jacobian<double>& row, const Vec6& a, const Vec6& b) {
  return dot(joined(row.linear, row.angular_b), b) - dot(joined(row.linear, row.angular_a), a);
}

}  // namespace kiln::adaptive
