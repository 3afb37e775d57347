// The tetrahedra of a soft body, and the surface that it collides by.
#include <algorithm>

#include "cook/mass.h"
#include "cook/tet_boundary.h"
#include "cook/tetrahedra.h"
#include "simulate/deformable/fabric.h"

namespace kiln {
namespace {

/// A node is no faster than the mean of its cells, each of which obeys Flanagan and Belytschko
/// 1984, "Eigenvalues and Stable Time Steps for the Uniform Strain Hexahedron and Quadrilateral".
void weigh_cells(Fabric& fabric) {
  fabric.measures.resize(fabric.nodes.size());
  std::vector<double> mu(fabric.nodes.size());
  std::vector<double> lambda(fabric.nodes.size());
  for (const auto& cell : fabric.cells) {
    const Mat3d g = cell_gradients(fabric, cell);
    const double volume = 1 / (6 * determinant(g));
    if (!(volume > 0 && volume < 1e300)) {
      throw InputError({}, "a tetrahedron is flat or inverted", "cook the mesh again");
    }
    const Vec3d first = g.x + g.y + g.z;
    const Mat3d spread = transposed(g) * g + outer(first, first);
    const Mat3d squared = spread * spread;
    const double largest = sqrt(sqrt(trace(squared * squared)));
    for (const std::int32_t node : cell) {
      fabric.measures[node] += volume / 4;
      mu[node] += 2 * largest * volume;
      lambda[node] += trace(spread) * volume;
    }
  }
  for (std::size_t node = 0; node < mu.size(); ++node) {
    if (fabric.measures[node] == 0) {
      throw InputError({}, "a node belongs to no tetrahedron", "cook the mesh again");
    }
    fabric.rates.mu = max(fabric.rates.mu, mu[node] / fabric.measures[node]);
    fabric.rates.lambda = max(fabric.rates.lambda, lambda[node] / fabric.measures[node]);
  }
}

}  // namespace

Fabric solid_fabric(const Drawn& body, const Asset* asset) {
  const auto& keys = keys_of<SoftBodyKeys>();
  if (asset == nullptr && !body.has(keys.shape)) {
    throw InputError({}, "it has no shape", "add 'shape: {type: box, size: 1}' or 'asset: NAME'");
  }
  const Mesh mesh = asset != nullptr ? asset->mesh : filled_shape_mesh(body[keys.shape]);
  TetMesh tets = asset != nullptr && !body.has(keys.resolution) ? asset->tets : TetMesh{};
  if (tets.cells.empty()) {
    require_volume(mesh);
    tets = tetrahedralize(mesh, body.has(keys.resolution)
                                    ? body[keys.resolution]
                                    : 0.1 * max_component(to_double(bounds_of(mesh).size())));
  }
  Fabric fabric{
      .method = body.option<int>(keys.model) == 0 ? Method::corotated : Method::neo_hookean,
      .nodes = std::move(tets.vertices),
      .cells = std::move(tets.cells)};
  weigh_cells(fabric);
  for (const BoundaryFace& face : boundary_faces(fabric.cells))
    fabric.surface.push_back(face.corners);
  fabric.feature = median_edge(fabric.nodes, fabric.surface);
  if (asset == nullptr || mesh.triangles.size() <= fabric.surface.size()) return fabric;

  fabric.surface = mesh.triangles;
  fabric.embedded = mesh.vertices;
  fabric.feature = median_edge(mesh.vertices, mesh.triangles);
  for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    Embedding& embedding = fabric.embeddings.emplace_back();
    std::ranges::copy(fabric.cells[tets.embedding_cell[vertex]], embedding.nodes);
    std::ranges::copy(tets.embedding_weights[vertex], embedding.weights);
  }
  return fabric;
}

}  // namespace kiln
