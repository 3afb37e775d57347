// Convex hulls, through Qhull. Every function may be called from many threads at once.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/asset.h"
#include "cook/mesh.h"

namespace kiln {

/// A convex polygon of a hull. No vertex of the hull has dot(normal, vertex) above `offset` by more
/// than rounding to float32 explains.
struct ConvexFace {
  Vec3d normal{};  ///< Unit, outward.
  double offset = 0;
  std::vector<std::int32_t> corners;  ///< Counter-clockwise seen from outside.
};

/// A closed solid of positive volume: each edge has two faces, and each vertex at least three.
struct ConvexHull {
  std::vector<Vec3d> vertices;       ///< Input points, in input order, unless `thickened`.
  std::vector<std::int32_t> source;  ///< For each vertex: the input point that it came from.
  std::vector<ConvexFace> faces;     ///< Those coplanar to about 1e-6 of the size are merged.
  /// The input was flat, a line or a point, and was given a thickness of 1e-4 of its size.
  bool thickened = false;
};

/// The hull of finite points; it is empty only if there are none.
///
/// With `max_vertices` above 0 (at least 4 are kept), it is the hull of a subset of the points that
/// is chosen to lose little volume, so it lies inside the full hull.
ConvexHull convex_hull(std::span<const Vec3d> points, int max_vertices = 0);
ConvexHull convex_hull(std::span<const Vec3f> points, int max_vertices = 0);

/// The hull's vertices, with each face as a fan of triangles.
Meshd hull_mesh(const ConvexHull& hull);

double hull_volume(const ConvexHull& hull);

/// The vertices as an asset stores them.
Hull to_hull(const ConvexHull& hull);

}  // namespace kiln
