#include "cook/solid_check.h"

#include <atomic>

#include "cook/adjacency.h"
#include "cook/boxes.h"
#include "cook/mass.h"
#include "cook/triangle_tree.h"
#include "core/threads.h"

namespace kiln {
namespace {

/// Whether the segment goes through the triangle by more than `tolerance` on either side.
bool pierces_triangle(const Corners& triangle, const Vec3d& from, const Vec3d& to,
                      double tolerance) {
  const Vec3d normal = vector_area(triangle);
  const double clearance =
      min(abs(dot(from - triangle[0], normal)), abs(dot(to - triangle[0], normal)));
  return crossing_fraction(triangle, from, to) && clearance > tolerance * length(normal);
}

/// A triangle that an edge of triangle `index` goes through, or -1.
std::int32_t pierced_triangle(const Mesh& mesh, const TriangleTree& tree, std::size_t index,
                              double tolerance) {
  std::int32_t found = -1;
  for (int k = 0; k < 3; ++k) {
    const std::int32_t a = mesh.triangles[index][k];
    const std::int32_t b = mesh.triangles[index][(k + 1) % 3];
    if (a > b) continue;  // The neighbour has this edge the other way.
    const Vec3d from = to_double(mesh.vertices[a]);
    const Vec3d to = to_double(mesh.vertices[b]);
    tree.for_each_near_segment(from, to, [&](std::int32_t other) {
      if (found < 0 && pierces_triangle(tree.triangles()[other], from, to, tolerance))
        found = other;
    });
  }
  return found;
}

/// A few steps of float32 at the farthest coordinate.
double piercing_tolerance(const Mesh& mesh) {
  const Boundsf bounds = bounds_of(mesh);
  return 5e-7 * farthest_coordinate(bounds);
}

/// Whether the winding number is 0 just in front of a triangle, and 1 just behind.
bool parts_air_from_solid(const TriangleTree& tree, const Corners& triangle, double tolerance) {
  const Vec3d normal = vector_area(triangle);
  const double perimeter = length(triangle[1] - triangle[0]) + length(triangle[2] - triangle[1]) +
                           length(triangle[0] - triangle[2]);
  if (length(normal) < 20 * tolerance * perimeter) return true;  // A sliver has no sure sides.
  const Vec3d step = normalized(normal) * tolerance;
  return abs(tree.winding_number(centroid_of(triangle) + step)) < 0.5 &&
         abs(tree.winding_number(centroid_of(triangle) - step) - 1) < 0.5;
}

}  // namespace

std::vector<Triangle> crossing_triangles(const Mesh& mesh) {
  const double tolerance = piercing_tolerance(mesh);
  const TriangleTree tree(mesh);
  std::vector<std::int32_t> pierced(mesh.triangles.size());
  parallel_for(pierced.size(), [&](std::size_t index) {
    pierced[index] = pierced_triangle(mesh, tree, index, tolerance);
  });
  std::vector<Triangle> crossing;
  for (std::size_t index = 0; index < pierced.size(); ++index) {
    if (pierced[index] < 0) continue;
    crossing.push_back(mesh.triangles[index]);
    crossing.push_back(mesh.triangles[pierced[index]]);
  }
  return crossing;
}

bool bounds_one_solid(const Mesh& mesh) {
  if (!is_closed(mesh.triangles) || mass_properties(mesh).volume <= 0) return false;
  const double tolerance = piercing_tolerance(mesh);
  const TriangleTree tree(mesh);
  // A surface that does not cross itself has one winding number along each shell, so a sample does.
  constexpr std::int32_t probes_per_shell = 500;
  const Components shells = components_by_edge(build_adjacency(mesh.triangles));
  std::vector<std::vector<std::int32_t>> members(shells.count);
  for (std::int32_t index = 0; const std::int32_t shell : shells.of_triangle)
    members[shell].push_back(index++);
  std::atomic<bool> is_solid = true;
  parallel_for(members.size(), [&](std::size_t shell) {
    const std::vector<std::int32_t>& own = members[shell];
    for (std::size_t k = 0; k < own.size() && is_solid; k += 1 + own.size() / probes_per_shell) {
      if (!parts_air_from_solid(tree, tree.triangles()[own[k]], tolerance)) is_solid = false;
    }
  });
  parallel_for(mesh.triangles.size(), [&](std::size_t index) {
    if (is_solid && pierced_triangle(mesh, tree, index, tolerance) >= 0) is_solid = false;
  });
  return is_solid;
}

}  // namespace kiln
