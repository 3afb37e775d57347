#include "cook/solid_check.h"

#include <atomic>

#include "cook/adjacency.h"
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

bool has_piercing_edge(const Mesh& mesh, const TriangleTree& tree, std::size_t index,
                       double tolerance) {
  bool found = false;
  for (int k = 0; k < 3; ++k) {
    const std::int32_t a = mesh.triangles[index][k];
    const std::int32_t b = mesh.triangles[index][(k + 1) % 3];
    if (a > b) continue;  // The neighbour has this edge the other way.
    const Vec3d from = to_double(mesh.vertices[a]);
    const Vec3d to = to_double(mesh.vertices[b]);
    tree.for_each_near_segment(from, to, [&](std::int32_t other) {
      found = found || pierces_triangle(tree.triangles()[other], from, to, tolerance);
    });
  }
  return found;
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

bool bounds_one_solid(const Mesh& mesh) {
  if (!is_closed(mesh.triangles) || mass_properties(mesh).volume <= 0) return false;
  const Boundsf bounds = bounds_of(mesh);
  // A few steps of float32 at the farthest coordinate.
  const double tolerance = 5e-7 * max_component(max(abs(bounds.low), abs(bounds.high)));
  const TriangleTree tree(mesh);
  std::atomic<bool> is_solid = true;
  parallel_for(mesh.triangles.size(), [&](std::size_t index) {
    if (is_solid && (has_piercing_edge(mesh, tree, index, tolerance) ||
                     !parts_air_from_solid(tree, tree.triangles()[index], tolerance))) {
      is_solid = false;
    }
  });
  return is_solid;
}

}  // namespace kiln
