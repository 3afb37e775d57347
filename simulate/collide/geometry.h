// The hulls and triangle meshes that shapes name, as flat read-only arrays.
#pragma once

#include <cstdint>
#include <memory>

#include "core/bounds.h"
#include "core/span.h"

namespace kiln {

class CustomShape;

/// So that a byte can name a vertex.
inline constexpr int max_hull_vertices = 255;

/// Four of a hull's vertices, laid out for SIMD. The last block repeats the last vertex.
struct alignas(16) VertexBlock {
  float x[4], y[4], z[4];
};

/// A hull's few items in `GeometryView::hull_links`, counted from its `first_link`.
struct LinkRange {
  std::uint16_t first, count;
};

struct HullVertex {
  Vec3f position;
  LinkRange faces;  ///< Those that meet here.
};

struct HullFace {
  Vec3f normal;       ///< Unit, outward.
  LinkRange corners;  ///< Counter-clockwise seen from outside.
};

/// A convex polyhedron before its shape's scale. Its links count from its own first vertex or face.
struct HullGeometry {
  Range vertices;
  Range faces;
  std::int32_t first_block;
  std::int32_t first_link;
  Vec3f center;        ///< Of the volume.
  float inner_radius;  ///< Of a ball about `center` inside the hull.
  float outer_radius;  ///< Of a ball about `center` around it.
};

/// Indices are into `GeometryView::mesh_vertices`.
struct MeshTriangle {
  std::int32_t corners[3];
  /// The far corner of the neighbour across each edge; -1 if the edge has not exactly one.
  std::int32_t wings[3];
  std::int32_t source;  ///< Its number in the mesh that was added.
};

/// A node of a bounding volume hierarchy. Nodes lie in depth-first order, so a walk needs no stack.
struct MeshNode {
  Boundsf bounds;
  std::int32_t triangle_count;  ///< 0 for an inner node.
  std::int32_t link;            ///< A leaf's first triangle; the node after an inner one's subtree.
};

struct MeshGeometry {
  Range vertices;
  Range triangles;
  Range nodes;
  std::int32_t custom = -1;  ///< The plug-in's shape that it is the surface of.
};

struct GeometryView {
  Span<const HullGeometry> hulls;
  Span<const VertexBlock> hull_blocks;
  Span<const HullVertex> hull_vertices;
  Span<const HullFace> hull_faces;
  Span<const std::uint16_t> hull_links;
  Span<const MeshGeometry> meshes;
  Span<const Vec3f> mesh_vertices;
  Span<const MeshTriangle> mesh_triangles;
  Span<const MeshNode> mesh_nodes;
  const std::shared_ptr<const CustomShape>* customs;  ///< In the host's memory.
};

}  // namespace kiln
