// Free motion of rigid bodies through the sub-steps, one body to a lane.
#pragma once

#include "simulate/arrays.h"

namespace kiln {

template <class F, template <class> class Record>
KILN_INLINE Record<F> load_run(Span<Record<float>> records, std::int32_t first) {
  return gather<F, Record>([&](int lane) -> auto& { return records[first + lane]; });
}

template <int Fields = 0, class F, template <class> class Record>
KILN_INLINE void store_run(Span<Record<float>> records, std::int32_t first, const Record<F>& wide) {
  scatter<Fields>(wide, [&](int lane) { return &records[first + lane]; });
}

template <class F>
KILN_INLINE bool any_awake(const Arrays& w, std::int32_t first) {
  std::uint8_t awake = 0;
  for (int lane = 0; lane < lane_count<F>; ++lane) awake |= w.awake[first + lane];
  return awake != 0;
}

/// The first half of a SolverBody, which is all that free motion changes.
template <class T>
struct SolverVelocity {
  Vec3<T> linear, angular;
  T untouched[2];
};

template <class F>
KILN_INLINE SolverVelocity<F> load_velocities(const Arrays& w, std::int32_t first) {
  return gather<F, SolverVelocity>([&](int lane) -> auto& {
    return reinterpret_cast<const SolverVelocity<float>&>(w.solver_bodies[first + lane]);
  });
}

/// Fills the records that the solver works on.
struct BeginBodies {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const std::int32_t first = live_slot(w, item);
    const auto gravity = assemble<F, Quat>([&](int lane) {
      const std::int32_t slot = first + lane;
      w.free_travel[slot].reset();
      w.kept_impulse[slot].reset();
      w.awake[slot] = 0;
      if (w.bodies[slot].type == BodyType::absent) return Quatf{};
      const Env& env = w.envs[w.sizes.env_of(slot, w.sizes.bodies)];
      w.awake[slot] = env.running != 0 && is_moving(w.bodies[slot]) ? 1 : 0;
      return Quatf{env.gravity.x, env.gravity.y, env.gravity.z, 0};
    });
    const auto motion =
        gather<F, Motion>([&](int lane) -> auto& { return w.bodies[first + lane].motion; });
    const auto response =
        gather<F, Response>([&](int lane) -> auto& { return w.bodies[first + lane].response; });
    const Symmetric3<F> inverse_inertia = world_inverse_inertia(response, motion.orientation);
    const Vec3<F> acceleration = scaled(response.gravity_share, gravity.vector()) +
                                 scaled(response.inverse_mass, motion.force);
    const F h = w.settings.h;
    const F zero = 0.0F;
    store_run(w.solver_bodies, first,
              SolverBody<F>{motion.velocity, motion.angular_velocity, response.inverse_mass,
                            inverse_inertia, response.dynamic});
    store_run(w.kicks, first,
              Twist<F>{acceleration * h, inverse_inertia * motion.torque * h, {zero, zero}});
    store_run(w.unconstrained, first,
              Twist<F>{motion.velocity, motion.angular_velocity, {zero, zero}});
    store_run(w.orientations, first, motion.orientation);
    for (std::int32_t slot = first; slot < first + lane_count<F>; ++slot) {
      w.travels[slot] = {};
      w.flights[slot] = w.bodies[slot].flight;
    }
  }
};

/// What Euler's equations, I w' = -w x I w, add to the spin in time h. Body frame.
///
/// One Newton step of the implicit midpoint rule, which keeps energy and momentum to second order.
/// Should a huge spin make it gain energy, the result is scaled back.
template <class F>
KILN_INLINE Vec3<F> precession(const Vec3<F>& spin, const Symmetric3<F>& inertia, F h) {
  const Vec3<F> momentum = inertia * spin;
  const Mat3<F> matrix = to_matrix(inertia);
  const Vec3<F> half_spin = spin * (0.5F * h);
  const Vec3<F> m = momentum * (0.5F * h);
  // The columns of I + h/2 (skew(w) I - skew(I w)).
  const Vec3<F> x = matrix.x + cross(half_spin, matrix.x) + Vec3<F>{0.0F, -m.z, m.y};
  const Vec3<F> y = matrix.y + cross(half_spin, matrix.y) + Vec3<F>{m.z, 0.0F, -m.x};
  const Vec3<F> z = matrix.z + cross(half_spin, matrix.z) + Vec3<F>{-m.y, m.x, 0.0F};
  const Mat3<F> adjugate{cross(y, z), cross(z, x), cross(x, y)};
  const F step = h * reciprocal_above(dot(x, adjugate.x), 1e-20F);
  const Vec3<F> change = adjugate * cross(momentum, spin) * step;
  const Vec3<F> next = spin + change;

  const F energy = dot(spin, momentum);
  const F next_energy = dot(next, inertia * next);
  const auto gained = next_energy > energy * 1.00001F;
  if (!any(gained)) return change;
  return select(gained, next * sqrt(energy * reciprocal_above(next_energy, 0.0F)) - spin, change);
}

/// Adds forces, damping and gyroscopic torque, and then the warm start.
///
/// Warm starting applies the last sub-step's impulses again. Their sum on a body is the change
/// that constraints made to its velocity, so it needs no pass over the constraints.
struct IntegrateVelocities {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const std::int32_t first = live_slot(w, item);
    if (!any_awake<F>(w, first)) return;
    SolverVelocity<F> velocity = load_velocities<F>(w, first);
    const Twist<F> before = load_run<F>(w.unconstrained, first);
    const Twist<F> kick = load_run<F>(w.kicks, first);
    const Flight<F> flight = load_run<F>(w.flights, first);

    Twist<F> free = before;
    free.linear = (velocity.linear + kick.linear) * flight.linear_decay;
    free.angular = (velocity.angular + kick.angular) * flight.angular_decay;
    const auto gyroscopic = flight.inertia_shape.xx > 0.0F;
    if (any(gyroscopic)) {
      const Mat3<F> rotation = to_matrix(load_run<F>(w.orientations, first));
      const Vec3<F> spin = transposed_times(rotation, free.angular);
      const Vec3<F> change = precession(spin, flight.inertia_shape, F(w.settings.h));
      free.angular = select(gyroscopic, free.angular + rotation * change, free.angular);
    }
    velocity.linear = free.linear + (velocity.linear - before.linear);
    velocity.angular = free.angular + (velocity.angular - before.angular);
    store_run(w.unconstrained, first, free);
    scatter(velocity, [&](int lane) {
      return reinterpret_cast<SolverVelocity<float>*>(&w.solver_bodies[first + lane]);
    });
  }
};

struct IntegratePositions {
  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t item) const {
    const std::int32_t first = live_slot(w, item);
    if (!any_awake<F>(w, first)) return;
    const SolverVelocity<F> velocity = load_velocities<F>(w, first);
    const F h = w.settings.h;
    const Vec3<F> turn = velocity.angular * h;
    Twist<F> travel = load_run<F>(w.travels, first);
    travel.linear += velocity.linear * h;
    travel.angular += turn;
    store_run(w.travels, first, travel);

    // (tan(angle / 2) axis, 1) is the exact rotation. The series is good to the fifth power.
    const F squared = min(length_squared(turn), F(100.0F));
    const Vec3<F> v = turn * (0.5F + squared * (1.0F / 24 + squared * (1.0F / 240)));
    const Quat<F> orientation = load_run<F>(w.orientations, first);
    store_run(w.orientations, first, normalized(Quat<F>{v.x, v.y, v.z, 1.0F} * orientation));
  }
};

}  // namespace kiln
