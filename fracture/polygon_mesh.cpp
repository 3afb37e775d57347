#include "fracture/polygon_mesh.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace kiln {
namespace {

class LevelSplitter {
 public:
  LevelSplitter(std::vector<Vec3d>& vertices, std::vector<double> levels, double tolerance)
      : vertices_(vertices), levels_(std::move(levels)) {
    for (double& level : levels_) {
      const double whole = std::floor(level + 0.5);
      if (abs(level - whole) <= tolerance) level = whole;
    }
  }

  /// Peels from the lowest level up, so the two faces at an edge divide it in the same steps.
  void split(PolygonMesh::Face face, std::vector<PolygonMesh::Face>& parts) {
    const auto level_of = [&](std::int32_t vertex) { return levels_[vertex]; };
    const auto [lowest, highest] = std::ranges::minmax(face.corners, {}, level_of);
    const auto first = static_cast<std::int64_t>(std::floor(levels_[lowest])) + 1;
    for (std::int64_t level = first; static_cast<double>(level) < levels_[highest]; ++level) {
      parts.push_back({peel(face.corners, static_cast<double>(level)), face.label});
    }
    parts.push_back(std::move(face));
  }

 private:
  std::int32_t crossing(std::int32_t below, std::int32_t above, double level) {
    const auto [found, is_new] =
        crossings_.try_emplace({below, above}, static_cast<std::int32_t>(vertices_.size()));
    if (is_new) {
      const double share = (level - levels_[below]) / (levels_[above] - levels_[below]);
      vertices_.push_back(vertices_[below] + (vertices_[above] - vertices_[below]) * share);
      levels_.push_back(level);
    }
    return found->second;
  }

  /// Returns the part below the level, and leaves the rest.
  Loop peel(Loop& corners, double level) {
    Loop ring;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const std::int32_t a = corners[i];
      const std::int32_t b = corners[(i + 1) % corners.size()];
      ring.push_back(a);
      if (levels_[a] < level && levels_[b] > level) ring.push_back(crossing(a, b, level));
      if (levels_[a] > level && levels_[b] < level) ring.push_back(crossing(b, a, level));
    }
    const auto is_below = [&](std::int32_t vertex) { return levels_[vertex] < level; };
    std::ranges::rotate(
        ring, std::ranges::find_if(ring, [&](std::int32_t v) { return levels_[v] > level; }));
    const auto start = std::ranges::find_if(ring, is_below);
    const auto stop = std::find_if_not(start, ring.end(), is_below);
    Loop below(start - 1, stop + 1);
    ring.erase(start, stop);
    corners = std::move(ring);
    return below;
  }

  std::vector<Vec3d>& vertices_;
  std::vector<double> levels_;
  std::map<std::array<std::int32_t, 2>, std::int32_t> crossings_;
};

PolyhedronEdge leaving(const PolyhedronEdge& edge, std::int32_t vertex) {
  return edge.from == vertex ? edge : PolyhedronEdge{edge.to, edge.from, edge.right, edge.left};
}

void drop_lone_vertices(Polyhedron& polyhedron) {
  std::vector<std::int32_t> number(polyhedron.vertices.size(), -1);
  std::vector<Vec3d> kept;
  for (PolyhedronEdge& edge : polyhedron.edges) {
    for (std::int32_t* end : {&edge.from, &edge.to}) {
      if (number[*end] < 0) {
        number[*end] = static_cast<std::int32_t>(kept.size());
        kept.push_back(polyhedron.vertices[*end]);
      }
      *end = number[*end];
    }
  }
  polyhedron.vertices = std::move(kept);
}

}  // namespace

PolygonMesh::PolygonMesh(const Solid& solid) : vertices(solid.mesh.vertices) {
  faces.reserve(solid.faces.size());
  for (std::size_t t = 0; t < solid.faces.size(); ++t) {
    const Triangle& triangle = solid.mesh.triangles[t];
    faces.push_back({{triangle.begin(), triangle.end()}, solid.faces[t]});
  }
}

void PolygonMesh::split_at_whole_levels(std::vector<double> levels, double tolerance) {
  LevelSplitter splitter(vertices, std::move(levels), tolerance);
  for (Face& face : std::exchange(faces, {})) splitter.split(std::move(face), faces);
}

Vec3d PolygonMesh::middle(const Face& face) const {
  Vec3d sum{};
  for (const std::int32_t corner : face.corners) sum += vertices[corner];
  return sum / static_cast<double>(face.corners.size());
}

Polyhedron PolygonMesh::polyhedron() const {
  Solid fans{.mesh = {.vertices = vertices}};
  for (const auto& [corners, label] : faces) {
    for (std::size_t k = 2; k < corners.size(); ++k) {
      fans.mesh.triangles.push_back({corners[0], corners[k - 1], corners[k]});
      fans.faces.push_back(label);
    }
  }
  return polyhedron_of(fans.mesh, fans.faces);
}

void straighten_edges(Polyhedron& polyhedron, double tolerance) {
  std::vector<PolyhedronEdge>& edges = polyhedron.edges;
  std::vector<std::vector<std::int32_t>> edges_at(polyhedron.vertices.size());
  for (std::int32_t e = 0; e < std::ssize(edges); ++e) {
    edges_at[edges[e].from].push_back(e);
    edges_at[edges[e].to].push_back(e);
  }
  for (std::int32_t vertex = 0; vertex < std::ssize(edges_at); ++vertex) {
    if (edges_at[vertex].size() != 2) continue;
    const std::int32_t kept = edges_at[vertex][0];
    const std::int32_t gone = edges_at[vertex][1];
    const PolyhedronEdge back = leaving(edges[kept], vertex);
    const PolyhedronEdge on = leaving(edges[gone], vertex);
    const Vec3d span = polyhedron.vertices[on.to] - polyhedron.vertices[back.to];
    const Vec3d offset = polyhedron.vertices[vertex] - polyhedron.vertices[back.to];
    if (back.to == on.to || length(cross(span, offset)) > tolerance * length(span)) continue;
    edges[kept] = {back.to, on.to, on.left, on.right};
    edges[gone].from = -1;
    std::ranges::replace(edges_at[on.to], gone, kept);
  }
  std::erase_if(edges, [](const PolyhedronEdge& edge) { return edge.from < 0; });
  drop_lone_vertices(polyhedron);
}

}  // namespace kiln
