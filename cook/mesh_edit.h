// Edits that keep a mesh and its surface in step.
#pragma once

#include <cstdint>
#include <vector>

#include "cook/asset.h"

namespace kiln {

inline bool has_repeated_corner(const Triangle& t) {
  return t[0] == t[1] || t[1] == t[2] || t[2] == t[0];
}

/// Twice the area, along the normal.
template <class T>
Vec3d area_vector(const BasicMesh<T>& mesh, const Triangle& triangle) {
  const Vec3d a = to_double(mesh.vertices[triangle[0]]);
  return cross(to_double(mesh.vertices[triangle[1]]) - a,
               to_double(mesh.vertices[triangle[2]]) - a);
}

/// Removes the triangles that are marked, and returns how many.
std::int64_t remove_triangles(Mesh& mesh, Surface& surface, const std::vector<bool>& marked);

/// Returns how many. The other vertices keep their order.
template <class T>
std::int64_t remove_unused_vertices(BasicMesh<T>& mesh);

/// Reverses a triangle's winding, and with it the normals that would then point behind it.
void turn_triangle(Mesh& mesh, Surface& surface, std::int32_t triangle);

/// Splits a triangle at `vertex`, which lies on `half_edge`. The part at the edge's start stays in
/// place, and the other is appended.
void split_triangle(Mesh& mesh, Surface& surface, std::int32_t half_edge, std::int32_t vertex);

}  // namespace kiln
