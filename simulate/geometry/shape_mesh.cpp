#include "simulate/geometry/shape_mesh.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "cook/convex_hull.h"
#include "cook/lists.h"
#include "core/elementary.h"
#include "simulate/geometry/custom_shape.h"

namespace kiln {
namespace {

constexpr int segments_per_turn = 32;
constexpr int segments_per_rounded_corner_turn = 16;

void append_ring(std::vector<Vec3d>& points, double radius, double z, int segments) {
  for (int i = 0; i < segments; ++i) {
    const double angle = 2 * pi * i / segments;
    points.push_back({radius * cos(angle), radius * sin(angle), z});
  }
}

std::vector<Vec3d> unit_sphere_points(int segments) {
  std::vector<Vec3d> points{{0, 0, -1}, {0, 0, 1}};
  for (int ring = 1; ring < segments / 2; ++ring) {
    const double angle = 2 * pi * ring / segments;
    append_ring(points, sin(angle), cos(angle), segments);
  }
  return points;
}

/// Points whose hull is the shape without its margin, for every convex type but the ellipsoid.
std::vector<Vec3d> core_points(const GeometryView& view, const Shape& shape) {
  const Vec3d size = to_double(shape.size);
  std::vector<Vec3d> points;
  switch (shape.type) {
    case ShapeType::capsule:
      return {{0, 0, -size.z}, {0, 0, size.z}};
    case ShapeType::box:
      for (const double z : {-size.z, size.z}) {
        for (const double y : {-size.y, size.y}) {
          for (const double x : {-size.x, size.x}) points.push_back({x, y, z});
        }
      }
      return points;
    case ShapeType::hull: {
      const Range vertices = view.hulls[shape.geometry].vertices;
      for (std::int32_t v = vertices.first; v < vertices.end(); ++v) {
        points.push_back(scaled(to_double(view.hull_vertices[v].position), size));
      }
      return points;
    }
    case ShapeType::supported:
      for (const Vec3f& vertex : view.customs[shape.geometry]->surface.vertices) {
        points.push_back(scaled(to_double(vertex), size));
      }
      return points;
    case ShapeType::cylinder:
      append_ring(points, size.x, -size.z, segments_per_turn);
      append_ring(points, size.x, size.z, segments_per_turn);
      return points;
    case ShapeType::cone:
      append_ring(points, size.x, -size.z, segments_per_turn);
      points.push_back({0, 0, size.z});
      return points;
    default:
      return {Vec3d{}};
  }
}

std::vector<Vec3d> surface_points(const GeometryView& view, const Shape& shape) {
  const double margin = shape.margin;
  std::vector<Vec3d> points;
  if (shape.type == ShapeType::ellipsoid) {
    const Vec3d size = to_double(shape.size);
    for (const Vec3d& u : unit_sphere_points(segments_per_turn)) {
      const Vec3d normal = normalized(Vec3d{u.x / size.x, u.y / size.y, u.z / size.z});
      points.push_back(scaled(u, size) + normal * margin);
    }
    return points;
  }
  std::vector<Vec3d> core = core_points(view, shape);
  if (margin == 0) return core;
  const std::vector<Vec3d> ball =
      unit_sphere_points(core.size() <= 2 ? segments_per_turn : segments_per_rounded_corner_turn);
  for (const Vec3d& direction : ball) {
    double reach = dot(core[0], direction);
    for (const Vec3d& point : core) reach = max(reach, dot(point, direction));
    for (const Vec3d& point : core) {
      const bool supports = dot(point, direction) >= reach - 1e-9 * (abs(reach) + margin);
      if (supports) points.push_back(point + direction * margin);
    }
  }
  return points;
}

Mesh scaled_mesh_triangles(const GeometryView& view, const Shape& shape) {
  const MeshGeometry& geometry = view.meshes[shape.geometry];
  Mesh mesh;
  for (std::int32_t v = geometry.vertices.first; v < geometry.vertices.end(); ++v) {
    mesh.vertices.push_back(scaled(view.mesh_vertices[v], shape.size));
  }
  const MeshTriangle* first = &view.mesh_triangles[geometry.triangles.first];
  std::vector<MeshTriangle> triangles(first, first + geometry.triangles.count);
  std::sort(triangles.begin(), triangles.end(),
            [](const MeshTriangle& a, const MeshTriangle& b) { return a.source < b.source; });
  for (const MeshTriangle& triangle : triangles) {
    Triangle& corners = mesh.triangles.emplace_back();
    for (int k = 0; k < 3; ++k) corners[k] = triangle.corners[k] - geometry.vertices.first;
    if (is_mirrored(shape)) std::swap(corners[1], corners[2]);
  }
  return mesh;
}

}  // namespace

Mesh shape_mesh(const GeometryView& view, const Shape& shape) {
  if (shape.type == ShapeType::plane) return {};
  if (shape.type == ShapeType::mesh) return scaled_mesh_triangles(view, shape);
  Meshd exact = hull_mesh(convex_hull(surface_points(view, shape)));
  return {narrowed(exact.vertices), std::move(exact.triangles)};
}

}  // namespace kiln
