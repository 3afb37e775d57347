// The separation of a point or a triangle from its contact planes.
#pragma once

#include "simulate/systems/deformable/stages/mass_splitting.h"

namespace kiln::deformable {

/// The point or triangle that a contact cache belongs to. Points come first.
KILN_INLINE Primitive cached_primitive(const EnvNodes& e, std::int32_t cache) {
  if (cache < e.n.points) return {{cache, -1, -1}, e.w.deformables.owner_of(cache)};
  return e.w.deformables.primitives[e.n.triangles.primitives.first + cache - e.n.points];
}

/// Triangles only keep out rigid corners and small bodies. Their offset is smaller, so that on a
/// smooth surface only points touch.
KILN_INLINE float primitive_rest_offset(const EnvNodes& e, const Primitive& corners) {
  return e.params(corners.owner).rest_offset * (corners.points[1] < 0 ? 1.0F : 0.7F);
}

KILN_INLINE auto plane_stencil(const EnvNodes& e, const Primitive& corners,
                               const ContactPlane& plane) {
  return stencil(e, [&](auto visit) {
    for (int k = 0; k < 3 && corners.points[k] >= 0; ++k) {
      if (plane.weights[k] != 0) e.for_nodes_of(corners.points[k], plane.weights[k], visit);
    }
  });
}

KILN_INLINE Vec3f displacement_at(const Twist<float>& twist, const Vec3f& arm) {
  return twist.linear + cross(twist.angular, arm);
}

/// A displacement relative to the plane's body, at the end of this sub-step [m].
KILN_INLINE Vec3f relative_displacement(const Arrays& w, const ContactPlane& plane,
                                        const Vec3f& displacement) {
  const Obstacle& body = w.obstacles[plane.slot];
  return displacement - displacement_at(body.delta_pose, plane.arm) -
         displacement_at(body.step, plane.arm);
}

KILN_INLINE float plane_separation(const Arrays& w, const ContactPlane& plane,
                                   const Vec3f& displacement) {
  return plane.offset + dot(plane.normal, relative_displacement(w, plane, displacement));
}

}  // namespace kiln::deformable
