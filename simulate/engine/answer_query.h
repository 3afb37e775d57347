// Rays, sweeps and overlaps on the host, for a frame or a program.
#pragma once

#include "simulate/engine/colliders.h"
#include "simulate/engine/query_params.h"

namespace kiln {

/// A ray or sweep gives its first hit; an overlap gives its deepest. World frame.
struct QueryResult {
  std::int32_t body = -1;  ///< A column, or -1 when nothing was found.
  std::int32_t count = 0;  ///< How many bodies lie on the whole path, or overlap the shape.
  /// To the hit, or the whole way on a miss. For an overlap, the separation, which is negative [m].
  float distance = 0;
  Vec3d position{};              ///< On the surface of the body that was found [m].
  Vec3f normal{};                ///< Unit, out of that surface.
  std::int32_t deformable = -1;  ///< If that is what was found. `count` includes those.

  bool is_hit() const { return body >= 0 || deformable >= 0; }
};

/// Gives an episode in the host's memory a BVH over its colliders as they lie now. Without `sort`
/// it keeps the order of the last call, which changes only the speed.
void build_query_bvh(const Colliders& episode, bool sort);

/// `episode` must have a BVH from build_query_bvh(). Ties go to the lowest collider.
QueryResult answer_query(const Colliders& episode, const QueryParams& query);

}  // namespace kiln
