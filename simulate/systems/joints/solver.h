// One Gauss-Seidel pass over joints, one to a lane. Joints of one colour share no dynamic body.
//
//   locks:            dp = -k (J M^-1 J^T)^-1 (J v + r C) - (1 - k) p,   as one block
//   limits, drives:   one row at a time, by the laws of engine/row_laws.h
//
// C is the error [m, rad], J its Jacobian, v the bodies' twists, M their mass matrix and p the
// accumulated impulse [N s, N m s]. (J M^-1 J^T)^-1 is the effective mass, and k and r are
// Softness::mass_scale and Softness::rate: Catto 2011, "Soft Constraints".
//
// Every joint is a set of 1-D rows on the coordinates of coordinates.h. Rows are rebuilt in
// each pass, so every impulse acts along the Jacobian of the moment, and a pendulum keeps its
// energy. Limits and drives are made orthogonal to the locked rows, so they meet the true inertia.
#pragma once

#include "core/bits.h"
#include "simulate/engine/row_laws.h"
#include "simulate/systems/joints/coordinates.h"

namespace kiln::joints {

template <class T>
struct AxisLaw {
  T low, high, limit_stiffness, limit_damping;
  T stiffness, damping, target, target_velocity, max_force, acceleration;
  T unused[2];
};

template <Pass Kind>
struct SolveJoints {
  bool ends_substep;  ///< The pass adds the sub-step's impulses to the step's totals.

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t first) const {
    const BodyEnd world = read_only_end(w.sizes.world_slot());
    LaneEnds ends[lane_count<F>];
    JointRowSet rows{};
    bool all_balls = true;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const std::int32_t entry = w.joint_order[first + lane];
      const JointWork& work = w.joint_work[slot_of(entry)];
      const bool live = entry >= 0 && !is_empty(work.rows);
      ends[lane] = {live ? work.body_a : world, live ? work.body_b : world, slot_of(entry), live};
      if (!live) continue;
      rows.locks |= work.rows.locks;
      rows.limits |= work.rows.limits;
      rows.drives |= work.rows.drives;
      all_balls = all_balls && work.rows.locks == offset_coordinates;
    }
    if (is_empty(rows)) return;
    if (Kind == Pass::warm_start || (all_balls && (rows.limits | rows.drives) == 0)) {
      Lanes<F, BallRows>(w, ends, {}).solve(ends_substep);
    } else if constexpr (Kind != Pass::warm_start) {
      Lanes<F, JointRowSet>(w, ends, rows).solve(ends_substep);
    }
  }

  struct LaneEnds {
    BodyEnd body_a, body_b;
    std::int32_t joint;
    bool live;  ///< A lane that is not live is read, but never written.
  };

  /// A ball joint's rows as constants, so that the same code compiles without the other rows.
  struct BallRows {
    static constexpr std::uint32_t locks = offset_coordinates;
    static constexpr std::uint32_t limits = 0;
    static constexpr std::uint32_t drives = 0;
  };

  /// `Pair` is BodyPair, or what stands in for it on a robot, whose arrays `Data` then holds too.
  template <class F, class Rows, template <class> class Pair = BodyPair, class Data = View>
  struct Lanes {
    const Data& w;
    const LaneEnds* ends;
    Rows rows;  ///< The union of all lanes' rows.
    Pair<F> bodies;
    JointImpulses<F> impulses;
    JointCoordinates<F> coordinates;
    LockBlock<F> block;
    F locked[lockable_coordinates];

    KILN_INLINE Lanes(const Data& arrays, const LaneEnds* lane_ends, Rows any_rows)
        : w(arrays), ends(lane_ends), rows(any_rows) {}

    KILN_INLINE JointWork& work(int lane) const { return w.joint_work[ends[lane].joint]; }
    KILN_INLINE JointState& state(int lane) const { return w.joints[ends[lane].joint]; }
    KILN_INLINE bool is_live(int lane) const { return ends[lane].live; }

    KILN_INLINE void solve(bool is_last) {
      const auto end = [&](int lane) -> auto& { return ends[lane]; };
      bodies = Pair<F>::load(w, end);
      impulses = gather<F, JointImpulses>(
          [&](int lane) -> auto& { return w.joint_impulses[ends[lane].joint]; });
      if constexpr (Kind == Pass::warm_start) {
        bodies.apply(impulses.applied);
      } else {
        measure(end);
        if constexpr (Kind == Pass::solve) redirect_warm_start();
        block.factor(rows.locks, locked, coordinates, bodies);
        solve_locks();
        for (std::uint32_t left = rows.limits | rows.drives; left != 0; left &= left - 1) {
          solve_axis(lowest_bit(left));
        }
        store_impulses(is_last);
      }
      bodies.store(w, end);
    }

    template <class Ends>
    KILN_INLINE void measure(Ends end) {
      const auto anchors =
          gather<F, JointAnchors>([&](int lane) -> auto& { return work(lane).anchors; });
      const auto a = [&](int lane) { return slot_of(end(lane).body_a); };
      const auto b = [&](int lane) { return slot_of(end(lane).body_b); };
      const auto orientation_a =
          gather<F, Quat>([&](int lane) -> auto& { return w.orientations[a(lane)]; });
      const auto orientation_b =
          gather<F, Quat>([&](int lane) -> auto& { return w.orientations[b(lane)]; });
      const auto delta_pose_a =
          gather<F, Twist>([&](int lane) -> auto& { return w.delta_poses[a(lane)]; });
      const auto delta_pose_b =
          gather<F, Twist>([&](int lane) -> auto& { return w.delta_poses[b(lane)]; });
      const Vec3<F> arm_a = rotate(orientation_a, anchors.a);
      const Vec3<F> arm_b = rotate(orientation_b, anchors.b);
      const Vec3<F> gap =
          (anchors.offset + (arm_b - arm_a)) + (delta_pose_b.linear - delta_pose_a.linear);

      const std::uint32_t used = rows.locks | rows.limits | rows.drives;
      // Both impulses act at one point, so a joint with an error conserves angular momentum. The
      // longer arm reaches across the gap, so neither a wheel nor a rotor feels a drag.
      const F long_a = length_squared(anchors.a);
      const F long_b = length_squared(anchors.b);
      const Vec3<F> reach = gap * reciprocal_above(long_a + long_b + length_squared(gap), 1e-30F);
      coordinates.measure_pinned_offsets(gap, arm_a + reach * long_a, arm_b - reach * long_b);
      if (has_coordinate(used, joint_distance)) coordinates.measure_distance(gap, arm_a, arm_b);
      if constexpr (std::is_same_v<Rows, BallRows>) {
        for (F& flag : locked) flag = 1.0F;
        return;
      }
      const auto axes =
          gather<F, JointAxes>([&](int lane) -> auto& { return w.joint_axes[ends[lane].joint]; });
      for (int k = 0; k < lockable_coordinates; ++k) locked[k] = axes.locked[k];
      const Quat<F> frame_a = orientation_a * axes.a;
      const auto pinned = axes.pinned > 0.0F;
      if (any(!pinned)) coordinates.measure_sliding_offsets(pinned, frame_a, gap, arm_a, arm_b);
      if ((used & angle_coordinates) == 0) return;
      coordinates.measure_angles(frame_a, orientation_b * axes.b, impulses.twist);
      impulses.twist = select(axes.counts_turns > 0.0F, coordinates.value[joint_twist], F(0.0F));
    }

    KILN_INLINE AxisImpulses<F> axis_impulses(int k) const {
      return gather<F, AxisImpulses>([&](int lane) -> auto& { return state(lane).axes[k]; });
    }

    /// Moves the warm start, `applied`, from the last sub-step's Jacobians onto the present ones.
    KILN_INLINE void redirect_warm_start() {
      const Vec3<F> zero{0.0F, 0.0F, 0.0F};
      Jacobian<F> wanted{zero, zero, zero};
      for_locks(rows.locks,
                [&](int k) { add_scaled(wanted, coordinates.row[k], impulses.lock[k]); });
      for (std::uint32_t left = rows.limits | rows.drives; left != 0; left &= left - 1) {
        const int k = lowest_bit(left);
        const AxisImpulses<F> axis = axis_impulses(k);
        add_scaled(wanted, coordinates.row[k], axis.low + axis.high + axis.drive);
      }
      add_scaled(wanted, impulses.applied, -1.0F);
      apply(wanted);
    }

    KILN_INLINE void apply(const Jacobian<F>& impulse) {
      bodies.apply(impulse);
      add_scaled(impulses.applied, impulse, 1.0F);
    }

    KILN_INLINE void solve_locks() {
      const Softness soft = rigid_softness<Kind>(w.settings);
      F change[lockable_coordinates] = {};
      for_locks(rows.locks, [&](int k) {
        change[k] = bodies.rate(coordinates.row[k]) + coordinates.value[k] * soft.rate;
      });
      block.solve(rows.locks, change);
      const Vec3<F> zero{0.0F, 0.0F, 0.0F};
      Jacobian<F> impulse{zero, zero, zero};
      for_locks(rows.locks, [&](int k) {
        const F step = -(change[k] * soft.mass_scale + impulses.lock[k] * soft.impulse_scale);
        impulses.lock[k] += step;
        add_scaled(impulse, coordinates.row[k], step);
      });
      apply(impulse);
    }

    KILN_INLINE AxisLaw<F> axis_law(int k) const {
      return assemble<F, AxisLaw>([&](int lane) {
        const JointAxis& axis = w.joint_params[ends[lane].joint].axes[k];
        const JointRowSet own = work(lane).rows;
        const bool limited = has_coordinate(own.limits, k);
        return AxisLaw<float>{limited ? axis.low : -unlimited,
                              limited ? axis.high : unlimited,
                              limited ? axis.limit_stiffness : 0,
                              limited ? axis.limit_damping : 0,
                              axis.drive.stiffness,
                              axis.drive.damping,
                              state(lane).target[k],
                              state(lane).target_velocity[k],
                              has_coordinate(own.drives, k) ? axis.drive.max_force : 0,
                              axis.drive.acceleration ? 1.0F : 0.0F,
                              {}};
      });
    }

    /// Solves the drive and the limits of one coordinate.
    KILN_INLINE void solve_axis(int k) {
      const Jacobian<F>& row = coordinates.row[k];
      const Jacobian<F> response = bodies.response(row);
      F reaction[lockable_coordinates] = {};
      for_locks(rows.locks, [&](int i) { reaction[i] = dot(coordinates.row[i], response); });
      block.solve(rows.locks, reaction);
      Jacobian<F> free_row = row;
      for_locks(rows.locks, [&](int i) { add_scaled(free_row, coordinates.row[i], -reaction[i]); });
      const F compliance = dot(free_row, bodies.response(free_row));
      const F mass = reciprocal_above(compliance, bodies.negligible_inverse_mass(row));

      F rate = bodies.rate(row);
      F total = 0.0F;
      const auto solve_row = [&](const RowLaw<F>& law, F& impulse) {
        const F next = clamp(impulse + (law.bias - law.mass * rate - law.impulse_scale * impulse),
                             law.least, law.most) +
                       0.0F;
        rate += compliance * (next - impulse);
        total += next - impulse;
        impulse = next;
      };
      const AxisLaw<F> law = axis_law(k);
      AxisImpulses<F> axis = axis_impulses(k);
      const F x = coordinates.value[k];
      const F gain = select(law.acceleration > 0.0F, mass, F(1.0F));
      solve_row(
          spring_law<Kind, F>(w.settings, law.stiffness * gain, law.damping * gain, law.target - x,
                              law.target_velocity, compliance, law.max_force * w.settings.h),
          axis.drive);

      const auto soft = law.limit_stiffness + law.limit_damping > 0.0F;
      const auto outside = x <= law.low || law.high <= x;
      const RowLaw<F> soft_limit = spring_law<Kind, F>(
          w.settings, law.limit_stiffness, law.limit_damping, clamp(x, law.low, law.high) - x, 0.0F,
          compliance, select(outside, F(unlimited), F(0.0F)));
      const RowLaw<F> low = limit_law<Kind, F>(w.settings, x - law.low, 1, mass,
                                               select(law.low > -unlimited, F(unlimited), F(0.0F)));
      solve_row(
          {select(soft, soft_limit.bias, low.bias), select(soft, soft_limit.mass, low.mass),
           select(soft, soft_limit.impulse_scale, low.impulse_scale),
           select(soft, soft_limit.least, low.least), select(soft, soft_limit.most, low.most)},
          axis.low);
      solve_row(limit_law<Kind, F>(w.settings, law.high - x, -1, mass,
                                   select(!soft && law.high < unlimited, F(unlimited), F(0.0F))),
                axis.high);

      scatter(axis, [&](int lane) { return is_live(lane) ? &state(lane).axes[k] : nullptr; });
      for_locks(rows.locks, [&](int i) { impulses.lock[i] -= reaction[i] * total; });
      apply({free_row.linear * total, free_row.angular_a * total, free_row.angular_b * total});
    }

    KILN_INLINE void store_impulses(bool is_last) {
      if (Kind == Pass::relax && is_last) {
        const auto tally = [&](int lane) -> auto& {
          return w.joint_tallies[ends[lane].joint].total;
        };
        auto total = gather<F, Twist>(tally);
        Jacobian<F>& applied = impulses.applied;
        total.linear += applied.linear;
        for (int k = joint_twist; k <= joint_swing; ++k) {
          if (has_coordinate(rows.locks, k) && k < lockable_coordinates) {
            total.angular += coordinates.row[k].angular_b * impulses.lock[k];
          }
          if (!has_coordinate(rows.limits | rows.drives, k)) continue;
          const AxisImpulses<F> axis = axis_impulses(k);
          total.angular += coordinates.row[k].angular_b * (axis.low + axis.high + axis.drive);
        }
        scatter(total, [&](int lane) { return is_live(lane) ? &tally(lane) : nullptr; });
        applied = {unsigned_zeros(applied.linear), unsigned_zeros(applied.angular_a),
                   unsigned_zeros(applied.angular_b)};
        for (F& lock : impulses.lock) lock += 0.0F;
        impulses.twist += 0.0F;
      }
      scatter(impulses, [&](int lane) {
        return is_live(lane) ? &w.joint_impulses[ends[lane].joint] : nullptr;
      });
    }
  };
};

}  // namespace kiln::joints
