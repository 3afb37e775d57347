// A convex shape without its margin, seen through its support map.
#pragma once

#include <cstdint>

#include "simulate/geometry/custom_geometry.h"
#include "simulate/geometry/quad.h"
#include "simulate/geometry/routine.h"
#include "simulate/geometry/shape.h"

namespace kiln::collide {

/// Farther than anything in a scene, yet safe to add and subtract [m].
inline constexpr float far_away = 1e30F;

KILN_INLINE Quad signs_of(Quad q) { return less_select(q, 0.0F, -1.0F, 1.0F); }

/// -1 or 1, found in lanes since compilers would branch on a scalar.
KILN_INLINE float sign_of(float x) { return signs_of(x)[0]; }

KILN_INLINE int next_corner(int k) { return k == 2 ? 0 : k + 1; }

/// A shape with its geometry looked up. Type `mesh` stands for one triangle.
struct ConvexCore {
  ShapeType type;
  Vec3f size;
  float margin;
  Vec3f center;
  float inner_radius;         ///< Inscribed radius about `center`, margin included [m].
  float outer_radius;         ///< Bounding radius about `center`, margin included [m].
  std::int32_t vertex_count;  ///< 0 for a curved core.
  const VertexBlock* blocks;
  const HullVertex* vertices;
  const HullFace* faces;
  const std::uint16_t* links;
  union {
    const Vec3f* corners;  ///< A triangle's three corners.
    const api::ConvexGeometry* supported;
  };
};

KILN_INLINE void measure_cone(ConvexCore& core) {
  const float radius = core.size.x;
  const float half = core.size.z;
  const float slant = sqrt(radius * radius + 4 * half * half);
  core.center.z = -0.5F * half;
  core.inner_radius = min(0.5F * half, 1.5F * half * radius / slant);
  core.outer_radius = max(1.5F * half, sqrt(radius * radius + 0.25F * half * half));
}

KILN_INLINE void look_up_hull(const GeometryView& view, std::int32_t index, ConvexCore& core) {
  const HullGeometry& hull = view.hulls[index];
  core.center = scaled(hull.center, core.size);
  core.inner_radius = hull.inner_radius * min_component(abs(core.size));
  core.outer_radius = hull.outer_radius * max_component(abs(core.size));
  core.vertex_count = hull.vertices.count;
  core.blocks = &view.hull_blocks[hull.first_block];
  core.vertices = &view.hull_vertices[hull.vertices.first];
  core.faces = &view.hull_faces[hull.faces.first];
  core.links = &view.hull_links[hull.first_link];
}

/// `shape` must be convex.
KILN_INLINE ConvexCore make_core(const GeometryView& view, const Shape& shape) {
  const Vec3f size = shape.size;
  ConvexCore core{shape.type, size, shape.margin};
  if (shape.type == ShapeType::hull) {
    look_up_hull(view, shape.geometry, core);
  } else if (shape.type == ShapeType::box) {
    core.vertex_count = 8;
    core.inner_radius = min_component(size);
    core.outer_radius = length(size);
  } else if (shape.type == ShapeType::sphere) {
    core.vertex_count = 1;
    core.size = {};
  } else if (shape.type == ShapeType::capsule) {
    core.vertex_count = 2;
    core.size = {0, 0, size.z};
    core.outer_radius = size.z;
  } else if (shape.type == ShapeType::cylinder) {
    core.inner_radius = min(size.x, size.z);
    core.outer_radius = sqrt(size.x * size.x + size.z * size.z);
  } else if (shape.type == ShapeType::cone) {
    measure_cone(core);
  } else if (shape.type == ShapeType::supported) {
    KILN_ON_HOST(look_up_supported(view, shape.geometry, core));
  } else {
    core.inner_radius = min_component(size);
    core.outer_radius = max_component(size);
  }
  core.inner_radius += shape.margin;
  core.outer_radius += shape.margin;
  return core;
}

/// The three `corners` must outlive the result. A triangle has no thickness of its own to set
/// tolerances by, so its inner radius leaves that to the other shape.
KILN_INLINE ConvexCore triangle_core(const Vec3f* corners) {
  ConvexCore core{ShapeType::mesh};
  core.center = (corners[0] + corners[1] + corners[2]) * (1.0F / 3);
  core.inner_radius = far_away;
  core.outer_radius = sqrt(
      max(length_squared(corners[0] - core.center),
          max(length_squared(corners[1] - core.center), length_squared(corners[2] - core.center))));
  core.vertex_count = 3;
  core.corners = corners;
  return core;
}

KILN_INLINE QuadPoints block_vertices(const VertexBlock& block) {
  return {load_quad(block.x), load_quad(block.y), load_quad(block.z)};
}

/// The first of the unscaled hull's vertices that lie farthest along `d`.
KILN_INLINE int farthest_hull_vertex(const ConvexCore& hull, const Vec3f& d) {
  const auto heights = [&d](const VertexBlock& block) {
    return dot(block_vertices(block), spread(d));
  };
  HighestScore highest(heights(hull.blocks[0]));
  for (int b = 1; 4 * b < hull.vertex_count; ++b) highest.add(heights(hull.blocks[b]));
  return min(highest.index(), hull.vertex_count - 1);
}

/// A vertex of a core that is not curved. Bit k of a box's index is set on the plus side of axis k;
/// a capsule and a sphere are boxes without width, whose bit 0 is that of z.
KILN_INLINE Vec3f core_vertex(const ConvexCore& core, int index) {
  if (core.type == ShapeType::hull) return scaled(core.vertices[index].position, core.size);
  if (core.type == ShapeType::mesh) return core.corners[index];
  const auto side = [index](int bit) { return static_cast<float>((index >> bit & 1) * 2 - 1); };
  if (core.type != ShapeType::box) return {0, 0, core.size.z * side(0)};
  return scaled(core.size, {side(0), side(1), side(2)});
}

/// The vertex farthest along `d`, of a core that is not curved.
template <class T>
KILN_INLINE int support_vertex(const ConvexCore& core, const Vec3<T>& d) {
  if (core.type == ShapeType::hull) {
    return farthest_hull_vertex(core, scaled(to_float(d), core.size));
  }
  if (core.type == ShapeType::box) return int{d.x > 0} | int{d.y > 0} << 1 | int{d.z > 0} << 2;
  if (core.type != ShapeType::mesh) return int{d.z > 0} & (core.vertex_count - 1);
  const double first = dot(to_double(core.corners[0]), to_double(d));
  const double second = dot(to_double(core.corners[1]), to_double(d));
  if (dot(to_double(core.corners[2]), to_double(d)) > max(first, second)) return 2;
  return int{second > first};
}

/// The point of a curved core farthest along `d`, which must not be zero.
KILN_ROUTINE Vec3d curved_support(const ConvexCore& core, const Vec3d& d) {
  KILN_ON_HOST(if (core.type == ShapeType::supported) return supported_point(core, d));
  const Vec3d size = to_double(core.size);
  if (core.type == ShapeType::ellipsoid) return scaled(normalized(scaled(d, size)), size);
  const double radial = sqrt(d.x * d.x + d.y * d.y);
  const double to_rim = radial > 0 ? size.x / radial : 0.0;
  if (core.type == ShapeType::cylinder) {
    return {d.x * to_rim, d.y * to_rim, d.z > 0 ? size.z : -size.z};
  }
  if (2 * size.z * d.z > size.x * radial) return {0, 0, size.z};
  return {d.x * to_rim, d.y * to_rim, -size.z};
}

/// The point of any core farthest along `d`. Sets `vertex` to its index, or to 0 if it has none.
KILN_INLINE Vec3d support_point(const ConvexCore& core, const Vec3d& d, int& vertex) {
  vertex = 0;
  if (core.vertex_count == 0) return curved_support(core, d);
  vertex = support_vertex(core, d);
  return to_double(core_vertex(core, vertex));
}

/// How far the core reaches from its origin along the unit vector `d`.
KILN_ROUTINE float core_reach(const ConvexCore& core, const Vec3f& d, int& vertex) {
  vertex = 0;
  if (core.vertex_count == 0) return dot(to_float(curved_support(core, to_double(d))), d);
  vertex = support_vertex(core, d);
  return dot(core_vertex(core, vertex), d);
}

/// The length below which two contact points, or a point and an edge, are the same [m].
/// `thickness` is that of the thinner shape, and `extent` bounds the coordinates in play.
KILN_INLINE float contact_slop(float thickness, float extent) {
  return 1e-3F * thickness + 2e-7F * extent;
}

}  // namespace kiln::collide
