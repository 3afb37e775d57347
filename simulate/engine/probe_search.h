// Sweeps and overlaps of a Probe.
//
// Each convex piece, a triangle included, is judged alone, and ties go to the lowest collider. So
// the result does not depend on the order in which the BVH lists colliders.
#pragma once

#include "simulate/engine/deformable_piece.h"
#include "simulate/engine/probe.h"
#include "simulate/engine/scene_query.h"
#include "simulate/geometry/queries.h"

namespace kiln {
namespace probing {

/// One search, and the best that it has found.
struct ProbeSearch {
  const Colliders& w;
  const Probe& probe;
  collide::ConvexCore core;
  Vec3d start, path;
  bool moves;
  /// The factor that lengthens a path shorter than the skin, so that its direction still counts.
  double stretch;
  ProbeHit& best;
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

/// A piece blocks the probe if the path enters its skin by `skin_tolerance`. It stops at the skin.
KILN_INLINE bool piece_blocks(const ProbeSearch& search, const ProbeTarget& target, Hit& hit,
                              float& separation) {
  const float skin = search.probe.skin;
  const float tolerance = skin_tolerance * skin;
  if (!piece_sweep(search, target, skin - tolerance, hit)) return false;
  Distance first;
  if ((tolerance == 0 && hit.fraction > 0) || !piece_distance(search, target, skin, first)) {
    if (tolerance > 0) piece_sweep(search, target, skin, hit);
    return true;
  }
  const float deeper = first.separation - 0.1F * tolerance;
  if (deeper < skin - tolerance && !piece_sweep(search, target, deeper, hit)) return false;
  hit = {0, first.point, first.normal, -1};
  separation = first.separation;
  return true;
}

KILN_ROUTINE void test_piece(ProbeSearch& search, const ProbeTarget& target) {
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

  const ProbeHit& best = search.best;
  const bool better =
      !search.found || (fraction != best.fraction       ? fraction < best.fraction
                        : separation != best.separation ? separation < best.separation
                                                        : target.collider < best.collider);
  if (!better) return;
  const ProbeHit touch{fraction, transform(target.frame, to_double(hit.point)), normal, separation,
                       target.collider};
  KILN_ON_HOST(
      if (float unused = 0; !rules_keep_hit(search.w, probe.owner, touch, unused, unused)) return);
  search.found = true;
  search.best = touch;
}

KILN_INLINE void test_shape(const GeometryView& geometry, ProbeSearch& search, const Shape& shape,
                            ProbeTarget& target) {
  if (shape.type == ShapeType::plane) {
    // Moving the plane's origin under the probe keeps float32 precise.
    target.frame.position = transform(target.frame, {target.position.x, target.position.y, 0});
    target.position = {0, 0, target.position.z};
    test_piece(search, target);
    return;
  }
  collide::ConvexCore piece{};
  target.piece = &piece;
  if (shape.type != ShapeType::mesh) {
    piece = collide::make_core(geometry, shape);
    test_piece(search, target);
    return;
  }
  const Boundsf box = inflated(collide::placed_bounds(geometry, search.probe.shape,
                                                      {to_float(target.position), target.turn}),
                               search.probe.skin);
  collide::for_triangles_along(geometry, shape, box, to_float(target.path), 1.0F,
                               [&](const collide::PlacedTriangle& triangle) {
                                 piece = collide::triangle_core(triangle.corners);
                                 test_piece(search, target);
                                 return true;
                               });
}

KILN_ROUTINE void test_collider(const Colliders& w, ProbeSearch& search, std::int32_t index) {
  const Probe& probe = search.probe;
  const Collider& collider = w.colliders[index];
  const Collider& owner = w.colliders[probe.owner];
  if (collider.column < 0 || collider.trigger || !groups_collide(collider, owner)) {
    return;
  }
  const std::int32_t slot = collider_body(w, probe.env, index);
  if (slot == collider_body(w, probe.env, probe.owner) || slot == probe.ignored_body ||
      w.bodies[slot].type == BodyType::absent) {
    return;
  }
  const bool both_movers = is_mover(w, collider.column) && is_mover(w, owner.column);
  if (both_movers && !search.moves && index > probe.owner) return;

  const Vec3d path = both_movers ? search.path * 2 : search.path;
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
  test_shape(w.geometry, search, collider.shape, target);
}

/// A deformable has no collider, so a character's hit on one names its own.
inline void test_deformables(const Colliders& w, ProbeSearch& search, const Boundsf& box) {
  const Probe& probe = search.probe;
  const Collider& owner = w.colliders[probe.owner];
  if (w.deformable_scene == nullptr || !is_mover(w, owner.column)) return;
  w.deformable_scene->for_pieces(probe.env, {to_double(box.low), to_double(box.high)}, owner.group,
                                 owner.mask, [&](const DeformablePiece& piece) {
                                   if (!piece.stops_characters) return;
                                   const PieceCore own(piece);
                                   test_piece(search, {probe.owner,
                                                       {piece.corners[0], Quatd::identity()},
                                                       probe.orientation,
                                                       search.start - piece.corners[0],
                                                       search.path,
                                                       search.moves,
                                                       &own.core});
                                 });
}

KILN_ROUTINE bool search_env(const Colliders& w, const Probe& probe, const Vec3d& start,
                             const Vec3d& path, ProbeHit& touch) {
  const double span = length(path);
  ProbeSearch search{w,    probe,    collide::make_core(w.geometry, probe.shape),  start,
                     path, span > 0, span > 0 ? max(probe.skin / span, 1.0) : 1.0, touch};
  const Boundsf own = shape_bounds(w.geometry, probe.shape, probe.orientation);
  const Boundsf line =
      merged(Boundsf{to_float(start), to_float(start)}, to_float(start + path * 2));
  const float slack = probe.skin + 4e-7F * max_component(abs(line.low) + abs(line.high));
  const Boundsf box = inflated(Boundsf{line.low + own.low, line.high + own.high}, slack);
  for_colliders_in(w, probe.env, box, [&](std::int32_t index) { test_collider(w, search, index); });
  KILN_ON_HOST(test_deformables(w, search, box));
  return search.found;
}

}  // namespace probing

/// Finds the first surface that blocks the path. One that the probe touches already blocks only a
/// path that goes deeper. Another character may be coming the other way, so it is met half way.
KILN_INLINE bool cast_probe(const Colliders& w, const Probe& probe, const Vec3d& start,
                            const Vec3d& path, ProbeHit& touch) {
  return length_squared(path) > 0 && probing::search_env(w, probe, start, path, touch);
}

/// Finds the surface that lies deepest within the skin. Here `facing` filters only dynamic bodies,
/// and of two characters only the later one finds the other.
KILN_INLINE bool find_deepest_overlap(const Colliders& w, const Probe& probe, const Vec3d& position,
                                      ProbeHit& touch) {
  return probing::search_env(w, probe, position, {}, touch);
}

}  // namespace kiln
