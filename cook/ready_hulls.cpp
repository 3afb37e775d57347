#include "cook/ready_hulls.h"

#include "cook/adjacency.h"
#include "cook/convex_hull.h"
#include "cook/mass.h"

namespace kiln {
namespace {

/// The share of their hulls that convex parts fill. Tools round the vertices that they write, and
/// some leave a face out.
constexpr double least_convex_fill = 0.95;

std::vector<Mesh> connected_parts(const Mesh& mesh, const Components& components) {
  std::vector<Mesh> parts(components.count);
  std::vector<std::int32_t> number_in_part(mesh.vertices.size(), -1);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    Mesh& part = parts[components.of_triangle[t]];
    for (std::int32_t& vertex : part.triangles.emplace_back(mesh.triangles[t])) {
      if (number_in_part[vertex] < 0) {
        number_in_part[vertex] = static_cast<std::int32_t>(part.vertices.size());
        part.vertices.push_back(mesh.vertices[vertex]);
      }
      vertex = number_in_part[vertex];
    }
  }
  return parts;
}

}  // namespace

std::vector<Hull> hulls_of_convex_parts(const Mesh& mesh, int max_hulls, int max_vertices) {
  const Components components = components_by_vertex(mesh.triangles);
  if (components.count < 2 || components.count > max_hulls) return {};
  const std::vector<Mesh> parts = connected_parts(mesh, components);
  double filled = 0;
  double covered = 0;
  for (const Mesh& part : parts) {
    const ConvexHull hull = convex_hull(part.vertices);
    const double volume = hull_volume(hull);
    covered += volume;
    if (!hull.thickened) filled += min(abs(mass_properties(part).volume), volume);
  }
  if (filled < least_convex_fill * covered) return {};
  std::vector<Hull> hulls;
  hulls.reserve(parts.size());
  for (const Mesh& part : parts) hulls.push_back(to_hull(convex_hull(part.vertices, max_vertices)));
  return hulls;
}

}  // namespace kiln
