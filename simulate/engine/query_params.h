// The sampled parameters of a scene query. Each is answered in every recorded frame.
#pragma once

#include <cstdint>

#include "simulate/engine/body_params.h"

namespace kiln {

enum class QueryType : std::int32_t { raycast, sweep, overlap };

struct QueryParams {
  QueryType type = QueryType::raycast;
  /// The column that the query moves with. It never finds it, nor the chunks bonded to it.
  std::int32_t body = world_body;
  Posed pose = Posed::identity();  ///< The ray's origin or the shape, in that body's frame.
  Vec3f direction{1, 0, 0};        ///< A unit vector in that body's frame.
  float distance = 0;              ///< How far a ray or a sweep goes [m].
  Shape shape;                     ///< Convex. A ray has none.
  std::uint32_t mask = ~0U;        ///< It finds colliders whose group shares a bit with this.
  bool triggers = false;           ///< Whether it finds triggers too.
};

}  // namespace kiln
