// Finding the triangles of a mesh shape near a box or along a path, in the shape's scaled frame.
#pragma once

#include "simulate/geometry/convex_core.h"

namespace kiln::collide {

struct PlacedTriangle {
  Vec3f corners[3];
  const MeshTriangle* links;
};

KILN_INLINE Vec3f mesh_vertex(const GeometryView& view, const Shape& mesh, std::int32_t index) {
  return scaled(view.mesh_vertices[index], mesh.size);
}

/// Calls `visit` for each triangle whose box passes `reaches`, as do the boxes of the nodes above
/// it, until `visit` returns false. The boxes are unscaled.
template <class Reaches, class Visit>
KILN_INLINE void walk_mesh(const GeometryView& view, const Shape& mesh, const Reaches& reaches,
                           const Visit& visit) {
  const Range nodes = view.meshes[mesh.geometry].nodes;
  for (std::int32_t index = nodes.first; index < nodes.end();) {
    const MeshNode& node = view.mesh_nodes[index];
    const bool inside = reaches(node.bounds);
    index = inside || node.triangle_count > 0 ? index + 1 : node.link;
    for (std::int32_t t = 0; inside && t < node.triangle_count; ++t) {
      const MeshTriangle& links = view.mesh_triangles[node.link + t];
      const Vec3f a = view.mesh_vertices[links.corners[0]];
      const Vec3f b = view.mesh_vertices[links.corners[1]];
      const Vec3f c = view.mesh_vertices[links.corners[2]];
      if (!reaches(Boundsf{min(min(a, b), c), max(max(a, b), c)})) continue;
      const PlacedTriangle triangle{
          {scaled(a, mesh.size), scaled(b, mesh.size), scaled(c, mesh.size)}, &links};
      if (!visit(triangle)) return;
    }
  }
}

KILN_INLINE Vec3f inverse_scale(const Shape& mesh) {
  return {1 / mesh.size.x, 1 / mesh.size.y, 1 / mesh.size.z};
}

/// Half extents, padded to cover the rounding of scaled coordinates.
KILN_INLINE Vec3f padded_half_size(const Boundsf& box) {
  return box.size() * 0.5F + max(abs(box.low), abs(box.high)) * 5e-7F;
}

template <class Visit>
KILN_INLINE void for_triangles_in(const GeometryView& view, const Shape& mesh, const Boundsf& box,
                                  const Visit& visit) {
  const Vec3f shrink = inverse_scale(mesh);
  const Vec3f center = scaled(box.center(), shrink);
  const Vec3f half = scaled(padded_half_size(box), abs(shrink));
  const Boundsf unscaled{center - half, center + half};
  walk_mesh(view, mesh, [&](const Boundsf& bounds) { return overlaps(bounds, unscaled); }, visit);
}

/// Visits the triangles that `box` may touch as it moves by up to `max_fraction` of `translation`.
/// `visit` may lower `max_fraction`.
template <class Visit>
KILN_INLINE void for_triangles_along(const GeometryView& view, const Shape& mesh,
                                     const Boundsf& box, const Vec3f& translation,
                                     const float& max_fraction, const Visit& visit) {
  const Vec3f shrink = inverse_scale(mesh);
  const Vec3d center = to_double(scaled(box.center(), shrink));
  const Vec3d half =
      to_double(scaled(padded_half_size(box) + abs(translation) * 5e-7F, abs(shrink)));
  const Vec3d step = to_double(scaled(translation, shrink));
  const auto reciprocal = [](double x) { return x == 0 ? 1e200 : 1 / x; };
  const Vec3d inverse_step{reciprocal(step.x), reciprocal(step.y), reciprocal(step.z)};
  const Vec3d front = center + half + Vec3d{1e-100, 1e-100, 1e-100};
  const Vec3d back = center - half - Vec3d{1e-100, 1e-100, 1e-100};
  const auto reaches = [&](const Boundsf& bounds) {
    const Vec3d first = scaled(to_double(bounds.low) - front, inverse_step);
    const Vec3d second = scaled(to_double(bounds.high) - back, inverse_step);
    return max(max_component(min(first, second)), 0.0) <=
           min(min_component(max(first, second)), double{max_fraction});
  };
  walk_mesh(view, mesh, reaches, visit);
}

struct TriangleCrossing {
  double fraction;  ///< Negative if the line misses.
  Vec3d area;       ///< Along the triangle's normal, against the ray.
};

/// Two triangles compute the same volume for the edge that they share, so no ray slips between
/// them.
KILN_INLINE TriangleCrossing cross_triangle(const Vec3f* corners, const Vec3d& origin,
                                            const Vec3d& translation) {
  const Vec3d a = to_double(corners[0]) - origin;
  const Vec3d b = to_double(corners[1]) - origin;
  const Vec3d c = to_double(corners[2]) - origin;
  const Vec3d volumes{dot(translation, cross(b, c)), dot(translation, cross(c, a)),
                      dot(translation, cross(a, b))};
  if (min_component(volumes) < 0 && max_component(volumes) > 0) return {-1, {}};
  const Vec3d area = cross(b - a, c - a);
  const double closing = dot(area, translation);
  if (closing == 0) return {-1, {}};
  return {dot(area, a) / closing, closing < 0 ? area : -area};
}

}  // namespace kiln::collide
