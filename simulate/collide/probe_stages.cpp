// The one copy of the geometry that the stages of characters and vehicles call.
//
// Each convex piece, a triangle included, is judged alone, and ties go to the lowest collider. So
// the result does not depend on the order in which the tree lists colliders.
#include "simulate/collide/probe.h"
#include "simulate/collide/queries.h"
#include "simulate/collide/tree.h"

namespace kiln {
namespace {

/// One search, and the best that it has found.
struct ProbeSearch {
  const Arrays& w;
  const Probe& probe;
  collide::ConvexCore core;
  Vec3d start, path;
  bool moves;
  /// How many times the path is looked along. However short, it must show where it is heading.
  double stretch;
  Touch& best;
  bool found = false;
};

/// The probe in the frame of one collider's shape.
struct ProbeTarget {
  std::int32_t collider;
  Posed frame;
  Quatf turn;
  Vec3d position, path;
  bool filters;
  const collide::ConvexCore* piece = nullptr;  ///< Null for a plane.
};

KILN_INLINE collide::CorePair probe_pair(const ProbeSearch& search, const ProbeTarget& target) {
  return {*target.piece, search.core, to_double(to_matrix(target.turn)), target.position};
}

KILN_ROUTINE bool piece_distance(const ProbeSearch& search, const ProbeTarget& target, float limit,
                                 Distance& out) {
  if (target.piece != nullptr) return core_distance(probe_pair(search, target), limit, out);
  out = plane_distance(search.core, {to_float(target.position), target.turn});
  return out.separation <= limit;
}

KILN_ROUTINE bool piece_sweep(const ProbeSearch& search, const ProbeTarget& target,
                              float separation, Hit& hit) {
  const SweepOptions options{.separation = separation};
  const Vec3d path = target.path * search.stretch;
  if (target.piece != nullptr) return sweep_cores(probe_pair(search, target), path, options, hit);
  return sweep_plane(search.core, {to_float(target.position), target.turn}, to_float(path), options,
                     hit);
}

/// A piece blocks the probe if the path would use up the skin's give. It then stops it at the skin.
KILN_INLINE bool piece_blocks(const ProbeSearch& search, const ProbeTarget& target, Hit& hit,
                              float& separation) {
  const float skin = search.probe.skin;
  const float give = skin_give * skin;
  if (!piece_sweep(search, target, skin - give, hit)) return false;
  Distance first;
  if ((give == 0 && hit.fraction > 0) || !piece_distance(search, target, skin, first)) {
    if (give > 0) piece_sweep(search, target, skin, hit);
    return true;
  }
  const float deeper = first.separation - 0.1F * give;
  if (deeper < skin - give && !piece_sweep(search, target, deeper, hit)) return false;
  hit = {0, first.point, first.normal, -1};
  separation = first.separation;
  return true;
}

KILN_ROUTINE void meet_piece(ProbeSearch& search, const ProbeTarget& target) {
  const Probe& probe = search.probe;
  Hit hit;
  float separation = probe.skin;
  if (search.moves) {
    if (!piece_blocks(search, target, hit, separation)) return;
  } else {
    Distance gap;
    if (!piece_distance(search, target, probe.skin, gap)) return;
    hit = {0, gap.point, gap.normal, -1};
    separation = gap.separation;
  }
  const double fraction = hit.fraction * search.stretch;
  const Vec3d normal = normalized(rotate(target.frame.orientation, to_double(hit.normal)));
  if (!(fraction <= 1) || !is_finite(normal)) return;
  if (target.filters && dot(normal, to_double(probe.facing)) < probe.least_facing) return;

  const Touch& best = search.best;
  const bool better =
      !search.found || (fraction != best.fraction       ? fraction < best.fraction
                        : separation != best.separation ? separation < best.separation
                                                        : target.collider < best.collider);
  if (!better) return;
  const Touch touch{fraction, transform(target.frame, to_double(hit.point)), normal, separation,
                    target.collider};
  KILN_ON_HOST(if (float unused = 0;
                   !rules_keep_touch(search.w, probe.owner, touch, unused, unused)) return);
  search.found = true;
  search.best = touch;
}

KILN_INLINE void meet_shape(const GeometryView& geometry, ProbeSearch& search, const Shape& shape,
                            ProbeTarget& target) {
  if (shape.type == ShapeType::plane) {
    // Moving the plane's origin under the probe keeps float32 precise.
    target.frame.position = transform(target.frame, {target.position.x, target.position.y, 0});
    target.position = {0, 0, target.position.z};
    meet_piece(search, target);
    return;
  }
  collide::ConvexCore piece{};
  target.piece = &piece;
  if (shape.type != ShapeType::mesh) {
    piece = collide::make_core(geometry, shape);
    meet_piece(search, target);
    return;
  }
  const Boundsf box = inflated(collide::placed_bounds(geometry, search.probe.shape,
                                                      {to_float(target.position), target.turn}),
                               search.probe.skin);
  collide::for_triangles_along(geometry, shape, box, to_float(target.path), 1.0F,
                               [&](const collide::PlacedTriangle& triangle) {
                                 piece = collide::triangle_core(triangle.corners);
                                 meet_piece(search, target);
                                 return true;
                               });
}

KILN_ROUTINE void meet_collider(const Arrays& w, ProbeSearch& search, std::int32_t index) {
  const Probe& probe = search.probe;
  const Collider& collider = w.colliders[index];
  const Collider& owner = w.colliders[probe.owner];
  if (collider.column < 0 || collider.trigger || !groups_meet(collider, owner)) {
    return;
  }
  const std::int32_t slot = collider_body(w, probe.env, index);
  if (slot == collider_body(w, probe.env, probe.owner) || slot == probe.ignored_body ||
      w.bodies[slot].type == BodyType::absent) {
    return;
  }
  const bool rival =
      is_character(w, probe.env, collider.column) && is_character(w, probe.env, owner.column);
  if (rival && !search.moves && index > probe.owner) return;

  const Vec3d path = rival ? search.path * 2 : search.path;
  const Posed center = collider_pose(w.bodies[slot], collider);
  const double reach = length(path) + collider.outer_radius + search.core.outer_radius + probe.skin;
  if (length(center.position - search.start) > 1.001 * reach) return;

  const Quatd orientation = normalized(center.orientation);
  const Posed frame{center.position - rotate(orientation, to_double(collider.center)), orientation};
  ProbeTarget target{index,
                     frame,
                     to_float(conjugate(orientation) * to_double(probe.orientation)),
                     untransform(frame, search.start),
                     unrotate(orientation, path),
                     search.moves || w.bodies[slot].type == BodyType::dynamic};
  meet_shape(w.geometry, search, collider.shape, target);
}

KILN_ROUTINE bool search_env(const Arrays& w, const Probe& probe, const Vec3d& start,
                             const Vec3d& path, Touch& touch) {
  const double span = length(path);
  ProbeSearch search{w,    probe,    collide::make_core(w.geometry, probe.shape),  start,
                     path, span > 0, span > 0 ? max(probe.skin / span, 1.0) : 1.0, touch};
  if (w.tree.size == 0) {
    // An episode that is being set up on the host has no tree.
    for (std::int32_t index = 0; index < w.sizes.colliders; ++index) {
      meet_collider(w, search, index);
    }
    return search.found;
  }
  const Boundsf own = shape_bounds(w.geometry, probe.shape, probe.orientation);
  const Boundsf line =
      merged(Boundsf{to_float(start), to_float(start)}, to_float(start + path * 2));
  const float slack = probe.skin + 4e-7F * max_component(abs(line.low) + abs(line.high));
  query_tree<float>(w, probe.env,
                    inflated(Boundsf{line.low + own.low, line.high + own.high}, slack),
                    [&](std::int32_t index) { meet_collider(w, search, index); });
  return search.found;
}

}  // namespace

KILN_HOST_DEVICE bool cast_probe(const Arrays& w, const Probe& probe, const Vec3d& start,
                                 const Vec3d& path, Touch& touch) {
  return length_squared(path) > 0 && search_env(w, probe, start, path, touch);
}

KILN_HOST_DEVICE bool find_intrusion(const Arrays& w, const Probe& probe, const Vec3d& position,
                                     Touch& touch) {
  return search_env(w, probe, position, {}, touch);
}

}  // namespace kiln
