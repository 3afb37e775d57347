// The tetrahedra of a soft body, and the surface that it collides by.
#include <algorithm>

#include "cook/mass.h"
#include "cook/tet_boundary.h"
#include "cook/tetrahedra.h"
#include "simulate/systems/deformable/plan/rest_mesh.h"

namespace kiln::deformable {
namespace {

/// Lumps volumes at the nodes, and bounds each node's eigenvalue by the mean of its cells' bounds:
/// Flanagan and Belytschko 1984, "Eigenvalues and Stable Time Steps for the Uniform Strain
/// Hexahedron and Quadrilateral".
void lump_cells(RestMesh& rest_mesh) {
  rest_mesh.measures.resize(rest_mesh.nodes.size());
  std::vector<double> mu(rest_mesh.nodes.size());
  std::vector<double> lambda(rest_mesh.nodes.size());
  for (const auto& cell : rest_mesh.cells) {
    const Mat3d g = cell_gradients(rest_mesh, cell);
    const double volume = 1 / (6 * determinant(g));
    if (!(volume > 0 && volume < 1e300)) {
      throw InputError({}, "a tetrahedron is flat or inverted", "cook the mesh again");
    }
    const Vec3d first = g.x + g.y + g.z;
    const Mat3d spread = transposed(g) * g + outer(first, first);
    const Mat3d squared = spread * spread;
    const double largest = sqrt(sqrt(trace(squared * squared)));
    for (const std::int32_t node : cell) {
      rest_mesh.measures[node] += volume / 4;
      mu[node] += 2 * largest * volume;
      lambda[node] += trace(spread) * volume;
    }
  }
  for (std::size_t node = 0; node < mu.size(); ++node) {
    if (rest_mesh.measures[node] == 0) {
      throw InputError({}, "a node belongs to no tetrahedron", "cook the mesh again");
    }
    rest_mesh.eigenvalues.mu = max(rest_mesh.eigenvalues.mu, mu[node] / rest_mesh.measures[node]);
    rest_mesh.eigenvalues.lambda =
        max(rest_mesh.eigenvalues.lambda, lambda[node] / rest_mesh.measures[node]);
  }
}

/// The cells of a slender round bar shrink to fit its section. Were they long as well, the mesher
/// would twist and shorten the bar to mend their shape [m].
double longest_cell(const Mesh& mesh) {
  const Vec3d size = to_double(bounds_of(mesh).size());
  const double middle = size.x + size.y + size.z - min_component(size) - max_component(size);
  const bool is_round = mass_properties(mesh).volume < 0.9 * size.x * size.y * size.z;
  return is_round ? 1.25 * middle : 1e300;
}

}  // namespace

RestMesh solid_rest_mesh(const SampledEntry& body, const Asset* asset, bool is_implicit) {
  const auto& keys = keys_of<SoftBodyKeys>();
  if (asset == nullptr && !body.has(keys.shape)) {
    throw InputError({}, "it has no shape", "add 'shape: {type: box, size: 1}' or 'asset: NAME'");
  }
  const Mesh mesh = asset != nullptr ? asset->mesh : filled_shape_mesh(body[keys.shape]);
  TetMesh tets = asset != nullptr && !body.has(keys.resolution) ? asset->tets : TetMesh{};
  if (tets.cells.empty()) {
    require_volume(mesh);
    const double size = body.has(keys.resolution)
                            ? body[keys.resolution]
                            : 0.1 * max_component(to_double(bounds_of(mesh).size()));
    tets = tetrahedralize(mesh, is_implicit ? min(size, longest_cell(mesh)) : size);
  }
  RestMesh rest_mesh{
      .method = body.option<int>(keys.model) == 0 ? Method::corotated : Method::neo_hookean,
      .nodes = std::move(tets.vertices),
      .cells = std::move(tets.cells)};
  lump_cells(rest_mesh);
  const double shortfall = mass_properties(mesh).volume / rest_mesh.measure();
  if (abs(shortfall - 1) > 1e-4 && shortfall > 0.5 && shortfall < 3)
    rest_mesh.shortfall = shortfall;
  for (const BoundaryFace& face : boundary_faces(rest_mesh.cells))
    rest_mesh.surface.push_back(face.corners);
  rest_mesh.feature_size = median_edge(rest_mesh.nodes, rest_mesh.surface);
  if (asset == nullptr || mesh.triangles.size() <= rest_mesh.surface.size()) return rest_mesh;

  rest_mesh.surface = mesh.triangles;
  rest_mesh.embedded = mesh.vertices;
  rest_mesh.feature_size = median_edge(mesh.vertices, mesh.triangles);
  for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    Embedding& embedding = rest_mesh.embeddings.emplace_back();
    std::ranges::copy(rest_mesh.cells[tets.embedding_cell[vertex]], embedding.nodes);
    std::ranges::copy(tets.embedding_weights[vertex], embedding.weights);
  }
  return rest_mesh;
}

}  // namespace kiln::deformable
