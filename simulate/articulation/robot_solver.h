// One pass over the contacts, drives, friction and limits of an env's robots, in order, as one
// item.
//
// The contacts of eight envs lie side by side at the start of the rigid solver's rows, the k-th of
// each in one block. Lanes are different envs, so they share no body.
#pragma once

#include "simulate/articulation/contact_mobility.h"
#include "simulate/rigid/contact_solver.h"

namespace kiln {

/// Calls `visit(row)` for each block of rows that has a contact in one of the lanes.
template <class F, class Visit>
KILN_INLINE void for_link_contacts(const Arrays& w, std::int32_t first, Visit visit) {
  std::int32_t count = 0;
  for (int lane = 0; lane < lane_count<F>; ++lane) {
    count = max(count, w.link_contacts[first + lane].count);
  }
  for (std::int32_t i = 0; i < count; ++i) visit(w.link_contacts[first].first + i * block_lanes);
}

/// Gives the contacts this sub-step's masses, and applies the last sub-step's impulses to the
/// links.
struct MeasureLinkContacts {
  RobotPhase phase;

  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t first) const {
    if (sits_out(w, first, phase)) return;
    for_link_contacts<F>(w, first, [&](std::int32_t row) {
      auto contacts = SolveContacts<Pass::warm_start, BlindLinkPair>{}.load<F>(w, row);
      const RowEnds* ends = &w.row_ends[row];
      store_masses(contacts, ends);
      contacts.warm_start();
      // Later, rigid bodies take their side from IntegrateVelocities.
      if (phase != RobotPhase::begins_step) return;
      contacts.bodies.store(w, [&](int lane) -> auto& { return ends[lane]; });
    });
  }

  template <template <class> class Lanes, class F>
  KILN_INLINE static void store_masses(Lanes<F>& contacts, const RowEnds* ends) {
    const ContactFrame<F>& frame = contacts.frame;
    const BlockAccess<F> at = contacts.at;
    const ContactMobility<F> mobility(contacts.bodies, frame.arm_a, frame.arm_b);
    const Symmetric3<F> spin = mobility.spin_compliance();
    const Symmetric3<F> compliance = PrepareContacts::normal_compliance(frame, mobility, spin);
    PrepareContacts::store_friction_masses(frame, mobility, spin, contacts.rows, at);
    at.store(contacts.rows.compliance, compliance);

    Block counts;
    for (int lane = 0; lane < lane_count<F>; ++lane) counts.lane[lane] = ends[lane].points;
    const F least = contacts.bodies.negligible_compliance({frame.normal, frame.arm_a, frame.arm_b});
    for (int i = 0; i < contacts.points; ++i) {
      const Vec3<F> lever = contacts.lever(i);
      at.store(contacts.rows.points[i].mass,
               select(BlockAccess<F>{0}(counts) > static_cast<float>(i),
                      reciprocal_above(dot(lever, compliance * lever), least), F(0.0F)));
    }
  }
};

/// Whether any row of an axis might act at this velocity. Most do nothing for most of the time.
template <class F>
KILN_INLINE bool has_live_row(const RobotLanes<F>& r, const RobotAxisWork& work, F rate) {
  const F travel = r.get(work.travel);
  const F room = min(travel - r.get(work.constants.low), r.get(work.constants.high) - travel);
  const F held = r.get(work.constants.friction) + r.get(work.memory.low) - r.get(work.memory.high);
  return any(!(min(room, F(1e5F)) > abs(rate) * (2 * r.w.settings.h)) || held > 0.0F ||
             r.get(work.drive.folded) == 0.0F);
}

/// The drive if it is a row, the dry friction and the two limits of an axis.
template <Pass Kind, class F>
KILN_INLINE void solve_robot_axis(const RobotLanes<F>& r, std::int32_t index, F rate) {
  const RobotAxis& axis = r.w.robots.axes[index];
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
  const F wanted = (drive.push - drive.drag * (rate - compliance * given)) * r.get(work.drive_gain);
  set_impulse(work.memory.drive, select(drive.folded > 0.0F, given, clamp(wanted, -most, most)));

  const F mass = r.get(work.mass);
  const F grip = r.get(work.constants.friction) * settings.h;
  set_impulse(work.memory.friction, clamp(r.get(work.memory.friction) - mass * rate, -grip, grip));

  const auto closing_speed = [&](F gap) {
    const F overlap = min(gap, F(0.0F)) * (Kind == Pass::solve ? settings.joint.rate : 0.0F);
    return clamp(gap, F(0.0F), F(1e6F)) * (1 / settings.h) + max(overlap, F(-max_push_out_speed));
  };
  const F travel = r.get(work.travel);
  const F down = closing_speed(travel - r.get(work.constants.low));
  const F up = closing_speed(r.get(work.constants.high) - travel);
  set_impulse(work.memory.low, max(r.get(work.memory.low) - mass * (rate + down), F(0.0F)));
  set_impulse(work.memory.high, min(r.get(work.memory.high) - mass * (rate - up), F(0.0F)));
  if (any(!(total == 0.0F))) r.push_axis(axis, total);
}

/// Notes what a drive in the mass matrix gave. If that was too much, it becomes a row, and the
/// lane's bit is returned.
template <class F>
KILN_INLINE std::uint32_t check_folded_drive(const RobotLanes<F>& r, std::int32_t index) {
  RobotAxisWork& work = r.axes[index];
  const DriveRow<F> drive = r.get(work.drive);
  const F most = r.get(work.constants.max_force) * r.w.settings.h;
  const F given = drive.push - drive.drag * r.axis_velocity(r.w.robots.axes[index]);
  const auto folded = drive.folded > 0.0F;
  const auto saturated = folded && abs(given) > most;
  r.put(work.memory.drive, select(folded, clamp(given, -most, most), r.get(work.memory.drive)));
  r.put(work.drive.folded, select(saturated, F(0.0F), drive.folded));
  return lane_bits(saturated);
}

template <Pass Kind>
struct SolveRobots {
  RobotPhase phase;
  bool ends_substep;

  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t first) const {
    const RobotLanes<F> r(w, first);
    if (!r.any_running() || sits_out(w, first, phase)) return;
    for_link_contacts<F>(w, first, [&](std::int32_t row) {
      SolveContacts<Kind, LinkPair>{ends_substep}.template run<F>(w, row);
    });
    if (Kind == Pass::bounce) return;
    r.for_joint_axes([&](std::int32_t axis) {
      const F rate = r.axis_velocity(w.robots.axes[axis]);
      if (has_live_row(r, r.axes[axis], rate)) solve_robot_axis<Kind>(r, axis, rate);
    });
    std::uint32_t saturated = 0;
    r.for_joint_axes([&](std::int32_t axis) { saturated |= check_folded_drive(r, axis); });
    for (; saturated != 0; saturated &= saturated - 1) {
      w.saturations[first + lowest_bit(saturated)].found = 1;
      atomic_set(w.counters[Counter::saturated], 1);
    }
  }
};

}  // namespace kiln
