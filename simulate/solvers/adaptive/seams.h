// Flush static or kinematic shapes form one surface, as a mesh's triangles do. A body that rests on
// one must not catch the edge or the side of the next.
#pragma once

#include "simulate/solvers/adaptive/collision.h"

namespace kiln::adaptive {

/// A pair's manifold as its moving collider meets it.
struct Support {
  std::int32_t moving, fixed;  ///< Colliders.
  Vec3d normal;                ///< Out of the fixed one.
};

KILN_INLINE Support support_of(const IslandSolve& s, std::int32_t slot,
                               const Collision& collision) {
  const Contact& contact = s.w.contacts[slot];
  const Vec3d normal = to_double(collision.patch.normal);
  return is_writable(s.w.pair_work[slot].body_b)
             ? Support{contact.collider_b, contact.collider_a, normal}
             : Support{contact.collider_a, contact.collider_b, -normal};
}

/// How far a convex collider reaches along a direction, from the world's origin [m].
KILN_INLINE double reach_along(const Colliders& w, const Collider& collider,
                               const ColliderPlace& place, const Vec3d& direction) {
  const collide::ConvexCore core = collide::make_core(w.geometry, collider.shape);
  const Vec3f local = unrotate(place.orientation, to_float(direction));
  int vertex = 0;
  return dot(place.position, direction) +
         (core_reach(core, local, vertex) + core.margin - dot(local, collider.center));
}

KILN_INLINE const Collision& collision_at(const PairWork& pair, When when) {
  return when == When::end && pair.has_next ? pair.next : pair.now;
}

/// Whether the manifold faces sideways, on a shape that lies wholly under the plane on which
/// another supports the same collider. `at` is the pair's place.
KILN_ROUTINE bool is_on_seam(const IslandSolve& s, std::int32_t slot, const PairPlaces& at,
                             When when) {
  const PairWork& pair = s.w.pair_work[slot];
  const Collision& collision = collision_at(pair, when);
  if (is_writable(min(pair.body_a, pair.body_b)) || collision.patch.count == 0 ||
      !is_convex(at.collider_a.shape))
    return false;
  const Support own = support_of(s, slot, collision);
  const bool is_b_moving = is_writable(pair.body_b);
  const double slack = 2 * pair.tolerance;
  for (std::int32_t other = s.w.first_fixed[own.moving]; other >= 0;
       other = s.w.pair_work[other].next_fixed) {
    const PairWork& neighbour = s.w.pair_work[other];
    const Collision& rest = collision_at(neighbour, when);
    if (other == slot || !neighbour.is_near || rest.patch.count == 0 ||
        rest.patch.nearest > collision.patch.nearest + slack || rest.patch.nearest < -2 * slack)
      continue;
    const Vec3d up = support_of(s, other, rest).normal;
    if (dot(up, own.normal) > 1 - 1e-6) continue;
    const double top = reach_along(s.w, s.w.colliders[own.fixed], is_b_moving ? at.a : at.b, up);
    const double bottom =
        -reach_along(s.w, s.w.colliders[own.moving], is_b_moving ? at.b : at.a, -up);
    // The neighbour's plane lies `nearest` under the collider.
    if (top > bottom - rest.patch.nearest + 0.25 * slack) continue;
    // Two manifolds may each hide the other, and then the steeper goes.
    const PairPlaces there = places_at(s, other, when);
    const bool is_there_b = is_writable(neighbour.body_b);
    const Collider& below = is_there_b ? there.collider_a : there.collider_b;
    if (!is_convex(below.shape)) return true;
    const double own_plane =
        reach_along(s.w, s.w.colliders[own.fixed], is_b_moving ? at.a : at.b, own.normal);
    const double over_own =
        reach_along(s.w, below, is_there_b ? there.a : there.b, own.normal) - own_plane;
    if (over_own > top - (bottom - rest.patch.nearest) + 0.01 * slack) return true;
  }
  return false;
}

}  // namespace kiln::adaptive
