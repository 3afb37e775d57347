// The one way to apply a wrench to a body, so that no force can miss an assembly's loads.
#pragma once

#include "simulate/compute/fixed_point.h"
#include "simulate/engine/bodies.h"

namespace kiln {

enum class ForceMode : std::uint8_t {
  impulse,  ///< An impulse that changes the velocity at once [N s].
  force,    ///< A force that acts through this step [N].
  /// An impulse that the solver has given the body already [N s]. It only loads the assembly.
  solved,
  solved_impact,  ///< As `solved`, and it counts as an impact.
};

/// A force and a torque, or their impulses, as ForceMode says. World frame.
struct AppliedWrench {
  Vec3f arm;  ///< From the centre of mass of the column's owner to where `linear` acts [m].
  Vec3f linear, angular;
};

/// Adds an impulse to the load of a column, if that is part of an assembly.
KILN_HOST_DEVICE inline void add_part_load(const Bodies& w, std::int32_t env, std::int32_t column,
                                           const AppliedWrench& impulse, bool is_impact) {
  const std::int32_t assembly = assembly_at(w, env, column);
  if (assembly < 0) return;
  const std::int32_t slot = env * w.sizes.bodies + column;
  const Body& body = w.bodies[owner_slot(w, env, column)];
  const Quatf& q = body.motion.orientation;
  const Vec3f lever =
      unrotate(q, impulse.arm) + (body.local_center - w.body_params[slot].center_of_mass);
  const Vec3f linear = unrotate(q, impulse.linear);
  const Vec3f angular = cross(lever, linear) + unrotate(q, impulse.angular);
  const auto add = [&](std::uint64_t& sum, float value) {
    add_fixed(sum, w.assemblies[assembly].load_scale * value);
  };
  PartLoad& load = w.part_loads[slot];
  for (int axis = 0; axis < 3; ++axis) {
    add(load.impulse[axis], linear[axis]);
    add(load.impulse[3 + axis], angular[axis]);
  }
  if (is_impact) {
    add(load.impact, length(linear));
    atomic_add(load.impact, std::uint64_t{1});  // A purely angular impulse is an impact too.
  }
  atomic_set(w.active.assemblies[assembly].loaded, 1);
}

/// A body that sleeps, or is not dynamic, takes only the load: wake it first. Any number of items
/// may apply what is solved, but only one at a time may move a body.
KILN_INLINE void apply_impulse(const Bodies& w, std::int32_t env, std::int32_t column,
                               const AppliedWrench& wrench, ForceMode mode) {
  const auto dt = static_cast<float>(w.settings.dt);
  const float time = mode == ForceMode::force ? dt : 1;
  if (w.sizes.assemblies > 0) {
    add_part_load(w, env, column, {wrench.arm, wrench.linear * time, wrench.angular * time},
                  mode == ForceMode::impulse || mode == ForceMode::solved_impact);
  }
  if (mode >= ForceMode::solved) return;

  Body& body = w.bodies[owner_slot(w, env, column)];
  if (body.type != BodyType::dynamic || body.asleep != 0) return;
  Motion<float>& motion = body.motion;
  const Vec3f moment = cross(wrench.arm, wrench.linear) + wrench.angular;
  if (mode == ForceMode::force) {
    motion.force += wrench.linear;
    motion.torque += moment;
  } else if (w.body_params[env * w.sizes.bodies + column].articulated) {
    // A link's velocity follows from its joints', so its articulation spreads the impulse.
    motion.force += wrench.linear / dt;
    motion.torque += moment / dt;
  } else {
    motion.velocity += scaled(body.response.inverse_mass, wrench.linear);
    motion.angular_velocity += world_inverse_inertia(body.response, motion.orientation) * moment;
  }
}

}  // namespace kiln
