// The tyre, and the brake on its wheel.
//
// With s the slip over that of the peak, the force is mu load s (2 - s) up to s = 1, and then falls
// linearly to sliding friction at s = 3. Slip is a velocity over the rolling speed, so the curve is
// a damper that stiffens as the wheel slows. It is solved implicitly: at rest it is a rigid row
// within Coulomb's cone, and needs no special case to hold on a slope.
#pragma once

#include "simulate/vehicle/vehicle.h"

namespace kiln {

/// Slip that is recorded, or that lowers friction, is taken over at least this speed [m/s].
inline constexpr float least_rolling_speed = 0.5F;

/// The length of a slip velocity, in units of the peak's at a rolling speed of 1 m/s.
KILN_INLINE float scaled_slip(const WheelParams& wheel, float along, float across) {
  const float x = along / wheel.peak_slip;
  const float y = across / wheel.peak_slip_tangent;
  return sqrt(x * x + y * y);
}

/// How far friction has gone from static to dynamic.
KILN_INLINE float sliding_share(float slip, float speed) {
  return clamp(0.5F * (slip / max(abs(speed), least_rolling_speed) - 1), 0.0F, 1.0F);
}

struct Grip {
  double along, across;
};

/// The impulse -slip / (compliance + t), with the least t >= 0 that keeps it within `limit`. What
/// slip remains then opposes it. Newton's method on 1 / |impulse|, which is nearly linear in t.
KILN_INLINE Grip grip_within(const Grip& slip, const Grip& compliance, double limit) {
  constexpr int newton_steps = 3;
  Grip soft = compliance;
  for (int step = 0;; ++step) {
    const Grip grip{-slip.along / soft.along, -slip.across / soft.across};
    const double x = grip.along * grip.along;
    const double y = grip.across * grip.across;
    if (x + y <= limit * limit) return grip;
    const double excess = sqrt(x + y) / limit;
    if (step == newton_steps) return {grip.along / excess, grip.across / excess};
    const double t = (excess - 1) * (x + y) / (x / soft.along + y / soft.across);
    soft = {soft.along + t, soft.across + t};
  }
}

/// Solves the tyre and the brake as one block, since a wheel is far lighter than its load. Sets
/// their impulses and the spin. `along` and `across` are the hub's velocity over the ground.
KILN_INLINE void solve_tyre(const Wheel& wheel, float along, float across) {
  const WheelParams& params = wheel.params;
  WheelRows& rows = wheel.rows;
  WheelImpulses& impulses = wheel.state.impulses;
  const double radius = params.radius;
  const double inertia = params.inertia;
  const double load = impulses.spring + impulses.stop;
  const double limit = rows.friction * load;
  const double most_brake = rows.brake_impulse + rows.rolling_friction * load;

  // As they would be without this wheel's impulses.
  const double spin = rows.spin - (impulses.brake - radius * impulses.along) / inertia;
  Grip slip{along - double{rows.compliance.x} * impulses.along,
            across - double{rows.compliance.y} * impulses.across};

  Grip grip{};
  double locking = -inertia * spin;
  double brake = clamp(locking, -most_brake, most_brake);
  if (limit > 1e-30) {
    const double speed = abs(rows.speed);
    const double used = scaled_slip(params, along - rows.spin * params.radius, across);
    const double secant = used < speed ? 2 - used / speed : 1;
    const double give = speed / (secant * rows.peak_friction * load) + 1e-20;
    Grip compliance{rows.compliance.x + give * params.peak_slip,
                    rows.compliance.y + give * params.peak_slip_tangent};
    grip = grip_within(slip, compliance, limit);
    locking = radius * grip.along - inertia * spin;
    brake = clamp(locking, -most_brake, most_brake);
    if (brake != locking) {
      slip.along -= radius * (spin + brake / inertia);
      compliance.along += radius * radius / inertia;
      grip = grip_within(slip, compliance, limit);
    }
  }
  impulses.along = static_cast<float>(grip.along);
  impulses.across = static_cast<float>(grip.across);
  impulses.brake = static_cast<float>(brake);
  rows.spin =
      brake == locking ? 0 : static_cast<float>(spin + (brake - radius * grip.along) / inertia);
}

}  // namespace kiln
