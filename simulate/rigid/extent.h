#pragma once

#include "simulate/arrays.h"

namespace kiln {

/// Grows the radius and thickness of the body that carries a column to hold its colliders.
KILN_HOST_DEVICE inline void enclose_colliders(const Arrays& w, std::int32_t env,
                                               std::int32_t column) {
  Body& body = w.bodies[carrier_slot(w, env, column)];
  const Range own = w.columns[env * w.sizes.bodies + column].colliders;
  for (std::int32_t i = own.first; i < own.end(); ++i) {
    const Collider& collider = w.colliders[env * w.sizes.colliders + i];
    body.radius = max(body.radius,
                      length(collider.pose.position - body.local_center) + collider.outer_radius);
    body.thickness = max(body.thickness, collider.inner_radius);
  }
}

}  // namespace kiln
