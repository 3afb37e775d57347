// One projected Gauss-Seidel pass over the contacts, drives, dry friction and limits of an env's
// robots, in that order, as one item.
//
//   drive:      p' = clamp((b - G (v - w p)) / (1 + G w), -h max_force, h max_force)
//   friction:   p' = clamp(p - v / w, -h friction, h friction)
//   low limit:  p' = max(p - (v + s) / w, 0),   and the high limit is its mirror image
//
// p is a row's accumulated impulse [N s or N m s], v the axis's velocity, 1 / w its effective mass,
// and h the sub-step [s]. b and G are those of DriveRow. s is gap / h short of the limit; beyond
// it, s is a capped Baumgarte term in the solve pass, and 0 in the relax pass.
#pragma once

#include "simulate/solvers/tgs/articulated_contacts.h"
#include "simulate/systems/articulation/contact_compliance.h"
#include "simulate/systems/articulation/view.h"

namespace kiln::articulation {

/// Gives the contacts this sub-step's effective masses, and warm starts the links.
struct PrepareLinkContacts {
  RobotPhase phase;

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t first) const {
    if (skips_pass(w, first, phase)) return;
    // After the first sub-step, rigid bodies take their side from the solver's own warm start.
    tgs::ArticulatedContacts::warm_start<F, WarmStartLinkPair, ContactCompliance>(
        w, first, phase == RobotPhase::begins_step);
  }
};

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

/// Solves the drive if it is a row, the dry friction and the two limits of an axis.
template <Pass Kind, class F>
KILN_INLINE void solve_robot_axis(const RobotLanes<F>& r, std::int32_t index, F rate) {
  const RobotAxis& axis = r.own.robots.axes[index];
  RobotAxisWork& work = r.axes[index];
  const StepSettings& settings = r.w.settings;
  const F compliance = r.get(work.compliance);
  F total = 0.0F;
  const auto set_impulse = [&](Block& impulse, F next) {
    const F change = next - r.get(impulse);
    rate += compliance * change;
    total += change;
    r.put(impulse, next);
  };

  const DriveRow<F> drive = r.get(work.drive);
  const F most = r.get(work.constants.max_force) * settings.h;
  const F given = r.get(work.memory.drive);
  const F wanted = (drive.bias_impulse - drive.velocity_gain * (rate - compliance * given)) *
                   r.get(work.drive_gain);
  set_impulse(work.memory.drive, select(drive.implicit > 0.0F, given, clamp(wanted, -most, most)));

  const F mass = r.get(work.effective_mass);
  const F max_friction = r.get(work.constants.friction) * settings.h;
  set_impulse(work.memory.friction,
              clamp(r.get(work.memory.friction) - mass * rate, -max_friction, max_friction));

  const auto closing_speed = [&](F gap) {
    const F overlap = min(gap, F(0.0F)) * (Kind == Pass::solve ? settings.joint.rate : 0.0F);
    return clamp(gap, F(0.0F), F(1e6F)) * (1 / settings.h) +
           max(overlap, F(-max_depenetration_speed));
  };
  const F displacement = r.get(work.displacement);
  const F down = closing_speed(displacement - r.get(work.constants.low));
  const F up = closing_speed(r.get(work.constants.high) - displacement);
  set_impulse(work.memory.low, max(r.get(work.memory.low) - mass * (rate + down), F(0.0F)));
  set_impulse(work.memory.high, min(r.get(work.memory.high) - mass * (rate - up), F(0.0F)));
  if (any(!(total == 0.0F))) r.apply_axis_impulse(axis, total);
}

/// Stores the impulse of an implicit drive. If that passes its limit, the drive becomes a row, and
/// the lane's bit is returned.
template <class F>
KILN_INLINE std::uint32_t check_implicit_drive(const RobotLanes<F>& r, std::int32_t index) {
  RobotAxisWork& work = r.axes[index];
  const DriveRow<F> drive = r.get(work.drive);
  const F most = r.get(work.constants.max_force) * r.w.settings.h;
  const F given =
      drive.bias_impulse - drive.velocity_gain * r.axis_velocity(r.own.robots.axes[index]);
  const auto implicit = drive.implicit > 0.0F;
  const auto saturated = implicit && abs(given) > most;
  r.put(work.memory.drive, select(implicit, clamp(given, -most, most), r.get(work.memory.drive)));
  r.put(work.drive.implicit, select(saturated, F(0.0F), drive.implicit));
  return lane_bits(saturated);
}

template <Pass Kind>
struct SolveRobots {
  RobotPhase phase;
  bool ends_substep;

  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t first) const {
    const RobotLanes<F> r(w, first);
    if (!r.any_running() || skips_pass(w, first, phase)) return;
    tgs::ArticulatedContacts::solve<F, Kind, LinkPair>(w, first, ends_substep);
    if (Kind == Pass::restitution) return;
    r.for_joint_axes([&](std::int32_t axis) {
      const F rate = r.axis_velocity(w.robots.axes[axis]);
      if (has_live_row(r, r.axes[axis], rate)) solve_robot_axis<Kind>(r, axis, rate);
    });
    std::uint32_t saturated = 0;
    r.for_joint_axes([&](std::int32_t axis) { saturated |= check_implicit_drive(r, axis); });
    for (; saturated != 0; saturated &= saturated - 1) {
      w.saturations[first + lowest_bit(saturated)].found = 1;
      atomic_set(w.robot_counters[RobotCounter::saturated], 1);
    }
  }
};

}  // namespace kiln::articulation
