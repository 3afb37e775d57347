// A rigid collider as deformables meet it. All is in its shape's frame.
#pragma once

#include "simulate/geometry/geometry.h"
#include "simulate/geometry/shape.h"
#include "simulate/systems/elastic/model/surface.h"

namespace kiln::elastic {

/// The corners and creases of a convex shape's core. A deformable's points meet the shape itself,
/// so its faces are not needed.
struct Outline {
  std::vector<Vec3d> points;
  std::vector<Primitive> primitives;  ///< Segments, or one point.
  double radius = 0;                  ///< By which the shape is rounded [m].
};

Outline outline_of(const GeometryView& geometry, const Shape& shape);

struct SignedDistance {
  double distance;
  Vec3d normal;  ///< Outward.
};

/// From a plane or a convex shape. One beyond `most` may be given as any distance above that.
SignedDistance signed_distance(const GeometryView& geometry, const Shape& shape, const Vec3d& point,
                               double most);

}  // namespace kiln::elastic
