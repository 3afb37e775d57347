// One deformable's nodes and elements, in its own frame and numbering, before a model lays them
// out.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "cook/asset.h"
#include "simulate/systems/deformable/data/topology.h"
#include "simulate/systems/deformable/plan/keys.h"

namespace kiln::deformable {

/// Which system steps a deformable: this one, `elastic` or `liquid`.
enum class Solution : std::uint8_t { substeps, implicit, grid };

template <int Corners>
struct RestElement {
  std::array<std::int32_t, Corners> nodes;
  double weight = 1;
};

struct RestEdge : RestElement<2> {
  EdgeKind kind = EdgeKind::stretch;
  std::int32_t family = 0;  ///< Edges of different families never share a colour.
};

/// Bounds on the largest eigenvalue (squared angular frequency), for unit stiffness and density.
struct EigenvalueBounds {
  double edges[3] = {};  ///< By EdgeKind.
  double bending = 0, mu = 0, lambda = 0;
};

struct RestMesh {
  Method method = Method::xpbd;
  std::vector<Vec3f> nodes;
  std::vector<double> measures;  ///< Each node's lumped length [m], area [m^2] or volume [m^3].
  std::vector<RestEdge> edges;
  std::vector<RestElement<4>> hinges;
  std::vector<RestElement<3>> faces, membranes;
  std::vector<std::array<std::int32_t, 4>> cells;
  /// Indices into `embedded` if there are any, or else into `nodes`.
  std::vector<Triangle> surface;
  std::vector<Vec3f> embedded;
  std::vector<Embedding> embeddings;
  std::vector<double> births;  ///< The emission time of each particle, if there is an emitter [s].
  double feature_size = 0;     ///< A typical edge of the surface, or the spacing of particles [m].
  /// The volume of a solid over that of its cells, which cut off its curves. The implicit solver
  /// scales its density and its moduli by this.
  double shortfall = 1;
  EigenvalueBounds eigenvalues;

  Vec3d at(std::int32_t node) const { return to_double(nodes[node]); }
  double measure() const;
};

/// `mesh` is the asset's, or null for a grid.
RestMesh cloth_rest_mesh(const SampledEntry& cloth, const Mesh* mesh, Solution solution);
RestMesh rod_rest_mesh(const SampledEntry& rod);
RestMesh solid_rest_mesh(const SampledEntry& body, const Asset* asset, bool is_implicit);
RestMesh particle_rest_mesh(const SampledEntry& particles, const Asset* asset);

/// The closed surface of a shape. A compound's parts are simply put together.
Mesh filled_shape_mesh(const SampledEntry& shape);
/// Throws InputError, with no location, unless the mesh bounds a volume.
void require_volume(const Mesh& mesh);
double median_edge(std::span<const Vec3f> vertices, std::span<const Triangle> triangles);

/// The shape-function gradients of a tetrahedron's corners 1 to 3, as rows [1/m].
Mat3d cell_gradients(const RestMesh& rest_mesh, const std::array<std::int32_t, 4>& cell);

/// The embedding of the mesh's closest point to `point`, with its nodes at `places`.
Embedding nearest_embedding(const RestMesh& rest_mesh, std::span<const Vec3d> places,
                            const Vec3d& point);

}  // namespace kiln::deformable
