// The geometry of one triangle, in double precision.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

using Corners = std::array<Vec3d, 3>;

template <class T>
Corners corners_of(const BasicMesh<T>& mesh, const Triangle& triangle) {
  return {to_double(mesh.vertices[triangle[0]]), to_double(mesh.vertices[triangle[1]]),
          to_double(mesh.vertices[triangle[2]])};
}

/// Along the normal, and as long as the area.
inline Vec3d vector_area(const Corners& t) { return cross(t[1] - t[0], t[2] - t[0]) * 0.5; }

inline Vec3d point_at(const Corners& t, const Vec3d& weights) {
  return t[0] * weights.x + t[1] * weights.y + t[2] * weights.z;
}
inline Vec3d centroid_of(const Corners& t) { return (t[0] + t[1] + t[2]) / 3; }

/// The barycentric weights of the triangle's point that is nearest to `point`.
Vec3d nearest_weights(const Corners& t, const Vec3d& point);

double distance_squared(const Corners& t, const Vec3d& point);

/// How far from `from` (0) to `to` (1) the segment meets the triangle, edges included.
std::optional<double> crossing_fraction(const Corners& t, const Vec3d& from, const Vec3d& to);

/// Points that cover a triangle no more than about `spacing` apart. There is at least one.
std::vector<Vec3d> spread_points(const Corners& t, double spacing);

}  // namespace kiln
