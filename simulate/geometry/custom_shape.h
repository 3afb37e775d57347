#pragma once

#include <kiln/geometry.h>

#include <memory>
#include <mutex>
#include <vector>

#include "simulate/geometry/geometry_store.h"
#include "simulate/geometry/shape_mass.h"

namespace kiln {

/// A plug-in's shape, with what the engine derives from it. The constructors throw InputError,
/// with no location, for one that is no solid.
class CustomShape {
 public:
  explicit CustomShape(std::shared_ptr<const api::Geometry> geometry);
  explicit CustomShape(std::shared_ptr<const api::ConvexGeometry> geometry);
  /// Stands in for one whose plug-in is not loaded, so that a recording can be drawn.
  explicit CustomShape(Mesh stored_surface);

  /// Hulls that cover a shape which is not convex, numbered from 0. They are made at first use.
  GeometryView pieces() const;

  // At most one of these two is set.
  std::shared_ptr<const api::Geometry> general;
  std::shared_ptr<const api::ConvexGeometry> convex;
  Mesh surface;
  ShapeMass mass;
  Boundsf bounds{};
  float inner_radius = 0;  ///< A convex shape's inscribed radius, about its centre of mass [m].
  float outer_radius = 0;  ///< A convex shape's bounding radius, about its centre of mass [m].

 private:
  void check_mass() const;

  mutable std::once_flag has_pieces_;
  mutable GeometryStore pieces_;
};

/// Unit vectors through a grid of `cells` by `cells` on each face of a cube.
std::vector<Vec3d> spread_directions(int cells);

/// The hull of the support points along spread_directions(cells).
Meshd support_hull(const api::ConvexGeometry& geometry, int cells);

/// So many cells give a ball's volume to 0.1%.
inline constexpr int fine_support_cells = 32;

}  // namespace kiln
