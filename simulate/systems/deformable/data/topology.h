// The topology of cloths, soft bodies and particles, shared by all envs. Indices are env-local.
//
// A node has mass. A point collides: it is a node, or is embedded in a tetrahedron and numbered
// after all nodes. A cell is a tetrahedron. Nodes and elements lie in blocks of eight, and each
// block belongs to one deformable, its owner. Rest lengths are at scale 1.
#pragma once

#include <cstdint>

#include "core/lane_access.h"
#include "core/span.h"

namespace kiln::deformable {

/// In the order of the words of the `method`, `model` and `type` keys, one after the other.
enum class Method : std::int32_t {
  forward_euler,
  semi_implicit,
  implicit,
  pbd,
  jacobi,
  xpbd,
  membrane,
  corotated,
  neo_hookean,
  rod,
  fluid,
  granular,
};

KILN_INLINE bool is_cloth(Method method) { return method <= Method::membrane; }
KILN_INLINE bool is_particles(Method method) { return method >= Method::fluid; }

/// A node's vector, and a scalar that kernels load with it. Each array says what the scalar is.
template <class T>
struct NodeVector {
  Vec3<T> vector;
  T extra;
};

struct Deformable {
  Method method;
  Range nodes;
  Range points;             ///< Its nodes, unless it carries a finer surface.
  Range cells;              ///< Tetrahedra, counted in lanes.
  std::int32_t iterations;  ///< In each sub-step.
  bool self_collides, inflated, records_stress;
};

template <int Corners>
struct ElementBlock {
  std::int32_t owner;
  std::int32_t count;              ///< The other lanes repeat the first.
  std::int32_t first_edge_vector;  ///< The first of its Corners - 1 edge vectors.
  std::int32_t first_impulse;      ///< The first of its Corners * block_lanes impulse slots.
  std::int32_t nodes[Corners][block_lanes];
};

enum class EdgeKind : std::int32_t { stretch, shear, bend };

struct EdgeBlock {
  ElementBlock<2> ends;
  EdgeKind kind;
  Block length;  ///< Rest length [m].
  Block weight;  ///< Its stiffness over the cloth's; for `jacobi`, its share of a full projection.
};

/// Two triangles on the edge from corner 0 to corner 1.
struct HingeBlock {
  ElementBlock<4> ends;
  Block weight;        ///< Multiplies the bending stiffness.
  Block cosine, sine;  ///< Of the dihedral angle at rest.
  Block thinnest;      ///< The lower clamp on each triangle's (height / edge)^2.
};

/// A triangle. In its own plane, its rest edge vectors are (base, 0) and (apex_x, height) [m].
struct FaceBlock {
  ElementBlock<3> ends;
  Block weight;  ///< 1/2 where two triangulations overlay each other.
  Block inverse_base, apex_x, inverse_height;
};

struct CellBlock {
  ElementBlock<4> ends;
  Block volume;              ///< At rest [m^3].
  Vec3<Block> gradients[3];  ///< Shape-function gradients of corners 1 to 3, at rest [1/m].
};

struct EdgeVectorEnds {
  std::int32_t from, to;
};

/// A point as a barycentric combination of nodes.
struct Embedding {
  std::int32_t nodes[4];
  float weights[4];
};

/// A surface's triangle, edge or point. Unused corners are -1.
struct Primitive {
  std::int32_t points[3];
  std::int32_t owner;
};

/// `deformable` does not collide with the body `other`, or if that is negative, deformable ~other.
struct CollisionExclusion {
  std::int32_t deformable, other;
};

inline constexpr int max_edge_colours = 64;
inline constexpr int max_primitive_levels = 8;

/// An eight-way BVH over primitives in a fixed order. It is refitted, never rebuilt.
struct PrimitiveBvh {
  Range primitives;
  std::int32_t levels;
  Range level[max_primitive_levels];  ///< Leaves first.
};

/// Counts for one env. Elements are counted in blocks.
struct DeformableSizes {
  std::int32_t count, nodes, points, edge_vectors, impulse_slots, attachments;
  Range particles;  ///< The last nodes. The very last is never present.
  Range explicit_springs, iterated_springs, coloured_edges;
  std::int32_t hinges, membranes, aero_faces, cells, stressed_cells;
  std::int32_t spring_iterations, edge_iterations, colours;
  std::int32_t colour_starts[max_edge_colours + 1];
  PrimitiveBvh triangles, edges;
  std::int32_t bvh_nodes;
  std::int32_t pairs;         ///< Capacity for surface pairs; 0 if no surfaces can collide.
  std::int32_t pair_batches;  ///< The number of work items that the pairs are divided among.
  std::int32_t neighbours;    ///< Capacity of each particle's neighbour list.
  std::int32_t grid_cells;    ///< The size of the spatial hash: a power of two.
  bool has_emitters, has_grains, has_tension, has_pressure, has_inner_damping;
  bool has_traits;  ///< Particles differ, or act on each other by more than pressure and viscosity.

  /// One for each point, and then one for each triangle.
  KILN_INLINE std::int32_t contact_caches() const { return points + triangles.primitives.count; }
};

struct DeformableView {
  Span<const Deformable> all;           ///< [deformables]
  Span<const std::int32_t> owners;      ///< [nodes / 8]. The deformable of each block.
  Span<const NodeVector<float>> rest;   ///< [points]. Rest position in its owner's frame [m].
  Span<const float> measures;           ///< [nodes]. Lumped rest area [m^2] or volume [m^3].
  Span<const std::uint8_t> collidable;  ///< [points]. Whether the point collides.
  Span<const Embedding> embeddings;     ///< [points - nodes]
  Span<const EdgeVectorEnds> edge_vector_ends;  ///< [edge vectors, 8]
  Span<const EdgeBlock> edges;                  ///< [edge blocks]
  Span<const HingeBlock> hinges;                ///< [hinges]
  Span<const FaceBlock> faces;  ///< [membranes + aero faces]. Wind and pressure act on the latter.
  Span<const CellBlock> cells;  ///< [cells]
  Span<const Range> forces;     ///< [nodes]. Range in `corners` of its explicit forces.
  Span<const Range> springs;    ///< [nodes]. Range in `corners` of its iterated springs.
  Span<const std::int32_t> corners;  ///< [element corners]. Index into Arrays::corner_impulses.
  Span<const Primitive> primitives;  ///< [triangles + edges]
  Span<const CollisionExclusion> exclusions;  ///< [exclusions]

  KILN_INLINE std::int32_t owner_of(std::int32_t point) const {
    const std::int32_t nodes = measures.size;
    return owners[(point < nodes ? point : embeddings[point - nodes].nodes[0]) / block_lanes];
  }
  KILN_INLINE bool excludes(std::int32_t deformable, std::int32_t other) const {
    for (const CollisionExclusion& exclusion : exclusions) {
      if (exclusion.deformable == deformable && exclusion.other == other) return true;
    }
    return false;
  }
};

}  // namespace kiln::deformable
