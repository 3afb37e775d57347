// How the impulse of a joint's 1-D row follows its error and its rate.
#pragma once

#include "simulate/rigid/body_pair.h"

namespace kiln {

/// next impulse = clamp(impulse + push - mass rate - leak impulse, least, most).
template <class F>
struct RowLaw {
  F push, mass, leak, least, most;
};

/// In the solve pass a rigid row is a stiff spring; in the others it only stops motion.
template <Pass Kind>
KILN_INLINE Softness rigid_softness(const StepSettings& settings) {
  return Kind == Pass::solve ? settings.joint : Softness{0, 1, 0};
}

/// force = stiffness error + damping (target_rate - rate). The error is taken at the end of
/// the sub-step for a stiff spring, which is stable, and at its start for one that the
/// sub-step resolves, which adds no damping.
/// A spring is not relaxed: that would apply it twice.
template <Pass Kind, class F>
KILN_INLINE RowLaw<F> spring_law(const StepSettings& settings, F stiffness, F damping, F error,
                                 F target_rate, F compliance, F most) {
  if constexpr (Kind != Pass::solve) {
    return {0.0F, 0.0F, 0.0F, -unlimited, unlimited};
  } else {
    const F h = settings.h;
    const F unresolved = 4.0F * h * h * stiffness * compliance;
    const F drag = h * (damping + h * stiffness * (unresolved / (1.0F + unresolved)));
    const F leak = 1.0F / (1.0F + drag * compliance);
    return {h * (stiffness * error + damping * target_rate) * leak, drag * leak, leak, -most, most};
  }
}

/// A hard stop `gap` away. `side` is 1 for the low limit and -1 for the high one.
template <Pass Kind, class F>
KILN_INLINE RowLaw<F> stop_law(const StepSettings& settings, F gap, float side, F mass, F most) {
  const Softness soft = rigid_softness<Kind>(settings);
  const auto apart = gap > 0.0F;
  const F allowed = select(apart, min(gap, F(1e6F)) / settings.h, gap * soft.rate);
  const F scaled_mass = select(apart, mass, mass * soft.mass_scale);
  return {-side * scaled_mass * allowed, scaled_mass, select(apart, F(0.0F), F(soft.leak)),
          side > 0 ? F(0.0F) : -most, side > 0 ? most : F(0.0F)};
}

}  // namespace kiln
