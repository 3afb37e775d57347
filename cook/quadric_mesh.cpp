#include "cook/quadric_mesh.h"

#include <utility>

#include "cook/adjacency.h"
#include "cook/mass.h"

namespace kiln {

QuadricMesh::QuadricMesh(Mesh mesh, PlaneWeight weight)
    : mesh_(std::move(mesh)),
      origin_(to_double(bounds_of(mesh_).center())),
      triangles_left_(std::ssize(mesh_.triangles)),
      quadrics_(mesh_.vertices.size()),
      fans_(mesh_.vertices.size()),
      on_border_(mesh_.vertices.size()),
      last_listed_(mesh_.vertices.size()) {
  constexpr double border_weight = 10;
  const EdgeRings rings = edge_rings(mesh_.triangles);
  for (std::int32_t edge = 0; edge < std::ssize(rings); ++edge) {
    const Vec3d area = area_vector(mesh_, mesh_.triangles[edge / 3]);
    const Vec3d normal = length_squared(area) > 0 ? normalized(area) : Vec3d{};
    const std::int32_t a = edge_start(mesh_.triangles, edge);
    const std::int32_t b = edge_end(mesh_.triangles, edge);
    if (fans_[a].empty()) fans_[a].reserve(8);
    fans_[a].push_back(edge / 3);
    quadrics_[a] =
        quadrics_[a] +
        ErrorQuadric::of_plane(normal, position(a), weight == PlaneWeight::area ? length(area) : 1);
    if (rings[edge] != edge && rings[rings[edge]] == edge) continue;
    // A plane that stands on a border holds the outline in place.
    const auto wall = ErrorQuadric::of_plane(cross(position(b) - position(a), normal), position(a),
                                             border_weight);
    for (const std::int32_t end : {a, b}) {
      quadrics_[end] = quadrics_[end] + wall;
      on_border_[end] = true;
    }
  }
}

std::span<const std::int32_t> QuadricMesh::neighbours(std::int32_t vertex) {
  listed_.clear();
  last_listed_[vertex] = ++listings_;
  std::erase_if(fans_[vertex],
                [&](std::int32_t t) { return has_repeated_corner(mesh_.triangles[t]); });
  for (const std::int32_t t : fans_[vertex]) {
    for (const std::int32_t corner : mesh_.triangles[t]) {
      if (std::exchange(last_listed_[corner], listings_) != listings_) listed_.push_back(corner);
    }
  }
  return listed_;
}

bool QuadricMesh::has_triangle(std::int32_t a, std::int32_t b, std::int32_t c) const {
  return std::ranges::any_of(fans_[a], [&](std::int32_t t) {
    const Triangle& triangle = mesh_.triangles[t];
    return has_corner(triangle, b) && has_corner(triangle, c) && has_corner(triangle, a);
  });
}

bool QuadricMesh::keeps_topology(std::int32_t a, std::int32_t b) {
  neighbours(a);
  const std::int64_t of_a = listings_;
  const std::int64_t of_both = ++listings_;
  int on_edge = 0;
  int shared = 0;
  for (const std::int32_t t : fans_[b]) {
    const Triangle& triangle = mesh_.triangles[t];
    if (has_repeated_corner(triangle)) continue;
    const auto k = std::ranges::find(triangle, b) - triangle.begin();
    const std::array far_side{triangle[(k + 1) % 3], triangle[(k + 2) % 3]};
    int shared_ends = 0;
    for (const std::int32_t end : far_side) {
      on_edge += end == a ? 1 : 0;
      if (end == a || last_listed_[end] < of_a) continue;
      ++shared_ends;
      shared += std::exchange(last_listed_[end], of_both) == of_a ? 1 : 0;
    }
    // The two triangles on that side would become one, as when a tetrahedron folds flat.
    if (shared_ends == 2 && has_triangle(a, far_side[0], far_side[1])) return false;
  }
  return on_edge > 0 && shared == on_edge && !(on_edge == 2 && on_border_[a] && on_border_[b]);
}

void QuadricMesh::collapse(std::int32_t kept, std::int32_t gone, const Vec3f& target) {
  for (const std::int32_t t : std::exchange(fans_[gone], {})) {
    Triangle& triangle = mesh_.triangles[t];
    if (has_repeated_corner(triangle)) continue;
    std::ranges::replace(triangle, gone, kept);
    if (has_repeated_corner(triangle)) {
      --triangles_left_;
    } else {
      fans_[kept].push_back(t);
    }
  }
  mesh_.vertices[kept] = target;
  quadrics_[kept] = quadrics_[kept] + quadrics_[gone];
  on_border_[kept] = on_border_[kept] || on_border_[gone];
}

Mesh QuadricMesh::finish() && {
  std::erase_if(mesh_.triangles, has_repeated_corner);
  remove_unused_vertices(mesh_);
  return std::move(mesh_);
}

}  // namespace kiln
