// The tyre, and the brake on its wheel.
//
//   force = mu load s (2 - s),   s = |(slip ratio / its peak, tan(slip angle) / its peak)| <= 1
//
// mu is the static friction, and load the normal force [N]. Past s = 1 the force falls linearly to
// sliding friction at s = 3. Slip is a velocity over the rolling speed, so the curve is a damper
// that stiffens as the wheel slows. It is solved implicitly: at rest it is a rigid row within
// Coulomb's cone, and needs no special case to hold on a slope.
#pragma once

#include "simulate/systems/vehicle/vehicle.h"

namespace kiln::vehicle {

/// Slip that is recorded, or that lowers friction, is taken over at least this speed [m/s].
inline constexpr float least_rolling_speed = 0.5F;

/// The length of a slip velocity, in units of the peak's at a rolling speed of 1 m/s.
KILN_INLINE float scaled_slip(const WheelParams& wheel, float longitudinal, float lateral) {
  const float x = longitudinal / wheel.peak_slip;
  const float y = lateral / wheel.peak_slip_tangent;
  return sqrt(x * x + y * y);
}

/// How far friction has gone from static to dynamic.
KILN_INLINE float sliding_share(float slip, float speed) {
  return clamp(0.5F * (slip / max(abs(speed), least_rolling_speed) - 1), 0.0F, 1.0F);
}

/// A slip velocity, impulse or compliance in the contact plane.
struct TyreVector {
  double longitudinal, lateral;
};

/// The impulse -slip / (compliance + t), with the least t >= 0 that keeps it within `limit`. What
/// slip remains then opposes it. Newton's method on 1 / |impulse|, which is nearly linear in t.
KILN_INLINE TyreVector solve_in_friction_circle(const TyreVector& slip,
                                                const TyreVector& compliance, double limit) {
  constexpr int newton_steps = 3;
  TyreVector soft = compliance;
  for (int step = 0;; ++step) {
    const TyreVector friction{-slip.longitudinal / soft.longitudinal, -slip.lateral / soft.lateral};
    const double x = friction.longitudinal * friction.longitudinal;
    const double y = friction.lateral * friction.lateral;
    if (x + y <= limit * limit) return friction;
    const double excess = sqrt(x + y) / limit;
    if (step == newton_steps) return {friction.longitudinal / excess, friction.lateral / excess};
    const double t = (excess - 1) * (x + y) / (x / soft.longitudinal + y / soft.lateral);
    soft = {soft.longitudinal + t, soft.lateral + t};
  }
}

/// Solves the tyre and the brake as one block, since a wheel is far lighter than its load. Sets
/// their impulses and the spin. `longitudinal` and `lateral` are the hub's velocity over the
/// ground.
KILN_INLINE void solve_tyre(const Wheel& wheel, float longitudinal, float lateral) {
  const WheelParams& params = wheel.params;
  WheelRows& rows = wheel.rows;
  WheelImpulses& impulses = wheel.state.impulses;
  const double radius = params.radius;
  const double inertia = params.inertia;
  const double load = impulses.spring + impulses.bump_stop;
  const double limit = rows.friction * load;
  const double most_brake = rows.brake_impulse + rows.rolling_friction * load;

  // The spin and the slip as they would be without this wheel's impulses.
  const double spin = rows.spin - (impulses.brake - radius * impulses.longitudinal) / inertia;
  TyreVector slip{longitudinal - double{rows.compliance.x} * impulses.longitudinal,
                  lateral - double{rows.compliance.y} * impulses.lateral};

  TyreVector friction{};
  double locking = -inertia * spin;
  double brake = clamp(locking, -most_brake, most_brake);
  if (limit > 1e-30) {
    const double speed = abs(rows.speed);
    const double used = scaled_slip(params, longitudinal - rows.spin * params.radius, lateral);
    const double secant = used < speed ? 2 - used / speed : 1;
    const double slip_compliance = speed / (secant * rows.peak_friction * load) + 1e-20;
    TyreVector compliance{rows.compliance.x + slip_compliance * params.peak_slip,
                          rows.compliance.y + slip_compliance * params.peak_slip_tangent};
    friction = solve_in_friction_circle(slip, compliance, limit);
    locking = radius * friction.longitudinal - inertia * spin;
    brake = clamp(locking, -most_brake, most_brake);
    if (brake != locking) {
      slip.longitudinal -= radius * (spin + brake / inertia);
      compliance.longitudinal += radius * radius / inertia;
      friction = solve_in_friction_circle(slip, compliance, limit);
    }
  }
  impulses.longitudinal = static_cast<float>(friction.longitudinal);
  impulses.lateral = static_cast<float>(friction.lateral);
  impulses.brake = static_cast<float>(brake);
  rows.spin = brake == locking
                  ? 0
                  : static_cast<float>(spin + (brake - radius * friction.longitudinal) / inertia);
}

}  // namespace kiln::vehicle
