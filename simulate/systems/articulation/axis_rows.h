// The rows of a robot's axis, and their projected Gauss-Seidel update.
//
//   drive:      d  = (b - G (v - w p)) / (1 + G w)
//   its brake:  p' = clamp(clamp(d, p - (v + u) / w, p - (v - u) / w), -h max_force, h max_force)
//   friction:   p' = clamp(p - v / w, -h friction, h friction)
//   low limit:  p' = max(p - (v + s) / w, 0),   and the high limit is its mirror image
//
// p is a row's accumulated impulse [N s or N m s], v the axis's velocity, u its max_velocity, 1 / w
// its effective mass, and h the sub-step [s]. b and G are those of DriveRow. s is gap / h short of
// the limit; beyond it, s is a capped Baumgarte term in the solve pass, and 0 in the relax pass.
#pragma once

#include "simulate/systems/articulation/robot_lanes.h"

namespace kiln::articulation {

/// Whether any row of an axis might act at this velocity. Most do nothing for most of the time.
template <class F>
KILN_INLINE bool has_live_row(const RobotLanes<F>& r, const RobotAxisWork& work, F rate) {
  const F displacement = r.get(work.displacement);
  const F room =
      min(displacement - r.get(work.constants.low), r.get(work.constants.high) - displacement);
  const F held = r.get(work.constants.friction) + r.get(work.memory.low) - r.get(work.memory.high);
  return any(!(min(room, F(1e5F)) > abs(rate) * (2 * r.w.settings.h)) || held > 0.0F ||
             r.get(work.drive.implicit) == 0.0F);
}

template <class F>
struct SpeedRange {
  F least, most;
};

/// The velocities that keep an axis within its limits, and if it `corrects`, take it back there.
template <class F>
KILN_INLINE SpeedRange<F> speeds_within_limits(const RobotLanes<F>& r, const RobotAxisWork& work,
                                               bool corrects) {
  const StepSettings& settings = r.w.settings;
  const F fastest_return = min(r.get(work.constants.max_velocity), F(max_depenetration_speed));
  const auto closing_speed = [&](F gap) {
    const F overlap = min(gap, F(0.0F)) * (corrects ? settings.joint.rate : 0.0F);
    return clamp(gap, F(0.0F), F(1e6F)) * (1 / settings.h) + max(overlap, -fastest_return);
  };
  const F displacement = r.get(work.displacement);
  return {-closing_speed(displacement - r.get(work.constants.low)),
          closing_speed(r.get(work.constants.high) - displacement)};
}

/// Solves the drive if it is a row, the dry friction and the two limits of an axis, from the
/// velocity `rate`. It calls `keep(impulse, next)` for each, and returns the impulse that they add.
template <Pass Kind, class F, class Keep>
KILN_INLINE F solve_axis_rows(const RobotLanes<F>& r, RobotAxisWork& work, F rate, Keep keep) {
  const float h = r.w.settings.h;
  const F compliance = r.get(work.compliance);
  const F mass = r.get(work.effective_mass);
  F total = 0.0F;
  const auto set_impulse = [&](Block& impulse, F next) {
    const F change = next - r.get(impulse);
    rate += compliance * change;
    total += change;
    keep(impulse, next);
  };

  const DriveRow<F> drive = r.get(work.drive);
  const F most = r.get(work.constants.max_force) * h;
  const F fastest = r.get(work.constants.max_velocity);
  const F given = r.get(work.memory.drive);
  const F wanted = (drive.bias_impulse - drive.velocity_gain * (rate - compliance * given)) *
                   r.get(work.drive_gain);
  const F braked = clamp(wanted, given - mass * (rate + fastest), given - mass * (rate - fastest));
  set_impulse(work.memory.drive, select(drive.implicit > 0.0F, given, clamp(braked, -most, most)));

  const F max_friction = r.get(work.constants.friction) * h;
  set_impulse(work.memory.friction,
              clamp(r.get(work.memory.friction) - mass * rate, -max_friction, max_friction));

  const SpeedRange<F> allowed = speeds_within_limits(r, work, Kind == Pass::solve);
  set_impulse(work.memory.low,
              max(r.get(work.memory.low) - mass * (rate - allowed.least), F(0.0F)));
  set_impulse(work.memory.high,
              min(r.get(work.memory.high) - mass * (rate - allowed.most), F(0.0F)));
  return total;
}

/// The lanes in which one more pass would still change the axis's velocity by much.
template <Pass Kind, class F>
KILN_INLINE std::uint32_t unsolved_lanes(const RobotLanes<F>& r, std::int32_t index, F rate) {
  constexpr float most_travel = 2e-4F;  // In a sub-step [rad], and a tenth of that in m.
  constexpr float share_of_max_velocity = 0.01F;
  RobotAxisWork& work = r.axes[index];
  if (!has_live_row(r, work, rate)) return 0;
  const float travel = r.own.robots.axes[index].slides ? 0.1F * most_travel : most_travel;
  const F tolerance =
      min(F(travel / r.w.settings.h), r.get(work.constants.max_velocity) * share_of_max_velocity);
  const F impulse = solve_axis_rows<Kind>(r, work, rate, [](Block& /*impulse*/, F /*next*/) {});
  return lane_bits(abs(impulse) * r.get(work.compliance) > tolerance);
}

/// Stores the impulse of an implicit drive. If that passes its limit, or the axis is too fast, the
/// drive becomes a row, and the lane's bit is returned.
template <class F>
KILN_INLINE std::uint32_t check_implicit_drive(const RobotLanes<F>& r, std::int32_t index, F rate) {
  RobotAxisWork& work = r.axes[index];
  const DriveRow<F> drive = r.get(work.drive);
  const F most = r.get(work.constants.max_force) * r.w.settings.h;
  const F given = drive.bias_impulse - drive.velocity_gain * rate;
  const auto implicit = drive.implicit > 0.0F;
  const auto saturated =
      implicit && (abs(given) > most || abs(rate) > r.get(work.constants.max_velocity));
  r.put(work.memory.drive, select(implicit, clamp(given, -most, most), r.get(work.memory.drive)));
  r.put(work.drive.implicit, select(saturated, F(0.0F), drive.implicit));
  return lane_bits(saturated);
}

}  // namespace kiln::articulation
