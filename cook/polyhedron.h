// A solid in the form that plane cuts work on, and the cut itself.
//
// A face is only a label that edges carry. It may be concave, have holes or be in several pieces,
// and is not triangulated between cuts, so cuts leave no vertices that the shape does not need.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "cook/mesh.h"
#include "core/bounds.h"

namespace kiln {

/// The points with dot(normal, point) <= offset. The normal is a unit vector.
struct HalfSpace {
  Vec3d normal{};
  double offset = 0;

  [[nodiscard]] double height(const Vec3d& point) const { return dot(normal, point) - offset; }
  [[nodiscard]] HalfSpace opposite() const { return {-normal, -offset}; }

  /// An arbitrary order, to break ties by.
  [[nodiscard]] std::array<double, 4> key() const { return {normal.x, normal.y, normal.z, offset}; }
};

/// The points whose coordinate on `axis` is at most `limit`.
HalfSpace axis_half_space(int axis, double limit);

/// The label beyond an open edge.
inline constexpr std::int32_t no_face = std::numeric_limits<std::int32_t>::min();

/// Seen from outside, `left` is the face that runs from `from` to `to`, and `right` runs back.
struct PolyhedronEdge {
  std::int32_t from, to, left, right;
};

/// Edges with the same label must lie in one plane.
struct Polyhedron {
  std::vector<Vec3d> vertices;
  std::vector<PolyhedronEdge> edges;

  [[nodiscard]] bool empty() const { return edges.empty(); }
  [[nodiscard]] Boundsd bounds() const;
};

/// `faces` has a label for each triangle. Triangles with the same label become one face.
Polyhedron polyhedron_of(const Meshd& mesh, std::span<const std::int32_t> faces);

/// The faces are labelled -1 to -6.
Polyhedron box_polyhedron(const Boundsd& box);

/// Keeps the part inside `keep`, and closes the cut with the face `cap`, a label not yet in use.
/// With `no_face` it stays open. Returns whether anything was cut away.
///
/// Each vertex is in or out, once and for all its faces, so the result is closed by construction,
/// even if the surface crosses itself. Vertices within `tolerance` of the plane are on it: the cut
/// runs through them, and leaves edges of zero length there.
bool clip(Polyhedron& polyhedron, const HalfSpace& keep, std::int32_t cap, double tolerance);

}  // namespace kiln
