// One pass of the rigid solver over a vehicle's wheels, so that they act together with contacts and
// joints. A wheel has no mass of its own: the ground's impulse acts on the chassis at the contact.
//
//   spring:      p = max(h (k (x + h x') + c x') / cos, 0),   x' = -v / cos
//   bump stop:   p >= 0 holds x <= travel
//
// x is the compression [m], k the stiffness [N/m], c the damping [N s/m], h the sub-step [s], p the
// normal impulse [N s], v the normal velocity after it [m/s], and cos that of the angle between the
// normal and the suspension. tyre.h and driveline.h give the other rows.
#pragma once

#include "simulate/engine/body_pair.h"
#include "simulate/geometry/routine.h"
#include "simulate/systems/vehicle/driveline.h"
#include "simulate/systems/vehicle/tyre.h"

namespace kiln::vehicle {

struct WheelPass {
  Pass kind;
  bool ends_substep;
};

KILN_INLINE Jacobian<float> wheel_row(const WheelRows& rows, const Vec3f& direction) {
  return {direction, cross(rows.arm_a, direction), cross(rows.arm_b, direction)};
}

KILN_INLINE Vec3f lateral_direction(const WheelRows& rows) {
  return cross(rows.normal, rows.longitudinal);
}

/// The wheel's impulse on the chassis, in the world frame [N s].
KILN_INLINE Vec3f wheel_impulse(const WheelRows& rows, const WheelImpulses& impulses) {
  return rows.normal * (impulses.spring + impulses.bump_stop) +
         rows.longitudinal * impulses.longitudinal + lateral_direction(rows) * impulses.lateral;
}

/// The suspension's compression after the sub-steps so far [m].
KILN_INLINE float present_compression(const Motions& w, const WheelRows& rows) {
  const Twist<float>& a = w.delta_poses[slot_of(rows.body_a)];
  const Twist<float>& b = w.delta_poses[slot_of(rows.body_b)];
  const Vec3f displacement =
      (b.linear + cross(b.angular, rows.arm_b)) - (a.linear + cross(a.angular, rows.arm_a));
  return rows.first_compression - dot(rows.normal, displacement) / rows.cosine;
}

/// An implicit spring and damper, and a rigid bump stop at the end of the travel.
KILN_INLINE void solve_suspension(const StepSettings& settings, const Wheel& wheel, Pass kind,
                                  BodyPair<float>& bodies) {
  const WheelParams& params = wheel.params;
  const WheelRows& rows = wheel.rows;
  WheelImpulses& impulses = wheel.state.impulses;
  const float h = settings.h;
  const float compliance = rows.compliance.z;
  const float before = impulses.spring + impulses.bump_stop;
  float normal_velocity = bodies.rate(wheel_row(rows, rows.normal)) - compliance * impulses.spring;

  const float damping = rows.compression > 0 ? params.damping : 0;
  const float gain = h * (damping + h * params.stiffness) / (rows.cosine * rows.cosine);
  const float spring = h * params.stiffness * rows.compression / rows.cosine;
  impulses.spring = max((spring - gain * normal_velocity) / (1 + gain * compliance), 0.0F);
  normal_velocity += compliance * impulses.spring;

  const float gap = (params.travel - rows.compression) * rows.cosine;
  const float push_out = kind == Pass::solve ? settings.fixed_contact.rate : 0;
  const float target = gap > 0 ? -gap / h : min(-gap * push_out, max_depenetration_speed);
  impulses.bump_stop = max(
      impulses.bump_stop + (target - normal_velocity) * reciprocal_above(compliance, 1e-30F), 0.0F);
  bodies.apply(wheel_row(rows, rows.normal * (impulses.spring + impulses.bump_stop - before)));
}

KILN_INLINE void solve_wheel(const View& w, const Wheel& wheel, Pass kind) {
  WheelRows& rows = wheel.rows;
  const auto ends = [&](int /*lane*/) -> const WheelRows& { return rows; };
  auto bodies = BodyPair<float>::load(w, ends);
  const Vec3f lateral = lateral_direction(rows);
  const WheelImpulses& impulses = wheel.state.impulses;
  if (kind == Pass::warm_start) {
    rows.first_compression = rows.last_compression;
    const Vec3f directions[] = {rows.longitudinal, lateral, rows.normal};
    for (int k = 0; k < 3; ++k) {
      const Jacobian<float> row = wheel_row(rows, directions[k]);
      rows.compliance[k] = dot(row, bodies.response(row));
    }
    bodies.apply(wheel_row(rows, wheel_impulse(rows, impulses)));
  } else {
    if (rows.ground_column >= 0) {
      // The relax pass solves the same equation again, so it keeps the compression.
      if (kind == Pass::solve) rows.compression = present_compression(w, rows);
      solve_suspension(w.settings, wheel, kind, bodies);
    }
    const WheelImpulses before = impulses;
    solve_tyre(wheel,
               bodies.rate(wheel_row(rows, rows.longitudinal)) -
                   dot(rows.surface_velocity, rows.longitudinal),
               bodies.rate(wheel_row(rows, lateral)) - dot(rows.surface_velocity, lateral));
    bodies.apply(wheel_row(rows, rows.longitudinal * (impulses.longitudinal - before.longitudinal) +
                                     lateral * (impulses.lateral - before.lateral)));
  }
  bodies.store(w, ends);
}

/// The bodies carry their warm start from one sub-step to the next by themselves; the spins do not.
KILN_ROUTINE void solve_vehicle(const Vehicle& v, WheelPass pass) {
  if (pass.kind != Pass::warm_start) solve_driveline(v);
  v.for_wheels([&](const Wheel& wheel) { solve_wheel(v.w, wheel, pass.kind); });
  if (pass.ends_substep) {
    v.for_wheels([&](const Wheel& wheel) {
      wheel.rows.last_compression = present_compression(v.w, wheel.rows);
      wheel.state.spin = wheel.rows.spin;
      wheel.state.angle += wheel.rows.spin * v.w.settings.h;
      wheel.rows.total_impulse += wheel_impulse(wheel.rows, wheel.state.impulses);
    });
  }
  if (pass.ends_substep || pass.kind == Pass::warm_start) warm_start_spins(v);
}

}  // namespace kiln::vehicle
