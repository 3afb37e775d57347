// Tests for the contacts that take part in an impact, and propagation over the contact graph.
#pragma once

#include "simulate/systems/destruction/stages.h"

namespace kiln::destruction {

/// A contact that closes faster than this is an impact [m/s].
inline constexpr float impact_speed = 0.25F;

/// A contact's relative velocity at the start of the step: along the normal [m/s], and about the
/// two tangents [rad/s].
KILN_INLINE Vec3f initial_relative_velocity(const Bodies& w, const ContactEdge& edge,
                                            const ContactImpulse& result) {
  const auto velocity = [&](BodyEnd end) {
    const Motion<float>& motion = w.bodies[slot_of(end)].motion;
    return kiln::Twist<float>{motion.velocity, motion.angular_velocity, {}};
  };
  return result.frame.normal_motion(velocity(edge.body_a), velocity(edge.body_b));
}

KILN_INLINE bool is_closing_fast(const Bodies& w, const ContactEdge& edge,
                                 const ContactImpulse& result) {
  return -dot(initial_relative_velocity(w, edge, result), result.normal) >
         impact_speed * result.normal.x;
}

/// Whether a normal impulse [N s] is large enough to pass an impact on between two bodies.
KILN_INLINE bool transmits_impact(const Bodies& w, const ContactEdge& edge, float impulse) {
  constexpr float least_speed_change = 1;  // For the lighter body [m/s].
  const auto moves = [&](BodyEnd end) {
    return is_writable(end) && impulse > least_speed_change * w.bodies[end].mass;
  };
  return moves(edge.body_a) || moves(edge.body_b);
}

/// A body's value at the start of this round of propagate_minimum().
KILN_INLINE std::int32_t previous_value(const Arrays& w, BodyEnd end) {
  return w.previous_values[slot_of(end)];
}

/// Lowers a value, and asks for another round if it changed. A minimum is the same in any order.
KILN_INLINE void lower_value(const Arrays& w, std::int32_t& value, std::int32_t to) {
  if (atomic_min(value, to) > to) atomic_set(w.break_counters[BreakCounter::propagating], 1);
}

template <auto ValueOf>
KILN_HOST_DEVICE void begin_propagation_round(const View& w, std::int32_t slot) {
  w.previous_values[slot] = ValueOf(w, slot);
  atomic_set(w.break_counters[BreakCounter::propagating], 0);
}

/// Jacobi iteration of a value for each body, `ValueOf(w, slot)`: repeats `stages` while
/// BreakCounter::propagating is set. They read previous_value() and call lower_value(), so neither
/// the result nor the number of rounds depends on the order of their items.
template <auto ValueOf, class Stages>
void propagate_minimum(Executor& run, Stages stages) {
  run.repeat_while(BreakCounter::propagating, [&] {
    for_each_active_body<begin_propagation_round<ValueOf>>(run, Cost::tiny);
    stages();
  });
}

}  // namespace kiln::destruction
