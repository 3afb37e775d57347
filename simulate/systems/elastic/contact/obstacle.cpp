#include "simulate/systems/elastic/contact/obstacle.h"

#include "cook/adjacency.h"
#include "cook/lists.h"
#include "cook/triangle.h"
#include "simulate/geometry/queries.h"
#include "simulate/geometry/shape_mesh.h"

namespace kiln::elastic {
namespace {

SignedDistance from_core_point(const Vec3d& offset, double margin) {
  const double distance = length(offset);
  return {distance - margin, distance > 0 ? offset / distance : Vec3d{0, 0, 1}};
}

SignedDistance from_box(const Vec3d& half, double margin, const Vec3d& point) {
  const Vec3d outside = abs(point) - half;
  if (max_component(outside) > 0)
    return from_core_point(point - min(max(point, -half), half), margin);
  const int axis = outside.z >= max(outside.x, outside.y) ? 2 : outside.y >= outside.x ? 1 : 0;
  Vec3d normal{};
  normal[axis] = point[axis] < 0 ? -1 : 1;
  return {outside[axis] - margin, normal};
}

/// It is a rectangle in the plane through its axis and the point.
SignedDistance from_cylinder(const Vec3d& size, double margin, const Vec3d& point) {
  const double radial = sqrt(point.x * point.x + point.y * point.y);
  const SignedDistance flat = from_box({size.x, 1e30, size.z}, margin, {radial, 0, point.z});
  const Vec3d outward = radial > 0 ? Vec3d{point.x / radial, point.y / radial, 0} : Vec3d{1, 0, 0};
  return {flat.distance, outward * flat.normal.x + Vec3d{0, 0, flat.normal.z}};
}

}  // namespace

Outline outline_of(const GeometryView& geometry, const Shape& shape) {
  Outline outline{.radius = shape.margin};
  if (shape.type == ShapeType::plane) return outline;
  if (shape.type == ShapeType::sphere) return {{{}}, {{{0, 0, 0}, 1, 1, 0, 0}}, outline.radius};
  if (shape.type == ShapeType::capsule)
    return {
        {{0, 0, -shape.size.z}, {0, 0, shape.size.z}}, {{{0, 1, 1}, 2, 3, 1, 0}}, outline.radius};
  Shape core = shape;
  core.margin = 0;
  const Mesh mesh = shape_mesh(geometry, core);
  outline.points = widened(mesh.vertices);
  const auto normal = [&](std::int32_t edge) {
    const auto [a, b, c] = mesh.triangles[edge / 3];
    return normalized(vector_area({outline.points[a], outline.points[b], outline.points[c]}));
  };
  const EdgeRings rings = edge_rings(mesh.triangles);
  std::vector<bool> has_owner(outline.points.size());
  for (std::int32_t edge = 0; edge < std::ssize(rings); ++edge) {
    if (rings[edge] > edge || dot(normal(edge), normal(rings[edge])) > 1 - 1e-9) continue;
    const std::int32_t ends[2] = {edge_start(mesh.triangles, edge), edge_end(mesh.triangles, edge)};
    Primitive& crease =
        outline.primitives.emplace_back(Primitive{{ends[0], ends[1], ends[1]}, 2, 0, 1, 0});
    for (int k = 0; k < 2; ++k) {
      if (!has_owner[ends[k]]) crease.owned_points |= 1U << k;
      has_owner[ends[k]] = true;
    }
  }
  return outline;
}

SignedDistance signed_distance(const GeometryView& geometry, const Shape& shape, const Vec3d& point,
                               double most) {
  const Vec3d size = to_double(shape.size);
  switch (shape.type) {
    case ShapeType::plane:
      return {point.z, {0, 0, 1}};
    case ShapeType::sphere:
      return from_core_point(point, shape.margin);
    case ShapeType::capsule:
      return from_core_point(point - Vec3d{0, 0, clamp(point.z, -size.z, size.z)}, shape.margin);
    case ShapeType::box:
      return from_box(size, shape.margin, point);
    case ShapeType::cylinder:
      return from_cylinder(size, shape.margin, point);
    default:
      break;
  }
  const collide::ConvexCore core = collide::make_core(geometry, shape);
  collide::ConvexCore probe = collide::make_core(geometry, Shape{});
  probe.inner_radius = core.inner_radius;
  Distance found;
  if (!collide::core_distance({core, probe, Mat3d::identity(), point},
                              static_cast<float>(min(most, 1e9)), found))
    return {1e30, {0, 0, 1}};
  return {found.separation, normalized(to_double(found.normal))};
}

}  // namespace kiln::elastic
