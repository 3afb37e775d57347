#include "simulate/collide/scene_query.h"

#include "simulate/collide/queries.h"

namespace kiln {
namespace {

/// A query in the world frame.
struct PlacedQuery {
  Posed pose;
  Vec3d path;
  double radius;  ///< Of a ball about the origin that holds the shape.
};

PlacedQuery place_query(const Arrays& episode, const QueryParams& query) {
  Posed carrier = Posed::identity();
  if (query.body != world_body) {
    const Body& body = episode.bodies[episode.carriers[query.body]];
    carrier = {body_origin(body), to_double(body.motion.orientation)};
  }
  const double reach = query.type == QueryType::overlap ? 0 : query.distance;
  const double radius = query.type == QueryType::raycast
                            ? 0
                            : length(shape_center(episode.geometry, query.shape)) +
                                  outer_radius(episode.geometry, query.shape);
  return {carrier * query.pose, rotate(carrier.orientation, to_double(query.direction)) * reach,
          radius};
}

bool passes_near(const PlacedQuery& query, const Vec3d& center, double radius) {
  const Vec3d offset = center - query.pose.position;
  const double squared = length_squared(query.path);
  const double along = squared > 0 ? clamp(dot(offset, query.path) / squared, 0.0, 1.0) : 0;
  const double reach = (radius + query.radius) * 1.001;
  return length_squared(offset - query.path * along) <= reach * reach;
}

/// `target` is the pose of the collider's shape.
bool query_collider(const Arrays& episode, const QueryParams& query, const PlacedQuery& placed,
                    const Shape& shape, const Posed& target, QueryResult& found) {
  const Posed local = inverse(target) * placed.pose;
  const Posef start{to_float(local.position), to_float(local.orientation)};
  const Vec3f path = to_float(unrotate(target.orientation, placed.path));
  Hit hit{};
  if (query.type == QueryType::overlap) {
    Distance deepest{};
    if (!distance(episode.geometry, shape, query.shape, start, 0, deepest)) return false;
    hit = {0, deepest.point, deepest.normal, deepest.triangle};
    found.distance = deepest.separation;
  } else {
    if (query.type == QueryType::raycast
            ? !raycast(episode.geometry, shape, start.position, path, hit)
            : !sweep(episode.geometry, shape, query.shape, start, path, {}, hit)) {
      return false;
    }
    found.distance = hit.fraction * query.distance;
  }
  found.position = transform(target, to_double(hit.point));
  found.normal = rotate(to_float(target.orientation), hit.normal);
  return true;
}

}  // namespace

QueryResult answer_query(const Arrays& episode, const QueryParams& query) {
  const PlacedQuery placed = place_query(episode, query);
  const std::int32_t own = query.body == world_body ? -1 : episode.carriers[query.body];
  QueryResult best{.distance = query.type == QueryType::overlap ? 0 : query.distance};
  std::int32_t count = 0;
  std::int32_t last_counted = -1;
  for (const Collider& collider : episode.colliders) {
    if (collider.column < 0 || episode.carriers[collider.column] == own ||
        (collider.group & query.mask) == 0 || (collider.trigger && !query.triggers)) {
      continue;
    }
    const Body& body = episode.bodies[episode.carriers[collider.column]];
    if (body.type == BodyType::absent) continue;
    const Posed center = collider_pose(body, collider);
    if (!passes_near(placed, center.position, collider.outer_radius)) continue;
    const Posed target{transform(center, -to_double(collider.center)), center.orientation};
    QueryResult found{.body = collider.column};
    if (!query_collider(episode, query, placed, collider.shape, target, found)) continue;
    if (collider.column != last_counted) ++count;
    last_counted = collider.column;
    if (best.body < 0 || found.distance < best.distance) best = found;
  }
  best.count = count;
  return best;
}

}  // namespace kiln
