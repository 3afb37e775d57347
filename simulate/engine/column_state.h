#pragma once

#include "simulate/engine/bodies.h"

namespace kiln {

/// The velocity of the column's own centre of mass, which in an assembly is not its owner's [m/s].
KILN_INLINE Vec3f column_velocity(const Bodies& w, std::int32_t env, std::int32_t column) {
  const Body& body = w.bodies[owner_slot(w, env, column)];
  const Motion<float>& motion = body.motion;
  if (w.sizes.assemblies == 0) return motion.velocity;
  const Vec3f arm = w.body_params[env * w.sizes.bodies + column].center_of_mass - body.local_center;
  return motion.velocity + cross(motion.angular_velocity, rotate(motion.orientation, arm));
}

KILN_INLINE ColumnState column_state(const Bodies& w, std::int32_t env, std::int32_t column) {
  const Body& body = w.bodies[owner_slot(w, env, column)];
  return {{body_origin(body), to_double(body.motion.orientation)},
          to_double(column_velocity(w, env, column)),
          to_double(body.motion.angular_velocity)};
}

}  // namespace kiln
