// The vertices of a rod, along a polyline.
#include <fmt/core.h>

#include "cook/lists.h"
#include "simulate/systems/deformable/plan/rest_mesh.h"

namespace kiln::deformable {
namespace {

std::vector<Vec3d> evenly_along(const std::vector<Vec3d>& corners, std::int64_t segments) {
  std::vector<double> arcs{0};
  for (std::size_t i = 1; i < corners.size(); ++i)
    arcs.push_back(arcs.back() + length(corners[i] - corners[i - 1]));
  std::vector<Vec3d> vertices;
  std::size_t end = 1;
  for (std::int64_t i = 0; i < segments; ++i) {
    const double arc = arcs.back() * static_cast<double>(i) / static_cast<double>(segments);
    while (end + 1 < arcs.size() && arcs[end] <= arc) ++end;
    const double share = (arc - arcs[end - 1]) / max(arcs[end] - arcs[end - 1], 1e-300);
    vertices.push_back(corners[end - 1] + (corners[end] - corners[end - 1]) * share);
  }
  vertices.push_back(corners.back());
  return vertices;
}

}  // namespace

RestMesh rod_rest_mesh(const SampledEntry& rod) {
  constexpr int usual_segments = 20;
  const auto& keys = keys_of<RodKeys>();
  std::vector<Vec3d> vertices = rod.points(keys.points);
  if (vertices.size() < 2) {
    throw InputError(rod.where(keys.points), "a rod needs two points or more",
                     "for example, 'points: [[0, 0, 1], [1, 0, 1]]'");
  }
  if (rod.has(keys.segments) || vertices.size() == 2)
    vertices = evenly_along(vertices, rod.has(keys.segments) ? rod[keys.segments] : usual_segments);
  RestMesh rest_mesh{.method = Method::rod, .nodes = narrowed(vertices)};
  rest_mesh.measures.resize(vertices.size());
  for (std::int32_t i = 1; i < std::ssize(vertices); ++i) {
    const Vec3d side = rest_mesh.at(i) - rest_mesh.at(i - 1);
    if (!(length(side) > 1e-7)) {
      throw InputError(rod.where(keys.points),
                       fmt::format("the rod's vertices {} and {} coincide", i - 1, i),
                       "remove a repeated point, or use fewer segments");
    }
    if (i > 1 &&
        dot(normalized(side), normalized(rest_mesh.at(i - 1) - rest_mesh.at(i - 2))) < -0.999) {
      throw InputError(rod.where(keys.points),
                       fmt::format("the rod turns straight back at its vertex {}", i - 1),
                       "give the bend some width");
    }
    rest_mesh.measures[i - 1] += length(side) / 2;
    rest_mesh.measures[i] += length(side) / 2;
  }
  rest_mesh.feature_size = rest_mesh.measure() / static_cast<double>(vertices.size() - 1);
  return rest_mesh;
}

}  // namespace kiln::deformable
