// One deformable's nodes and elements, in its own frame and numbering, before a model lays them
// out.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "cook/asset.h"
#include "simulate/deformable/keys.h"
#include "simulate/deformable/topology.h"

namespace kiln {

template <int Corners>
struct FabricElement {
  std::array<std::int32_t, Corners> nodes;
  double weight = 1;
};

struct FabricEdge : FabricElement<2> {
  EdgeKind kind = EdgeKind::stretch;
  std::int32_t family = 0;  ///< Edges of different families never share a colour.
};

/// Bounds on the square of the highest frequency, for a unit of each stiffness and of density.
struct FabricRates {
  double edges[3] = {};  ///< By EdgeKind.
  double bending = 0, mu = 0, lambda = 0;
};

struct Fabric {
  Method method = Method::xpbd;
  std::vector<Vec3f> nodes;
  std::vector<double> measures;  ///< Each node's area or volume.
  std::vector<FabricEdge> edges;
  std::vector<FabricElement<4>> hinges;
  std::vector<FabricElement<3>> faces, membranes;
  std::vector<std::array<std::int32_t, 4>> cells;
  std::vector<Triangle> surface;  ///< Of `embedded` if there are any, or else of the nodes.
  std::vector<Vec3f> embedded;
  std::vector<Embedding> embeddings;
  std::vector<double> births;  ///< Of emitted particles [s].
  double feature = 0;          ///< A typical edge of the surface, or the spacing of particles [m].
  FabricRates rates;

  Vec3d at(std::int32_t node) const { return to_double(nodes[node]); }
  double measure() const;
};

/// `mesh` is the asset's, or null for a grid.
Fabric cloth_fabric(const Drawn& cloth, const Mesh* mesh);
Fabric solid_fabric(const Drawn& body, const Asset* asset);
Fabric particle_fabric(const Drawn& particles, const Asset* asset);

/// The closed surface of a shape. A compound's parts are simply put together.
Mesh filled_shape_mesh(const Drawn& shape);
/// Throws InputError, with no location, unless the mesh bounds a volume.
void require_volume(const Mesh& mesh);
double median_edge(std::span<const Vec3f> vertices, std::span<const Triangle> triangles);

/// Of the weights of a tetrahedron's corners 1 to 3.
Mat3d cell_gradients(const Fabric& fabric, const std::array<std::int32_t, 4>& cell);

/// The nodes and weights of the place in a fabric that is nearest to a point, with the nodes at
/// `places`.
Embedding nearest_place(const Fabric& fabric, std::span<const Vec3d> places, const Vec3d& point);

}  // namespace kiln
