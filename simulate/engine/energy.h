// Measures the energy that bodies gain where no solver controls it: see EnergyTally.
#pragma once

#include "simulate/engine/bodies.h"

namespace kiln {

KILN_INLINE double kinetic_energy(const Body& body) {
  const Vec3f spin = unrotate(body.motion.orientation, body.motion.angular_velocity);
  return 0.5 * (double{body.mass} * length_squared(to_double(body.motion.velocity)) +
                dot(to_double(spin), to_double(body.inertia * spin)));
}

/// The work of gravity and the applied forces, as the body moves by `delta` [J].
KILN_INLINE double external_work(const Env& env, const Body& body, const Twist<float>& delta) {
  const Vec3f force = body.motion.force + env.gravity * (body.mass * body.gravity_scale);
  return double{dot(force, delta.linear)} + dot(body.motion.torque, delta.angular);
}

KILN_INLINE void add_energy_gain(const Envs& w, std::int32_t env, double joules) {
  if (joules != 0) add_exactly(w.energy_tallies[env].gain, static_cast<float>(joules));
}

/// Leaves this step out of the env's measure, if the body counts in that.
KILN_INLINE void note_unknown_work(const Bodies& w, BodyEnd end) {
  if (is_writable(end) && method_of(w, end) == IslandMethod::fixed)
    atomic_set(w.energy_tallies[w.sizes.env_of(end, w.sizes.bodies)].is_unknown, std::int64_t{1});
}

/// The work that the step's impulse at `arm` has done on a body, at the mean of its first and last
/// velocities. Call it before Phase::commit.
KILN_INLINE void note_work_put_in(const Motions& w, BodyEnd end, const Vec3f& arm,
                                  const Vec3f& linear, const Vec3f& angular) {
  if (!is_writable(end) || method_of(w, end) != IslandMethod::fixed) return;
  // A link has no last velocity yet.
  if (w.body_params[end].articulated) return note_unknown_work(w, end);
  const Motion<float>& first = w.bodies[end].motion;
  const SolverBody<float>& last = w.solver_bodies[end];
  const float work = dot(linear, first.velocity + last.linear) +
                     dot(angular + cross(arm, linear), first.angular_velocity + last.angular);
  add_energy_gain(w, w.sizes.env_of(end, w.sizes.bodies), -0.5 * work);
}

}  // namespace kiln
