#pragma once

#include <cstdint>
#include <vector>

#include "cook/solid.h"
#include "cook/triangulate.h"

namespace kiln {

/// A closed surface of convex polygons, which splitting leaves closed and in its place.
struct PolygonMesh {
  struct Face {
    Loop corners;
    std::int32_t label;
  };

  explicit PolygonMesh(const Solid& solid);

  /// `levels` gives a linear function at each vertex. Faces are split wherever it is a whole
  /// number; a vertex within `tolerance` of one is on it.
  void split_at_whole_levels(std::vector<double> levels, double tolerance);

  [[nodiscard]] Vec3d middle(const Face& face) const;

  /// Faces with the same label become one.
  [[nodiscard]] Polyhedron polyhedron() const;

  std::vector<Vec3d> vertices;
  std::vector<Face> faces;
};

/// Removes the vertices that only divide a straight edge.
void straighten_edges(Polyhedron& polyhedron, double tolerance);

}  // namespace kiln
