#include "cook/collapse.h"

#include <algorithm>
#include <iterator>

#include "cook/lists.h"
#include "core/union_find.h"

namespace kiln {
namespace {

using VertexPair = std::array<std::int32_t, 2>;

class ShortEdgeCollapser {
 public:
  ShortEdgeCollapser(Meshd& mesh, const std::vector<VertexPair>& edges)
      : triangles_(mesh.triangles), merged_(mesh.vertices.size()), around_(mesh.vertices.size()) {
    std::vector<bool> involved(mesh.vertices.size(), false);
    for (const auto& [a, b] : edges) involved[a] = involved[b] = true;
    for (std::int32_t t = 0; t < std::ssize(triangles_); ++t) {
      for (const std::int32_t vertex : triangles_[t]) {
        if (involved[vertex]) around_[vertex].push_back(t);
      }
    }
  }

  /// Returns whether the edge is gone. A removed triangle's corners become -1.
  bool collapse(const VertexPair& edge) {
    const std::int32_t a = merged_.find(edge[0]);
    const std::int32_t b = merged_.find(edge[1]);
    if (a == b) return true;
    // The link condition: the ends have no common neighbour but the two across the edge.
    std::vector<std::int32_t> common;
    std::ranges::set_intersection(vertices_around(a), vertices_around(b),
                                  std::back_inserter(common));
    if (common.size() != 4) return false;

    const std::int32_t kept = min(a, b);
    const std::int32_t gone = max(a, b);
    for (const std::int32_t t : around_[gone]) {
      Triangle& triangle = triangles_[t];
      if (triangle[0] < 0 || std::ranges::count(triangle, kept) > 0) {
        triangle = {-1, -1, -1};
      } else {
        std::ranges::replace(triangle, gone, kept);
        around_[kept].push_back(t);
      }
    }
    merged_.join(a, b);
    return true;
  }

 private:
  /// Sorted, with the vertex itself.
  [[nodiscard]] std::vector<std::int32_t> vertices_around(std::int32_t vertex) const {
    std::vector<std::int32_t> result;
    for (const std::int32_t t : around_[vertex]) {
      const Triangle& triangle = triangles_[t];
      if (triangle[0] >= 0) result.insert(result.end(), triangle.begin(), triangle.end());
    }
    sort_distinct(result);
    return result;
  }

  std::vector<Triangle>& triangles_;
  DisjointSets merged_;
  std::vector<std::vector<std::int32_t>> around_;
};

std::vector<VertexPair> edges_within(const Meshd& mesh, double tolerance) {
  std::vector<VertexPair> edges;
  for (const Triangle& triangle : mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      const std::int32_t a = triangle[k];
      const std::int32_t b = triangle[(k + 1) % 3];
      if (a < b && length_squared(mesh.vertices[a] - mesh.vertices[b]) <= tolerance * tolerance) {
        edges.push_back({a, b});
      }
    }
  }
  return edges;
}

}  // namespace

void collapse_short_edges(Solid& solid, double tolerance) {
  std::vector<VertexPair> edges = edges_within(solid.mesh, tolerance);
  if (edges.empty()) return;
  ShortEdgeCollapser collapser(solid.mesh, edges);
  // One collapse can clear the way for another.
  for (std::size_t before = 0; before != edges.size();) {
    before = edges.size();
    std::vector<VertexPair> blocked;
    for (const VertexPair& edge : edges) {
      if (!collapser.collapse(edge)) blocked.push_back(edge);
    }
    edges = std::move(blocked);
  }
  std::size_t kept = 0;
  for (std::size_t t = 0; t < solid.faces.size(); ++t) {
    if (solid.mesh.triangles[t][0] < 0) continue;
    solid.mesh.triangles[kept] = solid.mesh.triangles[t];
    solid.faces[kept++] = solid.faces[t];
  }
  solid.mesh.triangles.resize(kept);
  solid.faces.resize(kept);
}

}  // namespace kiln
