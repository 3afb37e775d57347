// How a deformable's nodes become a SoftImpact, and take its refund.
#pragma once

#include "simulate/engine/soft_impact.h"

namespace kiln {

/// For the impulses' sizes times 1, their time, and its square. A half sine with that spread in
/// time has the peak force impulse / (2.93 spread).
KILN_INLINE double half_sine_duration(const double (&moments)[3]) {
  const double mean = moments[1] / moments[0];
  return 2.93 * sqrt(max(moments[2] / moments[0] - mean * mean, 0.0));
}

/// Sums a deformable's free nodes along its impulse, as the step began.
class StrikerShape {
 public:
  KILN_INLINE explicit StrikerShape(const Vec3d& impulse) : direction_(normalized(impulse)) {}

  KILN_INLINE void add(double mass, const Vec3d& position, const Vec3d& velocity) {
    mass_ += mass;
    momentum_ += mass * dot(velocity, direction_);
    rear_ = min(rear_, dot(position, direction_));
    front_ = max(front_, dot(position, direction_));
  }

  /// Returns false, and sets nothing, unless the contact is an impact.
  KILN_INLINE bool describe(double rest_offset, SoftImpact& impact) const {
    constexpr double least_speed = 1;  // Both its own, and the change in that [m/s].
    if (!(mass_ > 0 && min(length(impact.impulse), momentum_) > least_speed * mass_)) return false;
    impact.mass = mass_;
    impact.speed = momentum_ / mass_;
    impact.length = front_ - rear_ + 2 * rest_offset;
    impact.room = 1e30;
    return true;
  }

 private:
  Vec3d direction_;
  double mass_ = 0, momentum_ = 0, rear_ = 1e300, front_ = -1e300;
};

/// Where a fractured body gave way, a node's step is a mean of the solved one and of free flight,
/// which adds no energy. That flight ends where the chunks now are, since nodes that lay among them
/// would be thrown out.
struct Refund {
  /// `arrival` is the time of its first contact, within the step [s].
  KILN_INLINE Refund(const SoftImpact& impact, double arrival, const Vec3d& gravity, double dt)
      : share(clamp(dot(impact.refund, impact.impulse) / length_squared(impact.impulse), 0.0, 1.0)),
        gained(gravity * dt),
        rest((impact.refund - impact.impulse * share) / impact.mass) {
    const bool all_gave_way =
        dot(impact.covered, impact.impulse) > 0.9 * length_squared(impact.impulse);
    flight = min(arrival + (all_gave_way ? impact.room / impact.speed : 0), dt);
  }

  /// `first` is the node's velocity as the step began.
  KILN_INLINE void apply(const Vec3d& first, Vec3d& displacement, Vec3d& velocity) const {
    displacement += ((first + gained * 0.5) * flight - displacement) * share;
    velocity += (first + gained - velocity) * share + rest;
  }

  double share;
  Vec3d gained, rest;  ///< Velocities [m/s].
  double flight;       ///< [s]
};

}  // namespace kiln
