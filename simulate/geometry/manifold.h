#pragma once

#include <cstdint>

#include "core/vector.h"

namespace kiln {

inline constexpr int max_manifold_points = 4;

/// A convex shape's contacts with a mesh are clustered by normal into this many manifolds.
inline constexpr int max_mesh_manifolds = 4;

struct ManifoldPoint {
  Vec3f position;    ///< On the surface of shape B.
  float separation;  ///< From A's surface along the normal; negative when they overlap [m].
};

/// Where two shapes touch or nearly touch.
///
/// Frame: that of shape B, which is always convex. Near the origin of the smaller shape, float32
/// keeps its precision however large a plane or mesh A is.
struct Manifold {
  Vec3f normal;  ///< From A to B.
  std::int32_t count;
  ManifoldPoint points[max_manifold_points];
};

}  // namespace kiln
