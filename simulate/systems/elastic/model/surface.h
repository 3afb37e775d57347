// What a deformable collides by, and the topology of the BVH over it. All episodes share it.
#pragma once

#include <vector>

#include "simulate/systems/deformable/plan/rest_mesh.h"

namespace kiln::elastic {

/// A triangle, a segment or a point. Each vertex and edge of a surface has one primitive as its
/// owner, so that a search meets each pair of features once.
struct Primitive {
  std::int32_t points[3];  ///< Edge k runs from corner k to the next.
  std::uint8_t corners;
  std::uint8_t owned_points, owned_edges;  ///< A bit for each.
  std::int32_t source;                     ///< Its number in the recorded triangles.
};

/// The BVH is a complete binary tree, in which node i has the children 2 i and 2 i + 1. It is
/// refitted, never rebuilt.
struct Surface {
  Range leaf_primitives(std::int32_t node) const {
    const auto end_of = [&](std::int64_t leaf) {
      return static_cast<std::int32_t>(leaf * std::ssize(primitives) / leaves);
    };
    return {end_of(node - leaves), end_of(node - leaves + 1) - end_of(node - leaves)};
  }
  /// Whether two nodes of one level, or one by itself, form a patch that cannot touch itself
  /// unless it is sharply curved.
  bool is_one_patch(std::int32_t a, std::int32_t b) const;

  std::vector<Vec3d> rest;  ///< Of each point, in its own frame [m]. A rod's lie along x, unrolled.
  std::vector<std::int32_t> welds;  ///< For each point, the lowest that is sewn to it.
  std::vector<deformable::Embedding> embeddings;  ///< For each point. Empty if those are the nodes.
  std::vector<Primitive> primitives;
  bool is_closed = false;  ///< Each edge has a triangle on both sides, once the seams are sewn.
  std::int32_t leaves = 1;
  std::vector<std::vector<std::int32_t>> patches;  ///< For each node: see is_one_patch().
};

/// The weights are float, and do not quite sum to 1.
template <class PositionOf>
Vec3d embedded_point(const deformable::Embedding& own, PositionOf position_of) {
  const Vec3d& first = position_of(own.nodes[0]);
  Vec3d sum{};
  for (int k = 1; k < 4; ++k) sum += (position_of(own.nodes[k]) - first) * own.weights[k];
  return first + sum;
}

inline deformable::Embedding lone_node(std::int32_t node) {
  return {{node, node, node, node}, {1, 0, 0, 0}};
}

inline deformable::Embedding embedding_of(const Surface& surface, std::int32_t point) {
  return surface.embeddings.empty() ? lone_node(point) : surface.embeddings[point];
}

/// Calls `visit(node, weight)`. The first weight is what the others leave of 1.
template <class Visit>
KILN_INLINE void for_nodes(const deformable::Embedding& own, Visit visit) {
  visit(own.nodes[0], 1 - (double{own.weights[1]} + own.weights[2] + own.weights[3]));
  for (int k = 1; k < 4 && own.weights[0] != 1; ++k) visit(own.nodes[k], double{own.weights[k]});
}

void place_points(const Surface& surface, const Vec3d* nodes, std::vector<Vec3d>& points);

/// Of a closed surface. It is negative if the triangles face inward [m^3].
double enclosed_volume(const Surface& surface, const Vec3d* points);
/// Adds `factor` times each point's third of its triangles' area vectors.
void add_point_areas(const Surface& surface, const Vec3d* points, double factor, Vec3d* areas);

/// `is_convex_sheet` says that no part of its outline can slide over another in its plane.
Surface make_surface(const deformable::RestMesh& mesh, bool is_convex_sheet,
                     std::span<const std::array<std::int32_t, 2>> seams);

}  // namespace kiln::elastic
