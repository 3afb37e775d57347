#include "cook/solid_pieces.h"

#include <algorithm>
#include <utility>

#include "cook/adjacency.h"

namespace kiln {
namespace {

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
