#pragma once

#include <cstdint>

#include "core/vector.h"

namespace kiln {

enum class ShapeType : std::int32_t {
  sphere,     ///< A point, rounded by `margin`.
  capsule,    ///< The segment between z = -size.z and size.z, rounded by `margin`.
  box,        ///< `size` holds the half extents.
  hull,       ///< `geometry` names the hull, and `size` scales it. A negative scale mirrors.
  cylinder,   ///< Radius size.x, between z = -size.z and size.z.
  cone,       ///< Base of radius size.x at z = -size.z, apex at z = size.z.
  ellipsoid,  ///< `size` holds the semi-axes.
  supported,  ///< `geometry` names a plug-in's convex shape, and `size` scales it.
  plane,      ///< The half-space z <= 0.
  mesh,       ///< `geometry` names the triangles, and `size` scales them. Heightfields too.
};

/// One shape in its own frame. Every convex type is its core grown by `margin` [m].
struct Shape {
  ShapeType type = ShapeType::sphere;
  std::int32_t geometry = -1;
  Vec3f size{};
  float margin = 0;
};

KILN_INLINE bool is_convex(const Shape& shape) { return shape.type < ShapeType::plane; }

/// Whether the scale of a hull or mesh turns its winding over.
KILN_INLINE bool is_mirrored(const Shape& shape) {
  return ((shape.size.x < 0) != (shape.size.y < 0)) != (shape.size.z < 0);
}

}  // namespace kiln
