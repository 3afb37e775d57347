// The coordinates of joints and their Jacobians, at the bodies' latest poses. One joint to a lane.
#pragma once

#include "simulate/engine/body_pair.h"
#include "simulate/systems/joints/arrays.h"

namespace kiln::joints {

KILN_INLINE bool has_coordinate(std::uint32_t set, int coordinate) {
  return (set >> coordinate & 1U) != 0;
}

inline constexpr std::uint32_t offset_coordinates = 0b111;
inline constexpr std::uint32_t angle_coordinates = 0b1111000;

/// Only the coordinates that some lane uses are set.
template <class F>
struct JointCoordinates {
  F value[joint_coordinate_count];
  Jacobian<F> row[joint_coordinate_count];

  /// Measures the offsets along the world's axes. For a joint whose anchors must coincide, this
  /// keeps impulses steady however the bodies spin.
  KILN_INLINE void measure_pinned_offsets(const Vec3<F>& gap, const Vec3<F>& arm_a,
                                          const Vec3<F>& arm_b) {
    const Mat3<F> axes = Mat3<F>::identity();
    const Mat3<F> around_a = skew(-arm_a);
    const Mat3<F> around_b = skew(-arm_b);
    KILN_UNROLL
    for (int k = 0; k < 3; ++k) {
      value[k] = gap[k];
      row[k] = {axes[k], around_a[k], around_b[k]};
    }
  }

  /// Measures the offsets along frame A's axes, in the lanes that are not pinned.
  template <class Mask>
  KILN_INLINE void measure_sliding_offsets(Mask pinned, const Quat<F>& frame_a, const Vec3<F>& gap,
                                           const Vec3<F>& arm_a, const Vec3<F>& arm_b) {
    const Mat3<F> axes = transposed(to_matrix(frame_a));
    for (int k = 0; k < 3; ++k) {
      value[k] = select(pinned, value[k], dot(gap, axes[k]));
      row[k] = {select(pinned, row[k].linear, axes[k]),
                select(pinned, row[k].angular_a, cross(arm_a + gap, axes[k])),
                select(pinned, row[k].angular_b, cross(arm_b, axes[k]))};
    }
  }

  KILN_INLINE void measure_distance(const Vec3<F>& gap, const Vec3<F>& arm_a,
                                    const Vec3<F>& arm_b) {
    const F distance = length(gap);
    const Vec3<F> direction = select(distance > 1e-9F, gap * reciprocal_above(distance, 1e-9F),
                                     Vec3<F>{1.0F, 0.0F, 0.0F});
    value[joint_distance] = distance;
    row[joint_distance] = {direction, cross(arm_a, direction), cross(arm_b, direction)};
  }

  /// Splits the relative rotation into a twist about x and then a swing, whose rotation vector
  /// lies in frame A's yz plane. The twist takes the whole turns that bring it nearest
  /// `last_twist`.
  KILN_INLINE void measure_angles(const Quat<F>& frame_a, const Quat<F>& frame_b, F last_twist) {
    const Quat<F> turn = conjugate(frame_a) * frame_b;
    const F sign = select(turn.w < 0.0F, F(-1.0F), F(1.0F));
    const Quat<F> q{turn.x * sign, turn.y * sign, turn.z * sign, turn.w * sign};
    constexpr auto full_turn = static_cast<float>(2 * pi);
    constexpr float rounder = 0x1.8p23F;
    const F twist = 2.0F * right_half_angle(q.x, q.w);
    value[joint_twist] =
        twist + full_turn * (((last_twist - twist) * (1 / full_turn) + rounder) - rounder);

    const F cos_half = sqrt(q.x * q.x + q.w * q.w);
    const F sin_half = sqrt(q.y * q.y + q.z * q.z);
    const F swing = 2.0F * right_half_angle(sin_half, cos_half);
    const auto swung = sin_half * cos_half > 1e-6F;
    const F scale = reciprocal_above(sin_half * cos_half, 1e-6F);
    const F along_y = select(swung, (q.w * q.y - q.x * q.z) * scale, F(1.0F));
    const F along_z = (q.w * q.z + q.x * q.y) * scale;
    value[joint_swing] = swing;
    value[joint_swing_y] = swing * along_y;
    value[joint_swing_z] = swing * along_z;

    // Both Jacobians are singular at a swing of half a turn, so they stop growing just before it.
    const Vec3<F> x_a = rotate(frame_a, Vec3<F>{1.0F, 0.0F, 0.0F});
    const Vec3<F> x_b = rotate(frame_b, Vec3<F>{1.0F, 0.0F, 0.0F});
    const Vec3<F> hinge = rotate(frame_a, Vec3<F>{0.0F, along_y, along_z});
    const F stretch = select(swung, min(0.5F * swing * scale, F(20.0F)), F(1.0F));
    const Vec3<F> sideways = cross(x_b, hinge) * stretch;
    set_axis(joint_twist, (x_a + x_b) / max(1.0F + dot(x_a, x_b), F(0.01F)));
    set_axis(joint_swing, hinge);
    set_axis(joint_swing_y, hinge * along_y - sideways * along_z);
    set_axis(joint_swing_z, hinge * along_z + sideways * along_y);
  }

  KILN_INLINE void set_axis(int coordinate, const Vec3<F>& axis) {
    row[coordinate] = {{0.0F, 0.0F, 0.0F}, axis, axis};
  }
};

/// Calls `visit(k)` for each lockable coordinate of a set, unrolled so that k is a constant.
/// Angles come first: factored in that order, redundant rows leave a pivot of next to nothing.
template <class Visit>
KILN_INLINE void for_locks(std::uint32_t set, Visit visit) {
  KILN_UNROLL
  for (int k = lockable_coordinates - 1; k >= 0; --k) {
    if (has_coordinate(set, k)) visit(k);
  }
}

/// The inverse effective mass J M^-1 J^T of a joint's locked rows, factored as L D L^T.
/// A row that a lane does not lock, or that the others already imply, gets no impulse.
template <class F>
struct LockBlock {
  F lower[lockable_coordinates][lockable_coordinates];
  F inverse_pivot[lockable_coordinates];

  KILN_INLINE static std::uint32_t before(std::uint32_t locks, int k) {
    return locks >> (k + 1) << (k + 1);
  }

  /// `locked` is 1 or 0 for each lockable coordinate.
  template <class Pair>
  KILN_INLINE void factor(std::uint32_t locks, const F* locked,
                          const JointCoordinates<F>& coordinates, const Pair& bodies) {
    for_locks(locks, [&](int i) {
      const Jacobian<F> response = bodies.response(coordinates.row[i]);
      const F diagonal = dot(coordinates.row[i], response);
      F pivot = diagonal;
      F reduced[lockable_coordinates] = {};
      for_locks(before(locks, i), [&](int j) {
        reduced[j] = dot(coordinates.row[j], response);
        for_locks(before(locks, j), [&](int m) { reduced[j] -= lower[j][m] * reduced[m]; });
        lower[i][j] = reduced[j] * inverse_pivot[j];
        pivot -= lower[i][j] * reduced[j];
      });
      inverse_pivot[i] =
          locked[i] * reciprocal_above(pivot, diagonal * 1e-6F + bodies.negligible_inverse_mass(
                                                                     coordinates.row[i]));
    });
  }

  /// Replaces relative velocities with the impulses that would cause them.
  KILN_INLINE void solve(std::uint32_t locks, F* x) const {
    for_locks(locks, [&](int i) {
      for_locks(before(locks, i), [&](int j) { x[i] -= lower[i][j] * x[j]; });
    });
    KILN_UNROLL
    for (int i = 0; i < lockable_coordinates; ++i) {
      if (!has_coordinate(locks, i)) continue;
      x[i] = x[i] * inverse_pivot[i];
      for_locks(locks & ((1U << i) - 1), [&](int j) { x[i] -= lower[j][i] * x[j]; });
    }
  }
};

}  // namespace kiln::joints
