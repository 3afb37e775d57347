#include "simulate/engine/answer_query.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "simulate/engine/bvh_build.h"
#include "simulate/engine/deformable_piece.h"
#include "simulate/engine/scene_query.h"
#include "simulate/geometry/queries.h"

namespace kiln {
namespace {

/// A query in the world frame.
struct PlacedQuery {
  Posed pose;
  Vec3d path;
  double radius;  ///< Bounding radius of the shape, about its origin [m].
};

PlacedQuery place_query(const Colliders& episode, const QueryParams& query) {
  Posed frame = Posed::identity();
  if (query.body != world_body) {
    const Body& body = episode.bodies[episode.owners[query.body]];
    frame = {body_origin(body), to_double(body.motion.orientation)};
  }
  const double reach = query.type == QueryType::overlap ? 0 : query.distance;
  const double radius = query.type == QueryType::raycast
                            ? 0
                            : length(shape_center(episode.geometry, query.shape)) +
                                  outer_radius(episode.geometry, query.shape);
  return {frame * query.pose, rotate(frame.orientation, to_double(query.direction)) * reach,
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
bool query_collider(const Colliders& episode, const QueryParams& query, const PlacedQuery& placed,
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

/// The AABB of the collider's bounding sphere, which is quick to find whatever its shape.
Boundsf present_box(const Colliders& episode, std::int32_t index) {
  const Collider& collider = episode.colliders[index];
  if (collider.column < 0 || collider.is_removed) return Boundsf::empty();
  const Vec3f center =
      to_float(collider_pose(episode.bodies[episode.owners[collider.column]], collider).position);
  const float radius = min(1.01F * collider.outer_radius, 0.5F * max_aabb_coordinate) +
                       4e-7F * max_component(abs(center));
  return inflated(Boundsf{center, center}, radius);
}

/// The colliders that the query may touch, in rising order.
std::vector<std::int32_t> colliders_near(const Colliders& episode, const PlacedQuery& query) {
  std::vector<std::int32_t> found;
  const double reach = length(query.path);
  const SweptBall ball(query.pose.position, reach > 0 ? query.path / reach : Vec3d{},
                       1.01 * query.radius);
  for_colliders_along(episode, 0, ball, reach, [&](std::int32_t index) { found.push_back(index); });
  std::ranges::sort(found);
  return found;
}

/// A ray is a sweep of a point.
void query_deformables(const Colliders& episode, const QueryParams& query,
                       const PlacedQuery& placed, QueryResult& best) {
  const Vec3d& start = placed.pose.position;
  const collide::ConvexCore own = collide::make_core(
      episode.geometry, query.type == QueryType::raycast ? Shape{} : query.shape);
  std::int32_t last_counted = -1;
  const auto test = [&](const DeformablePiece& piece) {
    PieceCore target(piece);
    target.core.inner_radius = target.core.outer_radius;
    const collide::CorePair pair{target.core, own, to_matrix(placed.pose.orientation),
                                 start - piece.corners[0]};
    Distance deepest{};
    Hit hit{};
    if (query.type == QueryType::overlap ? !collide::core_distance(pair, 0, deepest)
                                         : !collide::sweep_cores(pair, placed.path, {}, hit))
      return;
    if (query.type == QueryType::overlap) hit = {0, deepest.point, deepest.normal, -1};
    const float distance = deepest.separation + hit.fraction * query.distance;
    if (std::exchange(last_counted, piece.deformable) != piece.deformable) ++best.count;
    if (!best.is_hit() || distance < best.distance)
      best = {-1,         best.count,      distance, piece.corners[0] + to_double(hit.point),
              hit.normal, piece.deformable};
  };
  episode.deformable_scene->for_pieces(
      0, inflated(merged(Boundsd{start, start}, start + placed.path), placed.radius), ~0U,
      query.mask, test);
}

}  // namespace

void build_query_bvh(const Colliders& episode, bool sort) {
  const Sizes& n = episode.sizes;
  assert(n.envs == 1);
  const auto box_of = [&](std::int32_t index) { return present_box(episode, index); };
  if (sort) {
    const int cell_bits = bvh_cell_bits(n);
    for (std::int32_t i = 0; i < n.colliders; ++i) set_bvh_key(episode, i, box_of(i), cell_bits);
    std::ranges::sort(episode.bvh_order);
  }
  for (std::int32_t level = 0; level < n.bvh_levels; ++level) {
    for (std::int32_t index = 0; index < n.bvh_level[level].count; ++index) {
      fit_node(episode, 0, level, index, box_of);
    }
  }
}

QueryResult answer_query(const Colliders& episode, const QueryParams& query) {
  const PlacedQuery placed = place_query(episode, query);
  const std::int32_t own = query.body == world_body ? -1 : episode.owners[query.body];
  QueryResult best{.distance = query.type == QueryType::overlap ? 0 : query.distance};
  std::int32_t count = 0;
  std::int32_t last_counted = -1;
  for (const std::int32_t index : colliders_near(episode, placed)) {
    const Collider& collider = episode.colliders[index];
    if (collider.column < 0 || episode.owners[collider.column] == own ||
        (collider.group & query.mask) == 0 || (collider.trigger && !query.triggers)) {
      continue;
    }
    const Body& body = episode.bodies[episode.owners[collider.column]];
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
  if (episode.deformable_scene != nullptr) query_deformables(episode, query, placed, best);
  return best;
}

}  // namespace kiln
