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
  Vec3f center;        ///< The centroid.
  float inner_radius;  ///< Inscribed radius about `center`.
  float outer_radius;  ///< Bounding radius about `center`.
};

/// Indices are into `GeometryView::mesh_vertices`.
struct MeshTriangle {
  std::int32_t corners[3];
  /// The far corner of the neighbour across each edge; -1 if the edge has not exactly one.
  std::int32_t opposite_vertices[3];
  std::int32_t source;  ///< Its number in the mesh that was added.
};

/// A node of a mesh's BVH. Nodes lie in depth-first order, so a walk needs no stack.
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
  Span<const HullGeometry> hulls;           ///< [hulls]. Each has a run of the four arrays below.
  Span<const VertexBlock> hull_blocks;      ///< [hull vertices / 4], padded for each hull [m].
  Span<const HullVertex> hull_vertices;     ///< [hull vertices], before scale [m].
  Span<const HullFace> hull_faces;          ///< [hull faces]
  Span<const std::uint16_t> hull_links;     ///< [2 x face corners]. Adjacency: see LinkRange.
  Span<const MeshGeometry> meshes;          ///< [meshes]. Each has a run of the three arrays below.
  Span<const Vec3f> mesh_vertices;          ///< [mesh vertices], before scale [m].
  Span<const MeshTriangle> mesh_triangles;  ///< [triangles], in the order of the BVH's leaves.
  Span<const MeshNode> mesh_nodes;          ///< [BVH nodes]
  const std::shared_ptr<const CustomShape>* customs;  ///< [custom shapes], in the host's memory.
};

}  // namespace kiln
