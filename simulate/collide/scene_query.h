// Answers a query against all the colliders of an episode.
#pragma once

#include "simulate/arrays.h"

namespace kiln {

/// A ray or sweep gives its first hit; an overlap gives its deepest. World frame.
struct QueryResult {
  std::int32_t body = -1;  ///< A column, or -1 when nothing was found.
  std::int32_t count = 0;  ///< How many bodies lie on the whole path, or overlap the shape.
  /// To the hit, or the whole way on a miss. For an overlap, the separation, which is negative [m].
  float distance = 0;
  Vec3d position{};  ///< On the body that was found.
  Vec3f normal{};    ///< Out of it.
};

/// `episode` holds one env on the host. Ties go to the lowest collider.
QueryResult answer_query(const Arrays& episode, const QueryParams& query);

}  // namespace kiln
