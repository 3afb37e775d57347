// The colliders near a liquid, and the queries that particles and the grid make of them.
#pragma once

#include "cook/triangle.h"
#include "simulate/geometry/geometry.h"
#include "simulate/geometry/shape.h"
#include "simulate/systems/liquid/arrays.h"

namespace kiln::liquid {

/// A pose whose rotation is a matrix, for many points.
struct Frame {
  Vec3d origin;
  Mat3d rotation;

  Vec3d to_local(const Vec3d& point) const { return transposed_times(rotation, point - origin); }
  Vec3d to_world(const Vec3d& point) const { return rotation * point + origin; }
};

struct Solid {
  Shape shape;
  std::int32_t mover, column;
  std::uint64_t filters;       ///< A bit for each SetParams::filter that meets it.
  Frame frame, before;         ///< As Mover::pose and Mover::before.
  Boundsd box;                 ///< Around both, world frame [m].
  Vec3d belt;                  ///< A conveyor's velocity, world frame [m/s].
  std::int32_t triangle = -1;  ///< Of the forecast. Then it has no shape, frame or column.
};

/// A plane that a solid lies behind, seen from a point. The shape's frame.
struct Nearest {
  double distance;  ///< Negative inside [m].
  Vec3d normal;
};

/// For a plane or a convex shape. Beside a hull, a cone or an ellipsoid it may be too near.
Nearest nearest_plane(const GeometryView& view, const Shape& shape, const Vec3d& point);

struct Crossing {
  double fraction;  ///< Of the path.
  Vec3d normal;     ///< Against the path.
};

/// Where a straight path first comes within `skin` [m] of a plane or a convex shape.
bool enters_convex(const GeometryView& view, const Shape& shape, const Vec3d& from,
                   const Vec3d& path, double skin, Crossing& crossing);

/// What keeps a point `offset` [m] from any shape, on the side that it came from.
struct Correction {
  Vec3d normal;
  double depth;      ///< How far it must move along the normal [m].
  bool has_crossed;  ///< Its path went through the surface.
  Vec3d crossed{};   ///< For a triangle: where that part of it is now, a little within its edges.
};

/// As keep_out(), for a triangle that moves from `before` to `now`, in the world frame. `time`
/// becomes the share of the path at which the point crossed it.
bool keep_off_triangle(const Corners& before, const Corners& now, const Vec3d& from,
                       const Vec3d& to, double offset, Correction& correction, double& time);

/// Returns false if the point is clear at `to`.
bool keep_out(const GeometryView& view, const Shape& shape, const Vec3d& from, const Vec3d& to,
              double offset, Correction& correction);

}  // namespace kiln::liquid
