// Where a feeler is against its walls.
#pragma once

#include "simulate/deformable/contact_push.h"

namespace kiln {

/// Feelers are points, and then triangles.
KILN_INLINE Primitive feeler_corners(const EnvNodes& e, std::int32_t feeler) {
  if (feeler < e.n.points) return {{feeler, -1, -1}, e.w.deformables.owner_of(feeler)};
  return e.w.deformables.primitives[e.n.triangles.primitives.first + feeler - e.n.points];
}

/// Triangles only keep corners and small bodies out, so on a smooth surface they stay clear.
KILN_INLINE float feeler_offset(const EnvNodes& e, const Primitive& corners) {
  return e.params(corners.owner).rest_offset * (corners.points[1] < 0 ? 1.0F : 0.7F);
}

KILN_INLINE auto wall_stencil(const EnvNodes& e, const Primitive& corners, const Wall& wall) {
  return stencil(e, [&](auto visit) {
    for (int k = 0; k < 3 && corners.points[k] >= 0; ++k) {
      if (wall.weights[k] != 0) e.for_nodes_of(corners.points[k], wall.weights[k], visit);
    }
  });
}

KILN_INLINE Vec3f moved_by(const Twist<float>& twist, const Vec3f& arm) {
  return twist.linear + cross(twist.angular, arm);
}

/// Against the wall, at the end of this sub-step.
KILN_INLINE Vec3f relative_travel(const Arrays& w, const Wall& wall, const Vec3f& travel) {
  const Obstacle& body = w.obstacles[wall.slot];
  return travel - moved_by(body.travel, wall.arm) - moved_by(body.step, wall.arm);
}

KILN_INLINE float wall_separation(const Arrays& w, const Wall& wall, const Vec3f& travel) {
  return wall.offset + dot(wall.normal, relative_travel(w, wall, travel));
}

}  // namespace kiln
