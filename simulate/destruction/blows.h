// Which contacts take part in a blow.
#pragma once

#include "simulate/rigid/row_result.h"
#include "simulate/stages.h"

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

KILN_HOST_DEVICE inline void begin_spreading(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::still_sparing] = 0;
}

/// Visits every row, and again for as long as one of them sets Counter::still_sparing.
template <auto Kernel>
void spread_over_rows(Executor& run) {
  run.for_each<Kernel>(all_rows(), Cost::light);
  run.repeat_while(Counter::still_sparing, [&] {
    run.once<begin_spreading>();
    run.for_each<Kernel>(all_rows(), Cost::light);
  });
}

/// Takes back what islands could not bear. One that broke has lowered its Arrays::kept_impulse.
void hold_blows(Executor& run);

}  // namespace kiln
