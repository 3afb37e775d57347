#pragma once

#include "simulate/engine/active_set.h"
#include "simulate/engine/record_lanes.h"

namespace kiln {

/// Fills Motions from the bodies' state at the start of a step, one body to a lane.
struct BeginBodies {
  template <class F>
  KILN_INLINE void run(const Motions& w, std::int32_t item) const {
    const std::int32_t first = active_slot(w, item);
    const auto gravity = assemble<F, Quat>([&](int lane) {
      const std::int32_t slot = first + lane;
      w.time_of_impact[slot].reset();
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
    const Vec3<F> acceleration = scaled(response.gravity_factor, gravity.vector()) +
                                 scaled(response.inverse_mass, motion.force);
    const F h = w.settings.h;
    const F zero = 0.0F;
    store_run(w.solver_bodies, first,
              SolverBody<F>{motion.velocity, motion.angular_velocity, response.inverse_mass,
                            inverse_inertia, response.dynamic});
    store_run(w.external_delta_v, first,
              Twist<F>{acceleration * h, inverse_inertia * motion.torque * h, {zero, zero}});
    store_run(w.free_velocities, first,
              Twist<F>{motion.velocity, motion.angular_velocity, {zero, zero}});
    store_run(w.orientations, first, motion.orientation);
    for (std::int32_t slot = first; slot < first + lane_count<F>; ++slot) {
      w.delta_poses[slot] = {};
      w.free_motions[slot] = w.bodies[slot].free_motion;
      if (w.awake[slot] != 0) continue;
      // A wide kernel must not move it along with the awake bodies in its register.
      w.solver_bodies[slot].linear = w.solver_bodies[slot].angular = {};
      w.external_delta_v[slot] = w.free_velocities[slot] = {};
    }
  }
};

}  // namespace kiln
