#include "simulate/systems/deformable/plan/rest_mesh.h"

#include <algorithm>
#include <numeric>

#include "cook/adjacency.h"
#include "cook/mass.h"
#include "cook/triangle_tree.h"
#include "simulate/geometry/shape_mesh.h"
#include "simulate/scene/build_shape.h"

namespace kiln::deformable {
namespace {

void append_shape_mesh(const SampledEntry& shape, const Posed& pose, Mesh& whole) {
  const auto& keys = keys_of<ShapeKeys>();
  const auto type = shape.option<ShapeWord>(keys.type);
  if (type == ShapeWord::plane || type == ShapeWord::heightfield) {
    throw InputError(shape.where(), "a plane or a heightfield has no inside to fill", "use a box");
  }
  for (const Entry& entry : shape[keys.parts]) {
    const SampledEntry part = shape.nested(entry);
    append_shape_mesh(part[keys_of<PartKeys>().shape], pose * keys_of<PartKeys>().pose.read(part),
                      whole);
  }
  if (type == ShapeWord::compound) return;
  GeometryStore store;
  const std::int32_t geometry = store_shape_geometry(shape.entry(), store);
  const Mesh mesh = shape_mesh(store.view(), read_shape(shape, geometry));
  const auto first = static_cast<std::int32_t>(whole.vertices.size());
  for (const Vec3f& vertex : mesh.vertices) {
    whole.vertices.push_back(to_float(transform(pose, to_double(vertex))));
  }
  for (const auto& [a, b, c] : mesh.triangles) {
    whole.triangles.push_back({first + a, first + b, first + c});
  }
}

}  // namespace

double RestMesh::measure() const { return std::accumulate(measures.begin(), measures.end(), 0.0); }

Mesh filled_shape_mesh(const SampledEntry& shape) {
  Mesh mesh;
  append_shape_mesh(shape, Posed::identity(), mesh);
  return mesh;
}

void require_volume(const Mesh& mesh) {
  if (find_edge_faults(mesh.triangles, edge_rings(mesh.triangles)).balanced &&
      mass_properties(mesh).volume > 0) {
    return;
  }
  throw InputError({}, "its mesh is open, so it has no inside",
                   "cook it with --solidify (in a scene, 'solidify: true')");
}

double median_edge(std::span<const Vec3f> vertices, std::span<const Triangle> triangles) {
  std::vector<double> shortest;
  shortest.reserve(triangles.size());
  for (const Triangle& triangle : triangles) {
    const auto side = [&](int k) {
      return length(to_double(vertices[triangle[k]]) - to_double(vertices[triangle[(k + 1) % 3]]));
    };
    shortest.push_back(min(min(side(0), side(1)), side(2)));
  }
  std::ranges::sort(shortest);
  return shortest[shortest.size() / 2];
}

Mat3d cell_gradients(const RestMesh& rest_mesh, const std::array<std::int32_t, 4>& cell) {
  const auto side = [&](int k) { return rest_mesh.at(cell[k]) - rest_mesh.at(cell[0]); };
  return transposed(inverse(Mat3d{side(1), side(2), side(3)}));
}

Embedding nearest_embedding(const RestMesh& rest_mesh, std::span<const Vec3d> places,
                            const Vec3d& point) {
  Embedding best{};
  double least = 1e300;
  const auto consider = [&](const std::array<std::int32_t, 4>& nodes, double first,
                            const Vec3d& others) {
    Vec3d place = places[nodes[0]] * first;
    for (int k = 0; k < 3; ++k) place += places[nodes[k + 1]] * others[k];
    if (!(length_squared(place - point) < least)) return;
    least = length_squared(place - point);
    const Vec3f rest = to_float(others);
    best = {{nodes[0], nodes[1], nodes[2], nodes[3]},
            {static_cast<float>(first), rest.x, rest.y, rest.z}};
  };
  const auto consider_triangle = [&](std::int32_t a, std::int32_t b, std::int32_t c) {
    const Vec3d weights = nearest_weights({places[a], places[b], places[c]}, point);
    consider({a, b, c, a}, weights.x, {weights.y, weights.z, 0});
  };
  for (const auto& cell : rest_mesh.cells) {
    const auto side = [&](int k) { return places[cell[k]] - places[cell[0]]; };
    const Vec3d weights =
        transposed_times(inverse(Mat3d{side(1), side(2), side(3)}), point - places[cell[0]]);
    const double first = 1 - weights.x - weights.y - weights.z;
    if (min(first, min_component(weights)) >= 0) consider(cell, first, weights);
    for (int k = 0; k < 4; ++k) consider_triangle(cell[k], cell[(k + 1) % 4], cell[(k + 2) % 4]);
  }
  for (const auto& face : rest_mesh.faces)
    consider_triangle(face.nodes[0], face.nodes[1], face.nodes[2]);
  for (std::int32_t a = 0; rest_mesh.method == Method::rod && a + 1 < std::ssize(places); ++a) {
    const Vec3d side = places[a + 1] - places[a];
    const double along = clamp(dot(point - places[a], side) / length_squared(side), 0.0, 1.0);
    consider({a, a + 1, a, a}, 1 - along, {along, 0, 0});
  }
  return best;
}

}  // namespace kiln::deformable
