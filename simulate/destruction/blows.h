// Which contacts take part in a blow.
#pragma once

#include "simulate/destruction/live.h"
#include "simulate/rigid/row_result.h"

namespace kiln {

/// A contact that closes faster than this is an impact [m/s].
inline constexpr float impact_speed = 0.25F;

/// The rates of the gap and the two tilts when the step began.
KILN_INLINE Vec3f first_opening(const Arrays& w, const Link& link, const RowResult& result) {
  const auto velocity = [&](BodyEnd end) {
    const Motion<float>& motion = w.bodies[slot_of(end)].motion;
    return Twist<float>{motion.velocity, motion.angular_velocity, {}};
  };
  return result.frame.opening(velocity(link.body_a), velocity(link.body_b));
}

KILN_INLINE bool is_closing_fast(const Arrays& w, const Link& link, const RowResult& result) {
  return -dot(first_opening(w, link, result), result.push) > impact_speed * result.push.x;
}

/// Whether an impulse is enough to pass a blow on between two bodies.
KILN_INLINE bool is_hard_push(const Arrays& w, const Link& link, float impulse) {
  constexpr float blow_speed = 1;  // What it does to the lighter one [m/s].
  const auto moves = [&](BodyEnd end) {
    return is_writable(end) && impulse > blow_speed * w.bodies[end].mass;
  };
  return moves(link.body_a) || moves(link.body_b);
}

/// What a body had when this round of spread_among_bodies began. Sleep is done with its array by
/// then.
KILN_INLINE std::int32_t former_value(const Arrays& w, BodyEnd end) {
  return w.islands[slot_of(end)];
}

/// Values only fall, so they end the same in any order.
KILN_INLINE void lower_value(const Arrays& w, std::int32_t& value, std::int32_t to) {
  if (atomic_min(value, to) > to) atomic_set(w.counters[Counter::still_sparing], 1);
}

template <auto ValueOf>
KILN_HOST_DEVICE void begin_spreading(const Arrays& w, std::int32_t slot) {
  w.islands[slot] = ValueOf(w, slot);
  atomic_set(w.counters[Counter::still_sparing], 0);
}

/// Repeats `stages` while Counter::still_sparing is set. They read former_value() and call
/// lower_value(), so that the number of rounds does not depend on the order of their items either.
template <auto ValueOf, class Stages>
void spread_among_bodies(Executor& run, Stages stages) {
  run.repeat_while(Counter::still_sparing, [&] {
    for_each_live_body<begin_spreading<ValueOf>>(run, Cost::tiny);
    stages();
  });
}

/// Takes back what islands could not bear. One that broke has lowered its Arrays::kept_impulse.
void hold_blows(Executor& run);

}  // namespace kiln
