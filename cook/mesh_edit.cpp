#include "cook/mesh_edit.h"

#include <algorithm>

namespace kiln {
namespace {

template <class T>
void erase_marked_items(std::vector<T>& items, const std::vector<bool>& marked) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!marked[i]) items[kept++] = items[i];
  }
  items.resize(kept);
}

template <class Corner>
void split_corner_values(std::vector<std::array<Corner, 3>>& values, std::int32_t half_edge,
                         const Corner& middle) {
  std::array<Corner, 3> second = values[half_edge / 3];
  second[half_edge % 3] = middle;
  values[half_edge / 3][(half_edge + 1) % 3] = middle;
  values.push_back(second);
}

}  // namespace

std::int64_t remove_triangles(Mesh& mesh, Surface& surface, const std::vector<bool>& marked) {
  const std::int64_t before = std::ssize(mesh.triangles);
  erase_marked_items(mesh.triangles, marked);
  erase_marked_items(surface.uvs, marked);
  erase_marked_items(surface.normals, marked);
  erase_marked_items(surface.material, marked);
  return before - std::ssize(mesh.triangles);
}

template <class T>
std::int64_t remove_unused_vertices(BasicMesh<T>& mesh) {
  std::vector<std::uint8_t> used(mesh.vertices.size(), 0);
  for (const auto& [a, b, c] : mesh.triangles) used[a] = used[b] = used[c] = 1;
  const std::int64_t unused = std::ranges::count(used, 0);
  if (unused == 0) return 0;

  std::vector<std::int32_t> new_index(used.size());
  std::int32_t kept = 0;
  for (std::size_t v = 0; v < used.size(); ++v) {
    new_index[v] = kept;
    if (used[v] != 0) mesh.vertices[kept++] = mesh.vertices[v];
  }
  mesh.vertices.resize(kept);
  for (Triangle& triangle : mesh.triangles) {
    for (std::int32_t& corner : triangle) corner = new_index[corner];
  }
  return unused;
}

template std::int64_t remove_unused_vertices(Mesh& mesh);
template std::int64_t remove_unused_vertices(Meshd& mesh);

void turn_triangle(Mesh& mesh, Surface& surface, std::int32_t triangle) {
  std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
  if (!surface.uvs.empty()) std::swap(surface.uvs[triangle][1], surface.uvs[triangle][2]);
  if (surface.normals.empty()) return;
  auto& normals = surface.normals[triangle];
  std::swap(normals[1], normals[2]);
  const Vec3d sum = to_double(normals[0] + normals[1] + normals[2]);
  if (dot(sum, area_vector(mesh, mesh.triangles[triangle])) >= 0) return;
  for (Vec3f& normal : normals) normal = -normal;
}

void split_triangle(Mesh& mesh, Surface& surface, std::int32_t half_edge, std::int32_t vertex) {
  const std::int32_t t = half_edge / 3;
  const int from = half_edge % 3;
  const int to = (from + 1) % 3;
  const Vec3d start = to_double(mesh.vertices[mesh.triangles[t][from]]);
  const Vec3d edge = to_double(mesh.vertices[mesh.triangles[t][to]]) - start;
  const auto share =
      static_cast<float>(dot(to_double(mesh.vertices[vertex]) - start, edge) / dot(edge, edge));
  split_corner_values(mesh.triangles, half_edge, vertex);
  if (!surface.uvs.empty()) {
    const auto a = surface.uvs[t][from];
    const auto b = surface.uvs[t][to];
    split_corner_values(surface.uvs, half_edge,
                        {a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share});
  }
  if (!surface.normals.empty()) {
    const Vec3f a = surface.normals[t][from];
    const Vec3f blend = a + (surface.normals[t][to] - a) * share;
    split_corner_values(surface.normals, half_edge, length(blend) > 0 ? normalized(blend) : a);
  }
  if (!surface.material.empty()) surface.material.push_back(surface.material[t]);
}

}  // namespace kiln
