#pragma once

#include "simulate/engine/colliders.h"

namespace kiln {

/// Grows the radius and thickness of a column's owner to hold the column's colliders.
KILN_HOST_DEVICE inline void enclose_colliders(const Colliders& w, std::int32_t env,
                                               std::int32_t column) {
  Body& body = w.bodies[owner_slot(w, env, column)];
  const Range own = w.body_params[env * w.sizes.bodies + column].colliders;
  for (std::int32_t i = own.first; i < own.end(); ++i) {
    const Collider& collider = w.colliders[env * w.sizes.colliders + i];
    body.radius = max(body.radius,
                      length(collider.pose.position - body.local_center) + collider.outer_radius);
    body.thickness = max(body.thickness, collider.inner_radius);
  }
}

}  // namespace kiln
