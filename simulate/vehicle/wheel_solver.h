// One pass of the rigid solver over a vehicle's wheels, so that they act together with contacts and
// joints. A wheel has no mass of its own: the ground pushes the chassis at the contact.
#pragma once

#include "simulate/collide/routine.h"
#include "simulate/rigid/body_pair.h"
#include "simulate/vehicle/driveline.h"
#include "simulate/vehicle/tyre.h"

namespace kiln {

struct WheelPass {
  Pass kind;
  bool ends_substep;
};

KILN_INLINE Jacobian<float> wheel_row(const WheelRows& rows, const Vec3f& direction) {
  return {direction, cross(rows.arm_a, direction), cross(rows.arm_b, direction)};
}

KILN_INLINE Vec3f wheel_across(const WheelRows& rows) { return cross(rows.normal, rows.along); }

/// On the chassis.
KILN_INLINE Vec3f wheel_impulse(const WheelRows& rows, const WheelImpulses& impulses) {
  return rows.normal * (impulses.spring + impulses.stop) + rows.along * impulses.along +
         wheel_across(rows) * impulses.across;
}

/// After the sub-steps so far.
KILN_INLINE float present_compression(const Arrays& w, const WheelRows& rows) {
  const Twist<float>& a = w.travels[slot_of(rows.body_a)];
  const Twist<float>& b = w.travels[slot_of(rows.body_b)];
  const Vec3f parting =
      (b.linear + cross(b.angular, rows.arm_b)) - (a.linear + cross(a.angular, rows.arm_a));
  return rows.first_compression - dot(rows.normal, parting) / rows.cosine;
}

/// An implicit spring and damper, and a rigid stop at the end of the travel.
///
///   impulse = h (k (x + h x') + c x') / cos,   x' = -(parting speed) / cos
KILN_INLINE void solve_suspension(const StepSettings& settings, const Wheel& wheel, Pass kind,
                                  BodyPair<float>& bodies) {
  const WheelParams& params = wheel.params;
  const WheelRows& rows = wheel.rows;
  WheelImpulses& impulses = wheel.state.impulses;
  const float h = settings.h;
  const float compliance = rows.compliance.z;
  const float before = impulses.spring + impulses.stop;
  float parting = bodies.rate(wheel_row(rows, rows.normal)) - compliance * impulses.spring;

  const float damping = rows.compression > 0 ? params.damping : 0;
  const float gain = h * (damping + h * params.stiffness) / (rows.cosine * rows.cosine);
  const float spring = h * params.stiffness * rows.compression / rows.cosine;
  impulses.spring = max((spring - gain * parting) / (1 + gain * compliance), 0.0F);
  parting += compliance * impulses.spring;

  const float gap = (params.travel - rows.compression) * rows.cosine;
  const float push_out = kind == Pass::solve ? settings.fixed_contact.rate : 0;
  const float target = gap > 0 ? -gap / h : min(-gap * push_out, max_push_out_speed);
  impulses.stop =
      max(impulses.stop + (target - parting) * reciprocal_above(compliance, 1e-30F), 0.0F);
  bodies.apply(wheel_row(rows, rows.normal * (impulses.spring + impulses.stop - before)));
}

KILN_INLINE void solve_wheel(const Arrays& w, const Wheel& wheel, Pass kind) {
  WheelRows& rows = wheel.rows;
  const auto ends = [&](int /*lane*/) -> const WheelRows& { return rows; };
  auto bodies = BodyPair<float>::load(w, ends);
  const Vec3f across = wheel_across(rows);
  const WheelImpulses& impulses = wheel.state.impulses;
  if (kind == Pass::warm_start) {
    const Vec3f directions[] = {rows.along, across, rows.normal};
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
    solve_tyre(wheel, bodies.rate(wheel_row(rows, rows.along)) - dot(rows.belt, rows.along),
               bodies.rate(wheel_row(rows, across)) - dot(rows.belt, across));
    bodies.apply(wheel_row(rows, rows.along * (impulses.along - before.along) +
                                     across * (impulses.across - before.across)));
  }
  bodies.store(w, ends);
}

/// The bodies carry their warm start from one sub-step to the next by themselves; the spins do not.
KILN_ROUTINE void solve_vehicle(const Vehicle& v, WheelPass pass) {
  if (pass.kind != Pass::warm_start) solve_driveline(v);
  v.for_wheels([&](const Wheel& wheel) { solve_wheel(v.w, wheel, pass.kind); });
  if (pass.ends_substep) {
    v.for_wheels([&](const Wheel& wheel) {
      wheel.state.spin = wheel.rows.spin;
      wheel.state.angle += wheel.rows.spin * v.w.settings.h;
      wheel.rows.total_impulse += wheel_impulse(wheel.rows, wheel.state.impulses);
    });
  }
  if (pass.ends_substep || pass.kind == Pass::warm_start) warm_start_spins(v);
}

}  // namespace kiln
