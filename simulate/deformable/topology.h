// What all episodes share of their cloths, soft bodies and particles. Indices are local to the env.
//
// A node has mass. A point collides: it is a node, or is embedded in a tetrahedron and numbered
// after all nodes. Nodes and elements lie in blocks of eight, and a block has one owner.
#pragma once

#include <cstdint>

#include "core/lane_access.h"
#include "core/span.h"

namespace kiln {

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
  fluid,
  granular,
};

KILN_INLINE bool is_cloth(Method method) { return method <= Method::membrane; }
KILN_INLINE bool is_particles(Method method) { return method >= Method::fluid; }

/// A node's vector, with a number that kernels want along with it.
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
  std::int32_t count;       ///< The other lanes repeat the first.
  std::int32_t first_span;  ///< Of Corners - 1, from the first corner to each other.
  std::int32_t first_push;  ///< Of Corners runs of `block_lanes`.
  std::int32_t nodes[Corners][block_lanes];
};

enum class EdgeKind : std::int32_t { stretch, shear, bend };

struct EdgeBlock {
  ElementBlock<2> ends;
  EdgeKind kind;
  Block length;  ///< At rest [m].
  Block weight;  ///< Its stiffness over the cloth's; for `jacobi`, its share of a full projection.
};

/// Two triangles on the edge from corner 0 to corner 1.
struct HingeBlock {
  ElementBlock<4> ends;
  Block weight;
  Block cosine, sine;  ///< Of the angle at rest.
  Block thinnest;      ///< A triangle counts as at least this, in (height / edge)^2.
};

/// At rest its sides are (base, 0) and (lean, height).
struct FaceBlock {
  ElementBlock<3> ends;
  Block weight;  ///< 1/2 where two triangulations overlay each other.
  Block inverse_base, lean, inverse_height;
};

struct CellBlock {
  ElementBlock<4> ends;
  Block volume;
  Vec3<Block> gradients[3];  ///< Of the weights of corners 1 to 3, at rest [1/m].
};

struct SpanEnds {
  std::int32_t from, to;
};

struct Embedding {
  std::int32_t nodes[4];
  float weights[4];
};

/// A surface's triangle, or with two corners its edge.
struct Primitive {
  std::int32_t points[3];
  std::int32_t owner;
};

/// A deformable that does not collide with a column, or with the deformable ~other.
struct Exemption {
  std::int32_t deformable, other;
};

inline constexpr int max_edge_colours = 64;
inline constexpr int max_primitive_levels = 8;

/// Primitives in a fixed order, eight to a node.
struct PrimitiveTree {
  Range primitives;
  std::int32_t levels;
  Range level[max_primitive_levels];  ///< Leaves first.
};

/// For each env. Elements are counted in blocks.
struct DeformableSizes {
  std::int32_t count, nodes, points, spans, pushes, attachments;
  Range particles;  ///< The last nodes. The very last is never present.
  Range explicit_springs, iterated_springs, coloured_edges;
  std::int32_t hinges, membranes, sails, cells, stressed_cells;
  std::int32_t spring_iterations, edge_iterations, colours;
  std::int32_t colour_starts[max_edge_colours + 1];
  PrimitiveTree triangles, edges;
  std::int32_t tree_nodes;
  std::int32_t pairs;        ///< The capacity; 0 if nothing can meet.
  std::int32_t pair_shares;  ///< How many items go over them.
  std::int32_t neighbours;   ///< The capacity of each particle.
  std::int32_t grid_cells;   ///< A power of two.
  bool has_emitters, has_grains, has_tension, has_pressure, has_inner_damping;
  bool has_traits;  ///< Particles differ, or act on each other by more than pressure and viscosity.

  /// Points, and then triangles, feel for rigid bodies.
  KILN_INLINE std::int32_t feelers() const { return points + triangles.primitives.count; }
};

struct DeformableView {
  Span<const Deformable> all;
  Span<const std::int32_t> owners;     ///< For each block of nodes.
  Span<const NodeVector<float>> rest;  ///< For each point, in its owner's frame.
  Span<const float> measures;          ///< For each node, its share of the area or volume.
  Span<const std::uint8_t> exposed;    ///< For each point, whether it collides.
  Span<const Embedding> embeddings;
  Span<const SpanEnds> span_ends;
  Span<const EdgeBlock> edges;
  Span<const HingeBlock> hinges;
  Span<const FaceBlock> faces;  ///< Membranes, then the sails that wind and pressure act on.
  Span<const CellBlock> cells;
  Span<const Range> forces;          ///< For each node, in `corners`: what acts once in a sub-step.
  Span<const Range> springs;         ///< Likewise, for iterated springs.
  Span<const std::int32_t> corners;  ///< Into Arrays::corner_pushes.
  Span<const Primitive> primitives;
  Span<const Exemption> exemptions;

  KILN_INLINE std::int32_t owner_of(std::int32_t point) const {
    const std::int32_t nodes = measures.size;
    return owners[(point < nodes ? point : embeddings[point - nodes].nodes[0]) / block_lanes];
  }
  KILN_INLINE bool exempts(std::int32_t deformable, std::int32_t other) const {
    for (const Exemption& exemption : exemptions) {
      if (exemption.deformable == deformable && exemption.other == other) return true;
    }
    return false;
  }
};

}  // namespace kiln
