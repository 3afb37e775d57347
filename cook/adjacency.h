// Which triangles share edges and vertices. Edge k of triangle t is the half-edge 3 t + k.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

inline std::int32_t edge_start(std::span<const Triangle> triangles, std::int32_t half_edge) {
  return triangles[half_edge / 3][half_edge % 3];
}
inline std::int32_t edge_end(std::span<const Triangle> triangles, std::int32_t half_edge) {
  return triangles[half_edge / 3][(half_edge + 1) % 3];
}
/// The corner that is not on the edge.
inline std::int32_t edge_apex(std::span<const Triangle> triangles, std::int32_t half_edge) {
  return triangles[half_edge / 3][(half_edge + 2) % 3];
}

/// For each half-edge, the next one that joins the same two vertices, in either direction. Each
/// ring rises and then wraps to its lowest. An open edge's ring has one member, a manifold edge's
/// two.
using EdgeRings = std::vector<std::int32_t>;
EdgeRings edge_rings(std::span<const Triangle> triangles);

/// For each triangle, the neighbour across each edge; -1 at an open or non-manifold edge.
using Adjacency = std::vector<std::array<std::int32_t, 3>>;
Adjacency build_adjacency(std::span<const Triangle> triangles);
Adjacency adjacency_from_rings(const EdgeRings& rings);

/// The edges that keep a mesh from being closed, each as one of its half-edges.
struct EdgeFaults {
  std::vector<std::int32_t> open;         ///< With one triangle.
  std::vector<std::int32_t> nonmanifold;  ///< With three or more.
  std::vector<std::int32_t> miswound;     ///< With two that run the same way.
  /// As many triangles run each way along every edge, so the mesh bounds a volume. Unlike a closed
  /// mesh, it may have parts that touch along an edge.
  bool balanced = true;

  [[nodiscard]] bool none() const {
    return open.empty() && nonmanifold.empty() && miswound.empty();
  }
};
EdgeFaults find_edge_faults(std::span<const Triangle> triangles, const EdgeRings& rings);

/// There are triangles, and every edge has exactly two, which run opposite ways along it.
bool is_closed(std::span<const Triangle> triangles);

/// Numbered in the order of their first triangles.
struct Components {
  std::int32_t count = 0;
  std::vector<std::int32_t> of_triangle;
};

/// Triangles that are neighbours belong together.
Components components_by_edge(const Adjacency& adjacency);

/// Triangles that share a vertex belong together.
Components components_by_vertex(std::span<const Triangle> triangles);

}  // namespace kiln
