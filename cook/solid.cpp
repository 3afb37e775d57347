#include "cook/solid.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "cook/adjacency.h"
#include "cook/collapse.h"
#include "cook/lists.h"
#include "cook/triangulate.h"

namespace kiln {
namespace {

/// One side of an edge.
struct FaceSide {
  std::int32_t face, from, to;

  auto operator<=>(const FaceSide&) const = default;
};

std::vector<FaceSide> sorted_face_sides(const Polyhedron& polyhedron) {
  std::vector<FaceSide> sides;
  sides.reserve(2 * polyhedron.edges.size());
  for (const PolyhedronEdge& edge : polyhedron.edges) {
    sides.push_back({edge.left, edge.from, edge.to});
    sides.push_back({edge.right, edge.to, edge.from});
  }
  std::sort(sides.begin(), sides.end());
  return sides;
}

class FaceMesher {
 public:
  explicit FaceMesher(const Polyhedron& polyhedron)
      : polyhedron_(polyhedron), sides_(sorted_face_sides(polyhedron)) {}

  /// The faces in `fanned`, which is sorted, become fans round new vertices.
  Solid run(const std::vector<std::int32_t>& fanned) {
    Solid solid{.mesh = {.vertices = polyhedron_.vertices}};
    solid.mesh.triangles.reserve(2 * solid.mesh.vertices.size());
    used_.assign(sides_.size(), false);
    place_.assign(solid.mesh.vertices.size(), -1);
    for (std::size_t first = 0, end = 0; first < sides_.size(); first = end) {
      const std::int32_t face = sides_[first].face;
      while (end < sides_.size() && sides_[end].face == face) ++end;
      const std::span<const Loop> loops = trace_loops(first, end);
      if (std::ranges::binary_search(fanned, face)) {
        for (const Loop& loop : loops) add_fan(loop, solid.mesh);
      } else {
        triangulate(solid.mesh.vertices, loops, solid.mesh.triangles);
      }
      solid.faces.resize(solid.mesh.triangles.size(), face);
    }
    return solid;
  }

 private:
  static void add_fan(const Loop& loop, Meshd& mesh) {
    if (loop.size() < 3) return;
    const auto hub = static_cast<std::int32_t>(mesh.vertices.size());
    Vec3d sum{};
    for (std::size_t i = 0; i < loop.size(); ++i) {
      sum += mesh.vertices[loop[i]];
      mesh.triangles.push_back({loop[i], loop[(i + 1) % loop.size()], hub});
    }
    mesh.vertices.push_back(sum / static_cast<double>(loop.size()));
  }

  /// Walks the sides of one face. A loop ends as soon as it meets itself, so none repeats a vertex.
  std::span<const Loop> trace_loops(std::size_t first, std::size_t end) {
    std::size_t count = 0;
    const std::span face(&sides_[first], end - first);
    for (std::size_t start = first; start < end; ++start) {
      for (std::size_t side = start; !used_[side];) {
        used_[side] = true;
        place_[sides_[side].from] = static_cast<std::int32_t>(path_.size());
        path_.push_back(sides_[side].from);
        const std::int32_t to = sides_[side].to;
        if (place_[to] >= 0) close_loop(place_[to], count++);
        if (path_.empty()) break;
        side = first + (std::ranges::lower_bound(face, to, {}, &FaceSide::from) - face.begin());
        while (used_[side]) ++side;
      }
    }
    return {loops_.data(), count};
  }

  void close_loop(std::int32_t start, std::size_t loop) {
    if (loop == loops_.size()) loops_.emplace_back();
    loops_[loop].assign(path_.begin() + start, path_.end());
    for (const std::int32_t vertex : loops_[loop]) place_[vertex] = -1;
    path_.resize(start);
  }

  const Polyhedron& polyhedron_;
  std::vector<FaceSide> sides_;
  std::vector<bool> used_;
  std::vector<std::int32_t> place_;  ///< Where each vertex is in `path_`, or -1.
  Loop path_;
  std::vector<Loop> loops_;
};

/// Adds to the sorted `faces` those with an edge that does not have exactly two triangles.
bool add_faulty_faces(const Solid& solid, std::vector<std::int32_t>& faces) {
  const std::size_t before = faces.size();
  const EdgeRings rings = edge_rings(solid.mesh.triangles);
  for (std::int32_t half = 0; half < std::ssize(rings); ++half) {
    const bool is_point =
        edge_start(solid.mesh.triangles, half) == edge_end(solid.mesh.triangles, half);
    if (is_point || rings[rings[half]] != half) faces.push_back(solid.faces[half / 3]);
  }
  sort_distinct(faces);
  return faces.size() > before;
}

}  // namespace

Solid solid_of(const Mesh& mesh) {
  Solid solid{.mesh = {widened(mesh.vertices), mesh.triangles}};
  solid.faces.resize(mesh.triangles.size());
  std::iota(solid.faces.begin(), solid.faces.end(), 0);
  return solid;
}

Solid solid_of(const Polyhedron& polyhedron, double tolerance) {
  FaceMesher mesher(polyhedron);
  std::vector<std::int32_t> fanned;
  Solid solid = mesher.run(fanned);
  // Where a surface crosses itself, two faces can choose the same diagonal. A fan has none.
  while (add_faulty_faces(solid, fanned)) solid = mesher.run(fanned);
  collapse_short_edges(solid, tolerance);
  return solid;
}

double cut_tolerance(const Boundsd& box, const MassProperties& mass) {
  const double size = max_component(box.size());
  return 0x1p-23 * (mass.volume > 0 ? min(size, 40 * mass.volume / mass.area) : size);
}

void append(Solid& solid, const Solid& other) {
  const auto first = static_cast<std::int32_t>(solid.mesh.vertices.size());
  solid.mesh.vertices.insert(solid.mesh.vertices.end(), other.mesh.vertices.begin(),
                             other.mesh.vertices.end());
  for (const auto& [a, b, c] : other.mesh.triangles) {
    solid.mesh.triangles.push_back({first + a, first + b, first + c});
  }
  solid.faces.insert(solid.faces.end(), other.faces.begin(), other.faces.end());
}

}  // namespace kiln
