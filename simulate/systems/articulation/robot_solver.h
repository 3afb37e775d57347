// One projected Gauss-Seidel pass over the contacts, drives, dry friction and limits of an env's
// robots, in that order, as one item.
#pragma once

#include "simulate/solvers/tgs/articulated_contacts.h"
#include "simulate/systems/articulation/axis_rows.h"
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
    for (std::int32_t tree = 0; tree < w.robots.trees.size; ++tree) solve_axes(r, tree);
  }

  /// Where the rows stay unsolved, it asks for AxisNewton.
  template <class F>
  KILN_INLINE static void solve_axes(const RobotLanes<F>& r, std::int32_t tree) {
    const Arrays& w = r.own;
    const Range axes = w.robots.trees[tree].axes;
    std::uint32_t pushed = 0;
    for (std::int32_t axis = axes.first; axis < axes.end(); ++axis) {
      const F rate = r.axis_velocity(w.robots.axes[axis]);
      if (!has_live_row(r, r.axes[axis], rate)) continue;
      const F added = solve_axis_rows<Kind>(r, r.axes[axis], rate,
                                            [&](Block& impulse, F next) { r.put(impulse, next); });
      const std::uint32_t lanes = lane_bits(!(added == 0.0F));
      if (lanes != 0) r.apply_axis_impulse(w.robots.axes[axis], added);
      pushed |= lanes;
    }
    std::uint32_t saturated = 0;
    std::uint32_t unsolved = 0;
    for (std::int32_t axis = axes.first; axis < axes.end(); ++axis) {
      const F rate = r.axis_velocity(w.robots.axes[axis]);
      if (pushed != 0) unsolved |= pushed & unsolved_lanes<Kind>(r, axis, rate);
      saturated |= check_implicit_drive(r, axis, rate);
    }
    for (std::uint32_t left = saturated | unsolved; left != 0; left &= left - 1) {
      const int lane = lowest_bit(left);
      const std::int32_t env = r.env + lane;
      if (!is_env_running(r.w, env)) continue;
      if ((saturated >> lane & 1U) != 0) {
        w.saturations[env].found = 1;
      } else {
        w.unsolved_robots[env * w.robots.trees.size + tree] = 1;
      }
      atomic_set(w.robot_counters[RobotCounter::saturated], 1);
    }
  }
};

}  // namespace kiln::articulation
