// Collides one pair at any pose, and says what an earlier collision still tells at a later pose.
#pragma once

#include "simulate/engine/contact_graph.h"
#include "simulate/engine/keyframes.h"
#include "simulate/engine/patch_update.h"
#include "simulate/solvers/adaptive/island.h"

namespace kiln::adaptive {

KILN_INLINE ColliderPlace place_of(const Colliders& w, std::int32_t collider, BodyEnd end,
                                   const BodyState& state) {
  const Collider& own = w.colliders[collider];
  const Vec3f local = own.pose.position - w.bodies[slot_of(end)].local_center;
  const Vec3d arm = local == Vec3f{} ? Vec3d{} : rotate(state.orientation, to_double(local));
  return {state.center + arm, to_float(state.orientation * to_double(own.pose.orientation)), arm};
}

struct PairPlaces {
  const Collider& collider_a;
  const Collider& collider_b;
  ColliderPlace a, b;
  bool is_held = false;  ///< As Contact::held.

  KILN_INLINE Vec3d offset() const { return b.position - a.position; }
  /// Whether a plane that has separated them goes on doing so.
  KILN_INLINE bool is_convex_pair() const {
    return collider_a.shape.type != ShapeType::mesh && !collider_b.is_custom;
  }
};

KILN_ROUTINE ColliderPlace find_place(const IslandSolve& s, std::int32_t collider, BodyEnd end,
                                      When when) {
  return place_of(s.w, collider, end, s.state(end, when));
}

/// Readies a pair for places_at().
KILN_INLINE void load_places(const IslandSolve& s, std::int32_t slot) {
  PairWork& pair = s.w.pair_work[slot];
  const auto load = [&](std::int32_t collider, BodyEnd end) {
    if (is_writable(end)) {
      s.w.known_places[collider].stamps[0] = s.w.known_places[collider].stamps[1] = 0;
    } else {
      pair.fixed_place = find_place(s, collider, end, When::start);
    }
  };
  load(s.w.contacts[slot].collider_a, pair.body_a);
  load(s.w.contacts[slot].collider_b, pair.body_b);
}

KILN_INLINE ColliderPlace place_at(const IslandSolve& s, const PairWork& pair,
                                   std::int32_t collider, BodyEnd end, When when) {
  if (!is_writable(end))
    return s.is_kinematic(end) ? find_place(s, collider, end, when) : pair.fixed_place;
  KnownPlaces& known = s.w.known_places[collider];
  const int side = s.side_of(when);
  if (known.stamps[side] != s.stamps[side]) {
    known.stamps[side] = s.stamps[side];
    known.places[side] = find_place(s, collider, end, when);
  }
  return known.places[side];
}

KILN_INLINE PairPlaces places_at(const IslandSolve& s, std::int32_t slot, When when) {
  const Contact& contact = s.w.contacts[slot];
  const PairWork& pair = s.w.pair_work[slot];
  return {s.w.colliders[contact.collider_a], s.w.colliders[contact.collider_b],
          place_at(s, pair, contact.collider_a, pair.body_a, when),
          place_at(s, pair, contact.collider_b, pair.body_b, when), is_held(contact)};
}

KILN_INLINE int part_count(const Contact& contact) {
  return (contact.flags & Contact::mesh) != 0 ? max_mesh_manifolds : 1;
}

KILN_INLINE Collision collision_of(const Contact& contact) {
  return {contact.patch, contact.orientation_a, contact.orientation_b, contact.range,
          contact.cache};
}

KILN_INLINE void store_collision(const Collision& collision, Contact& contact) {
  contact.patch = collision.patch;
  contact.orientation_a = collision.orientation_a;
  contact.orientation_b = collision.orientation_b;
  contact.range = collision.range;
  contact.cache = collision.cache;
}

/// The chord of the turn between two orientations, on a unit circle.
KILN_INLINE float turn_between(const Quatf& from, const Quatf& to) {
  if (from.x == to.x && from.y == to.y && from.z == to.z && from.w == to.w) return 0;
  return 2 * length((to * conjugate(from)).vector());
}

/// How far turning can bring the two surfaces together [m].
KILN_INLINE double turning_approach(const PairPlaces& at, double angle_a, double angle_b) {
  const double by_b = turning_reach(at.collider_b, static_cast<float>(angle_b));
  if (angle_a == 0) return by_b;
  if (is_convex(at.collider_a.shape))
    return by_b + turning_reach(at.collider_a, static_cast<float>(angle_a));
  return by_b + angle_a * (length(at.offset()) + at.collider_b.outer_radius);
}

/// How a pair has moved since it was collided [m].
struct Drift {
  double approach;  ///< The most by which that can have narrowed a gap.
  double distance;
  double angle;  ///< The larger of the two turns [rad].
};

KILN_INLINE Drift drift_since(const Collision& collision, const PairPlaces& at) {
  const Vec3d shift = at.offset() - to_double(collision.patch.offset);
  const double angle_a = turn_between(collision.orientation_a, at.a.orientation);
  const double angle_b = turn_between(collision.orientation_b, at.b.orientation);
  const double turning = turning_approach(at, angle_a, angle_b);
  const double distance = length(shift);
  const bool has_plane = collision.patch.count > 0 && at.is_convex_pair();
  return {turning + (has_plane ? -dot(shift, to_double(collision.patch.normal)) : distance),
          turning + distance, max(angle_a, angle_b)};
}

/// A bound from below on the distance between the shapes [m].
KILN_INLINE double clearance_of(const Collision& collision, const Drift& drift) {
  if (collision.range < 0) return -unbounded;
  return (collision.patch.count > 0 ? collision.patch.nearest : collision.range) - drift.approach;
}

/// Whether a collision still has every point within `reach`. Flat faces keep their points while
/// they barely move, as in engine/patch_update.h. Round shapes roll off theirs.
KILN_INLINE bool is_current(const Contact& contact, const Collision& collision, const Drift& drift,
                            double reach) {
  if (is_held(contact)) return true;
  if (!(collision.range - drift.distance >= reach)) return false;
  const bool is_flat =
      collision.patch.count >= 3 && (contact.flags & (Contact::rounded | Contact::mesh)) == 0;
  if (is_flat)
    return drift.distance < reuse_share * contact.size && drift.angle < 0.2 * reuse_angle;
  return drift.distance < 1e-4 * contact.size + 1e-7 * length(collision.patch.offset) &&
         drift.angle < 2e-6;
}

KILN_INLINE void set_collision(const Manifold& manifold, const PairPlaces& at, float range,
                               Collision& out) {
  const Vec3d offset = at.offset();
  out.orientation_a = at.a.orientation;
  out.orientation_b = at.b.orientation;
  out.range = range;
  out.patch = {.offset = to_float(offset)};
  if (manifold.count == 0) return;
  const Mat3f rotation = to_matrix(at.b.orientation);
  Patch<float>& patch = out.patch;
  patch.normal = rotation * manifold.normal;
  patch.count = static_cast<float>(manifold.count);
  patch.nearest = nearest_point(manifold);
  for (int i = 0; i < manifold.count; ++i) {
    patch.points[i] = {rotation * (manifold.points[i].position - at.collider_b.center),
                       manifold.points[i].separation};
  }
}

/// How far apart two shapes with no points within `range` are at least [m]. Boxes that only graze
/// have no points however near they are.
KILN_INLINE float least_distance(const Shape& a, const Shape& b, const Posef& b_in_a, float range) {
  if (a.type != ShapeType::box || b.type != ShapeType::box || a.margin + b.margin > 0) return range;
  const Mat3f r = to_matrix(b_in_a.orientation);
  if (max(max_component(abs(r.x)), max(max_component(abs(r.y)), max_component(abs(r.z)))) < 0.9999F)
    return range;
  const Vec3f gaps =
      abs(b_in_a.position) - a.size - collide::first_three(collide::box_reach(r, b.size));
  return clamp(max_component(gaps), 0.0F, range);
}

/// Fills `*out[part]`, whose patches and cache are those of the last collision. A mesh's manifolds
/// keep their parts, by their normals.
KILN_ROUTINE void collide_pair(const Colliders& w, const PairPlaces& at, double reach,
                               Collision* const* out) {
  const auto range = static_cast<float>(reach);
  // The offset is rounded first, as the patch stores it, so that later gaps have no bias.
  const Posef centers{
      to_float(unrotate(to_double(at.a.orientation), to_double(to_float(at.offset())))),
      conjugate(at.a.orientation) * at.b.orientation};
  const Posef pose = between_shapes(at.collider_a, at.collider_b, centers);
  Manifold manifolds[max_mesh_manifolds];
  if (at.is_convex_pair()) {
    collide_convex(w.geometry, at.collider_a.shape, at.collider_b.shape, pose, range, out[0]->cache,
                   manifolds[0]);
    set_collision(manifolds[0], at, range, *out[0]);
    if (manifolds[0].count == 0)
      out[0]->range = least_distance(at.collider_a.shape, at.collider_b.shape, pose, range);
    return;
  }
  const int count = collide_several(w, at.collider_a, at.collider_b, pose, range, manifolds);
  int source[max_mesh_manifolds] = {-1, -1, -1, -1};
  for (int i = 0; i < count; ++i) {
    const Vec3f normal = rotate(at.b.orientation, manifolds[i].normal);
    int best = -1;
    float best_cosine = -2;
    for (int part = 0; part < max_mesh_manifolds; ++part) {
      const float cosine =
          out[part]->patch.count > 0 ? dot(normal, out[part]->patch.normal) : same_contact_cosine;
      if (source[part] >= 0 || !(cosine > best_cosine || best < 0)) continue;
      best = part;
      best_cosine = cosine;
    }
    source[best] = i;
  }
  for (int part = 0; part < max_mesh_manifolds; ++part)
    set_collision(source[part] >= 0 ? manifolds[source[part]] : Manifold{}, at, range, *out[part]);
}

/// Nothing is known of the shapes around held points, so they keep their places on the world's
/// axes, as where a ball rolls. Only their gaps follow the bodies, to first order.
KILN_ROUTINE int held_points(const Collision& collision, const PairPlaces& at, PointGeometry* out) {
  const auto turn_since = [](const Quatf& then, const Quatf& now) {
    return rotation_vector(to_double(now) * conjugate(to_double(then)));
  };
  const Patch<float>& patch = collision.patch;
  const Vec3d turn_a = turn_since(collision.orientation_a, at.a.orientation);
  const Vec3d turn_b = turn_since(collision.orientation_b, at.b.orientation);
  const Vec3d normal = normalized(to_double(patch.normal));
  const Vec3d shift = at.offset() - to_double(patch.offset);
  const auto count = static_cast<int>(patch.count);
  for (int i = 0; i < count; ++i) {
    const Vec3d on_b = to_double(patch.points[i].position);
    const Vec3d on_a = to_double(patch.offset) + on_b;
    const double gap =
        patch.points[i].separation + dot(normal, shift + cross(turn_b, on_b) - cross(turn_a, on_a));
    out[i] = {normal, at.a.arm + (on_a - normal * patch.points[i].separation), at.b.arm + on_b,
              gap};
  }
  return count;
}

/// The manifold's points at the present pose, as points of the two bodies. Returns how many.
KILN_ROUTINE int present_points(const Collision& collision, const PairPlaces& at,
                                PointGeometry* out) {
  const Patch<float>& patch = collision.patch;
  const auto count = static_cast<int>(patch.count);
  if (count == 0) return 0;
  if (at.is_held) return held_points(collision, at, out);
  const auto has_turned = [](const Quatf& then, const Quatf& now) {
    return then.x != now.x || then.y != now.y || then.z != now.z || then.w != now.w;
  };
  const auto turn_since = [](const Quatf& then, const Quatf& now) {
    return to_matrix(renormalized(to_double(now) * conjugate(to_double(then))));
  };
  const bool turns_a = has_turned(collision.orientation_a, at.a.orientation);
  const bool turns_b = has_turned(collision.orientation_b, at.b.orientation);
  const Mat3d turn_b =
      turns_b ? turn_since(collision.orientation_b, at.b.orientation) : Mat3d::identity();
  const Vec3d first_normal = normalized(to_double(patch.normal));
  const Vec3d normal =
      turns_a ? turn_since(collision.orientation_a, at.a.orientation) * first_normal : first_normal;
  const Vec3d offset = at.offset();
  // The normal turns with A, so A's points keep their heights along it.
  const double rise = dot(normal, offset) - dot(first_normal, to_double(patch.offset));
  for (int i = 0; i < count; ++i) {
    const Vec3d first = to_double(patch.points[i].position);
    const Vec3d on_b = turns_b ? turn_b * first : first;
    const double gap =
        patch.points[i].separation + rise + (dot(normal, on_b) - dot(first_normal, first));
    out[i] = {normal, at.a.arm + (offset + on_b - normal * gap), at.b.arm + on_b, gap};
  }
  return count;
}

}  // namespace kiln::adaptive
