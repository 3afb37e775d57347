// What the surface of a mesh looks like around one triangle or one point.
//
// Everything is measured when it is needed, from positions alone, so that scale, mirroring, winding
// and the side that a shape is on need no cases of their own.
#pragma once

#include "simulate/geometry/mesh_walk.h"
#include "simulate/geometry/simplex.h"

namespace kiln::collide {

/// A normal may lean this far past a neighbouring face before it counts as catching on it [rad].
inline constexpr float normal_tolerance = 2e-3F;

enum class EdgeKind : std::int32_t {
  flat,
  concave,
  exposed,  ///< An active edge: convex, or with no neighbour to go by.
};

struct SurfaceEdge {
  Vec3f outward;  ///< Unit, in the triangle's plane.
  float offset;   ///< The edge's distance from the origin along `outward` [m].
  EdgeKind kind;
};

/// One side of a triangle, in a frame with the mesh's axes and some nearby origin.
struct SurfaceTriangle {
  Vec3f corners[3];
  Vec3f normal;
  float offset;   ///< The plane's distance from the origin along `normal` [m].
  float longest;  ///< Length of the longest edge [m].
  float width;    ///< Across the longest edge.
  SurfaceEdge edges[3];

  KILN_INLINE bool has(EdgeKind kind) const {
    return edges[0].kind == kind || edges[1].kind == kind || edges[2].kind == kind;
  }
  KILN_INLINE float beyond_edge(int k, const Vec3f& point) const {
    return dot(edges[k].outward, point) - edges[k].offset;
  }
};

/// The side that faces `viewpoint`, with its edges all exposed. Returns false if the scale has
/// collapsed the triangle.
KILN_INLINE bool face_towards(const PlacedTriangle& placed, const Vec3f& origin,
                              const Vec3f& viewpoint, SurfaceTriangle& out) {
  const Vec3d first = to_double(placed.corners[0]);
  const Vec3d area =
      cross(to_double(placed.corners[1]) - first, to_double(placed.corners[2]) - first);
  const double size = length(area);
  if (!(size > 0)) return false;
  const Vec3d wound = area * (1 / size);
  const double offset = dot(wound, first - to_double(origin));
  const double side = dot(wound, to_double(viewpoint)) < offset ? -1 : 1;
  out.normal = to_float(wound * side);
  out.offset = static_cast<float>(offset * side);
  out.longest = 0;
  for (int k = 0; k < 3; ++k) {
    const Vec3f edge = placed.corners[next_corner(k)] - placed.corners[k];
    const float span = length(edge);
    const Vec3f outward = cross(edge, to_float(wound)) * (1 / span);
    out.corners[k] = placed.corners[k] - origin;
    out.edges[k] = {outward, dot(outward, out.corners[k]), EdgeKind::exposed};
    out.longest = max(out.longest, span);
  }
  out.width = static_cast<float>(size) / out.longest;
  return true;
}

/// An edge is flat if it bends by at most `flat_angle`. A neighbour that rises or reaches out less
/// than `least_width` says nothing about the surface beyond it.
KILN_INLINE void classify_edges(const GeometryView& view, const Shape& mesh,
                                const PlacedTriangle& placed, float flat_angle, float least_width,
                                SurfaceTriangle& triangle) {
  for (int k = 0; k < 3; ++k) {
    if (placed.links->opposite_vertices[k] < 0) continue;
    const Vec3f opposite_vertex =
        mesh_vertex(view, mesh, placed.links->opposite_vertices[k]) - placed.corners[k];
    const float rise = dot(opposite_vertex, triangle.normal);
    const float run = dot(opposite_vertex, triangle.edges[k].outward);
    if (run > least_width && abs(rise) <= flat_angle * run) {
      triangle.edges[k].kind = EdgeKind::flat;
    } else if (rise > flat_angle * abs(run) && max(rise, run) > least_width) {
      triangle.edges[k].kind = EdgeKind::concave;
    }
  }
}

/// From `point` to the nearest point of a triangle.
KILN_ROUTINE Vec3d offset_to_triangle(const Vec3f* corners, const Vec3d& point) {
  Simplex simplex;
  for (int k = 0; k < 3; ++k) simplex.points[k].offset = to_double(corners[k]) - point;
  const SubSimplex nearest = nearest_on_triangle(simplex, 0, 1, 2);
  if (!(nearest.distance_squared > 0)) return {};
  return nearest.direction * sqrt(nearest.distance_squared / length_squared(nearest.direction));
}

KILN_INLINE bool rises_along(const Vec3d& step, const Vec3d& normal, double least_step) {
  const double size = length(step);
  return size > least_step && dot(step, normal) > normal_tolerance * size;
}

/// Whether no triangle within `slop` of `point`, which is on the mesh, leads from there towards a
/// viewpoint `reach` along `normal`. Only then can a shape really touch the mesh there with that
/// normal. Searching by position finds neighbours across T-junctions and unwelded seams too.
KILN_ROUTINE bool is_local_maximum(const GeometryView& view, const Shape& mesh, const Vec3d& point,
                                   const Vec3d& normal, float reach, float slop) {
  bool is_maximum = true;
  const Vec3d lift = normal * reach;
  const Boundsf around = inflated(Boundsf{to_float(point), to_float(point)}, slop);
  for_triangles_in(view, mesh, around, [&](const PlacedTriangle& other) {
    if (length(offset_to_triangle(other.corners, point)) > slop) return true;
    is_maximum =
        !rises_along(lift + offset_to_triangle(other.corners, point + lift), normal, 0.5 * slop);
    return is_maximum;
  });
  return is_maximum;
}

/// Whether a triangle lies between `viewpoint` and `point`, with `point` over `depth` behind it.
KILN_ROUTINE bool is_hidden(const GeometryView& view, const Shape& mesh, const Vec3d& viewpoint,
                            const Vec3d& point, float depth) {
  bool hidden = false;
  const Vec3d sight = point - viewpoint;
  const Vec3f from = to_float(viewpoint);
  for_triangles_along(
      view, mesh, {from, from}, to_float(sight), 1.0F, [&](const PlacedTriangle& other) {
        const TriangleCrossing crossing = cross_triangle(other.corners, viewpoint, sight);
        hidden = crossing.fraction >= 0 && (crossing.fraction - 1) * dot(crossing.area, sight) >
                                               depth * length(crossing.area);
        return !hidden;
      });
  return hidden;
}

/// The point nearest to `point` of those that are `inset` inside all the triangle's edges.
KILN_ROUTINE Vec3f nearest_inside(const SurfaceTriangle& triangle, const Vec3f& point,
                                  float inset) {
  Vec3f incenter{};
  float perimeter = 0;
  for (int k = 0; k < 3; ++k) {
    const float span = length(triangle.corners[next_corner(k)] - triangle.corners[k]);
    incenter += triangle.corners[next_corner(next_corner(k))] * span;
    perimeter += span;
  }
  const float shrink = min(inset * perimeter / (triangle.width * triangle.longest), 1.0F);
  const Vec3f nearest = point + to_float(offset_to_triangle(triangle.corners, to_double(point)));
  return nearest + (incenter / perimeter - nearest) * shrink;
}

}  // namespace kiln::collide
