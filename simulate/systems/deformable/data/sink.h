// Where particles come from and go to.
#pragma once

#include "simulate/engine/bodies.h"
#include "simulate/geometry/shape.h"

namespace kiln::deformable {

/// A region that removes particles.
struct Sink {
  Posed pose;  ///< In the frame of its body.
  Shape shape;
  std::int32_t column;  ///< Or `world_body`.
  std::uint32_t mask;
};

/// The body that carries the emitter of a position-based set.
struct EmitterCarrier {
  Posed start;          ///< Its frame at step 0, in which the unborn particles are placed.
  std::int32_t column;  ///< Or `world_body`.
};

/// The frame of a column as it stands, or the world's.
KILN_INLINE Posed frame_of_column(const Bodies& w, std::int32_t env, std::int32_t column) {
  if (column == world_body) return Posed::identity();
  const Body& body = w.bodies[owner_slot(w, env, column)];
  return {body_origin(body), to_double(body.motion.orientation)};
}

/// `point` is in the frame of the shape, which has no margin unless it is a sphere or a capsule.
KILN_INLINE bool is_in_sink(const Shape& shape, const Vec3d& point) {
  const Vec3d size = to_double(shape.size);
  const double across = sqrt(point.x * point.x + point.y * point.y);
  switch (shape.type) {
    case ShapeType::plane:
      return point.z <= 0;
    case ShapeType::box:
      return max_component(abs(point) - size) <= 0;
    case ShapeType::cylinder:
      return across <= size.x && abs(point.z) <= size.z;
    case ShapeType::cone:
      return point.z >= -size.z && 2 * size.z * across <= size.x * (size.z - point.z);
    case ShapeType::ellipsoid:
      return length_squared(Vec3d{point.x / size.x, point.y / size.y, point.z / size.z}) <= 1;
    default:
      return length(Vec3d{across, max(abs(point.z) - size.z, 0.0), 0}) <= shape.margin;
  }
}

}  // namespace kiln::deformable
