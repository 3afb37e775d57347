#include "cook/solid.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "cook/adjacency.h"
#include "cook/collapse.h"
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
  std::ranges::sort(faces);
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  return faces.size() > before;
}

std::vector<Solid> split_shells(const Solid& solid, const Components& components) {
  std::vector<Solid> shells(components.count);
  for (std::size_t t = 0; t < solid.faces.size(); ++t) {
    Solid& shell = shells[components.of_triangle[t]];
    shell.mesh.triangles.push_back(solid.mesh.triangles[t]);
    shell.faces.push_back(solid.faces[t]);
  }
  std::vector<std::int32_t> owner(solid.mesh.vertices.size(), -1);
  std::vector<std::int32_t> number(solid.mesh.vertices.size());
  for (std::int32_t s = 0; s < components.count; ++s) {
    Meshd& mesh = shells[s].mesh;
    for (Triangle& triangle : mesh.triangles) {
      for (std::int32_t& vertex : triangle) {
        if (owner[vertex] != s) {
          owner[vertex] = s;
          number[vertex] = static_cast<std::int32_t>(mesh.vertices.size());
          mesh.vertices.push_back(solid.mesh.vertices[vertex]);
        }
        vertex = number[vertex];
      }
    }
  }
  return shells;
}

struct MeasuredShell {
  Solid solid;
  double volume;
  Boundsd box;
};

/// The smallest shell around a cavity, or null.
MeasuredShell* shell_around(const MeasuredShell& cavity, std::vector<MeasuredShell>& shells,
                            double tolerance) {
  const Meshd& mesh = cavity.solid.mesh;
  const auto [a, b, c] = mesh.triangles[0];
  const Vec3d point = (mesh.vertices[a] + mesh.vertices[b] + mesh.vertices[c]) / 3;
  MeasuredShell* best = nullptr;
  for (MeasuredShell& shell : shells) {
    if (shell.volume <= -cavity.volume || (best != nullptr && best->volume <= shell.volume) ||
        !contains(inflated(shell.box, tolerance), cavity.box)) {
      continue;
    }
    if (encloses(shell.solid.mesh, point)) best = &shell;
  }
  return best;
}

}  // namespace

Solid solid_of(const Mesh& mesh) {
  Solid solid{.mesh = {.triangles = mesh.triangles}};
  solid.mesh.vertices.reserve(mesh.vertices.size());
  for (const Vec3f& vertex : mesh.vertices) solid.mesh.vertices.push_back(to_double(vertex));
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

void drop_unused_vertices(Meshd& mesh) {
  std::vector<std::int32_t> number(mesh.vertices.size(), -1);
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::int32_t vertex : triangle) number[vertex] = 0;
  }
  std::int32_t kept = 0;
  for (std::size_t v = 0; v < number.size(); ++v) {
    if (number[v] < 0) continue;
    mesh.vertices[kept] = mesh.vertices[v];
    number[v] = kept++;
  }
  mesh.vertices.resize(kept);
  for (Triangle& triangle : mesh.triangles) {
    for (std::int32_t& vertex : triangle) vertex = number[vertex];
  }
}

// Counts the triangles above the point. Each edge is judged once, from its lower vertex, so a ray
// through an edge meets exactly one of its triangles.
bool encloses(const Meshd& mesh, const Vec3d& point) {
  const auto side = [&](std::int32_t from, std::int32_t to) {
    const Vec3d a = mesh.vertices[min(from, to)] - point;
    const Vec3d b = mesh.vertices[max(from, to)] - point;
    double turn = a.x * b.y - a.y * b.x;
    if (turn == 0) turn = a.y != b.y ? a.y - b.y : b.x - a.x;
    return (turn > 0 ? 1 : (turn < 0 ? -1 : 0)) * (from < to ? 1 : -1);
  };
  int winding = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const int facing = side(a, b);
    if (facing != side(b, c) || facing != side(c, a)) continue;
    const Vec3d& corner = mesh.vertices[a];
    const Vec3d normal = cross(mesh.vertices[b] - corner, mesh.vertices[c] - corner);
    if (facing * dot(normal, corner - point) > 0) winding += facing;
  }
  return winding > 0;
}

std::vector<Solid> separate_pieces(const Solid& solid, double tolerance) {
  std::vector<MeasuredShell> shells;
  std::vector<MeasuredShell> cavities;
  const Components components = components_by_edge(build_adjacency(solid.mesh.triangles));
  for (Solid& shell : split_shells(solid, components)) {
    const MassProperties mass = mass_properties(shell.mesh);
    const Boundsd box = bounds_of(shell.mesh);
    if (abs(mass.volume) <= 0.5 * tolerance * mass.area || min_component(box.size()) <= tolerance) {
      continue;
    }
    (mass.volume > 0 ? shells : cavities).push_back({std::move(shell), mass.volume, box});
  }
  std::vector<MeasuredShell*> hosts;
  hosts.reserve(cavities.size());
  for (const MeasuredShell& cavity : cavities) {
    hosts.push_back(shell_around(cavity, shells, tolerance));
  }
  std::vector<Solid> pieces;
  for (std::size_t i = 0; i < cavities.size(); ++i) {
    if (hosts[i] != nullptr) {
      append(hosts[i]->solid, cavities[i].solid);
    } else {
      pieces.push_back(std::move(cavities[i].solid));
    }
  }
  for (MeasuredShell& shell : shells) pieces.push_back(std::move(shell.solid));
  return pieces;
}

}  // namespace kiln
