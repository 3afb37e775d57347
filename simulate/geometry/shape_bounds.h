// AABBs, bounding spheres and inscribed spheres of shapes. All include the margin.
#pragma once

#include "core/pose.h"
#include "simulate/geometry/convex_core.h"

namespace kiln {
namespace collide {

/// A mesh's AABB in its own frame, after its scale.
KILN_INLINE Boundsf mesh_bounds(const GeometryView& view, const Shape& mesh) {
  const Boundsf& root = view.mesh_nodes[view.meshes[mesh.geometry].nodes.first].bounds;
  const Vec3f a = scaled(root.low, mesh.size);
  const Vec3f b = scaled(root.high, mesh.size);
  return {min(a, b), max(a, b)};
}

KILN_INLINE Boundsf half_space_bounds(const Vec3f& normal) {
  Boundsf box{{-far_away, -far_away, -far_away}, {far_away, far_away, far_away}};
  for (int axis = 0; axis < 3; ++axis) {
    if (normal[(axis + 1) % 3] != 0 || normal[(axis + 2) % 3] != 0) continue;
    (normal[axis] > 0 ? box.high : box.low)[axis] = 0;
  }
  return box;
}

KILN_INLINE Vec3f rotated_half_extents(const Mat3f& rotation, const Vec3f& half) {
  return {dot(abs(rotation.x), half), dot(abs(rotation.y), half), dot(abs(rotation.z), half)};
}

/// A rotated hull's AABB, without the margin.
KILN_ROUTINE Boundsf hull_bounds(const ConvexCore& hull, const Mat3f& rotation) {
  const Mat3<Quad> map{spread(scaled(rotation.x, hull.size)), spread(scaled(rotation.y, hull.size)),
                       spread(scaled(rotation.z, hull.size))};
  QuadPoints low = map * block_vertices(hull.blocks[0]);
  QuadPoints high = low;
  for (int b = 1; 4 * b < hull.vertex_count; ++b) {
    const QuadPoints vertices = map * block_vertices(hull.blocks[b]);
    low = min(low, vertices);
    high = max(high, vertices);
  }
  return {{min_lane(low.x)[0], min_lane(low.y)[0], min_lane(low.z)[0]},
          {max_lane(high.x)[0], max_lane(high.y)[0], max_lane(high.z)[0]}};
}

/// A rotated curved core's AABB, without the margin.
KILN_ROUTINE Boundsf curved_bounds(const ConvexCore& core, const Mat3f& rotation) {
  Boundsf box;
  int vertex = 0;
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = -core_reach(core, -rotation[axis], vertex);
    box.high[axis] = core_reach(core, rotation[axis], vertex);
  }
  return box;
}

}  // namespace collide

/// The AABB in the outer frame's axes, about the origin of the shape turned by `orientation`.
/// It is tight for a convex shape. A plane reaches 1e30, except along a normal that is an axis.
KILN_ROUTINE Boundsf shape_bounds(const GeometryView& view, const Shape& shape,
                                  const Quatf& orientation) {
  if (shape.type == ShapeType::sphere) return inflated(Boundsf{}, shape.margin);
  const Mat3f rotation = to_matrix(orientation);
  const Vec3f axis{rotation.x.z, rotation.y.z, rotation.z.z};
  Boundsf box;
  if (shape.type == ShapeType::box || shape.type == ShapeType::capsule) {
    const Vec3f half = shape.type == ShapeType::box
                           ? collide::rotated_half_extents(rotation, shape.size)
                           : abs(axis) * shape.size.z;
    box = {-half, half};
  } else if (shape.type == ShapeType::hull) {
    box = collide::hull_bounds(collide::make_core(view, shape), rotation);
  } else if (shape.type == ShapeType::plane) {
    return collide::half_space_bounds(axis);
  } else if (shape.type == ShapeType::mesh) {
    const Boundsf local = collide::mesh_bounds(view, shape);
    const Vec3f center = rotation * local.center();
    const Vec3f half = collide::rotated_half_extents(rotation, local.size() * 0.5F);
    return {center - half, center + half};
  } else {
    box = collide::curved_bounds(collide::make_core(view, shape), rotation);
  }
  return inflated(box, shape.margin);
}

/// The centroid of a convex shape's core; the middle of a mesh's box; a plane's origin.
KILN_ROUTINE Vec3f shape_center(const GeometryView& view, const Shape& shape) {
  if (shape.type == ShapeType::mesh) return collide::mesh_bounds(view, shape).center();
  return is_convex(shape) ? collide::make_core(view, shape).center : Vec3f{};
}

/// The inscribed radius about `shape_center` [m]. It is 0 for a plane or a mesh.
KILN_ROUTINE float inner_radius(const GeometryView& view, const Shape& shape) {
  return is_convex(shape) ? collide::make_core(view, shape).inner_radius : 0.0F;
}

/// The bounding radius about `shape_center` [m]. It is 1e30 for a plane.
KILN_ROUTINE float outer_radius(const GeometryView& view, const Shape& shape) {
  if (shape.type == ShapeType::mesh) return 0.5F * length(collide::mesh_bounds(view, shape).size());
  return is_convex(shape) ? collide::make_core(view, shape).outer_radius : collide::far_away;
}

}  // namespace kiln
