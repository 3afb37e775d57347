// Keeps the manifolds of one pair of colliders up to date.
//
// A manifold is reused while the pair barely moves, as in Erin Catto's Box3D ("contact
// recycling"). A fast pair gets the manifold of the moment when it will touch, which reaches the
// solver as a speculative contact: that stops tunnelling without losing time or hitting ghosts.
#pragma once

#include "simulate/collide/contact.h"
#include "simulate/collide/mesh_contact.h"
#include "simulate/collide/queries.h"
#include "simulate/collide/tolerances.h"

namespace kiln {

/// B's centre in the frame of A's centre.
KILN_INLINE Posef relative_pose(const Vec3d& position_a, const Quatf& orientation_a,
                                const Vec3d& position_b, const Quatf& orientation_b) {
  return {unrotate(orientation_a, to_float(position_b - position_a)),
          conjugate(orientation_a) * orientation_b};
}

/// Turns a pose between two centres into the pose between the two shapes' own frames.
KILN_INLINE Posef between_shapes(const Collider& a, const Collider& b, const Posef& centers) {
  return {centers.position + (a.center - rotate(centers.orientation, b.center)),
          centers.orientation};
}

/// The ball of half the inner radius. Sweeping it finds obstacles but never the floor underfoot.
KILN_INLINE Shape inner_ball(const Collider& collider) {
  return {.type = ShapeType::sphere, .margin = 0.5F * collider.inner_radius};
}

/// How a pair lies and moves in this step. Frame: that of A's centre.
struct PairMotion {
  Posef pose;
  Vec3f travel;
  float travel_length;
  float margin;  ///< Nearer than this, the shapes may touch even if B's centre stands still [m].
};

KILN_INLINE bool can_reuse(const Contact& contact, const PairMotion& motion) {
  const float angle =
      2 * length((motion.pose.orientation * conjugate(contact.made_at.orientation)).vector());
  const float moved =
      length(motion.pose.position - contact.made_at.position) + angle * contact.radius_b;
  if (!(motion.margin + motion.travel_length + moved <= contact.range)) return false;
  if (contact.patch.count == 0) return true;
  const float share = (contact.flags & Contact::rounded) != 0 ? rounded_reuse_share : reuse_share;
  return moved < share * contact.size && angle < reuse_angle;
}

/// What a new manifold may inherit from an old one.
struct FormerPatch {
  Patch<float> patch;
  PatchImpulses<float> impulses;
};

/// Each old point gives its impulse to the nearest new one, which keeps the sum.
KILN_INLINE void inherit_impulses(const FormerPatch& former, Contact& contact) {
  const auto count = static_cast<int>(contact.patch.count);
  contact.impulses = {
      {}, former.impulses.friction, former.impulses.twist, former.impulses.rolling, 0};
  for (int old = 0; old < static_cast<int>(former.patch.count); ++old) {
    int nearest = 0;
    float least = unlimited;
    for (int i = 0; i < count; ++i) {
      const float squared =
          length_squared(contact.patch.points[i].position - former.patch.points[old].position);
      nearest = squared < least ? i : nearest;
      least = min(squared, least);
    }
    contact.impulses.normal[nearest] += former.impulses.normal[old];
  }
}

/// Normals within about 25 degrees belong to the same contact.
inline constexpr float same_contact_cosine = 0.9F;

KILN_INLINE void set_patch(Contact& contact, const Manifold& manifold, const Collider& b,
                           const Posef& pose, float range) {
  contact.made_at = pose;
  contact.range = range;
  contact.nearest = range;
  contact.patch = {};
  contact.impulses = {};
  if (manifold.count == 0) return;
  contact.patch.normal = rotate(pose.orientation, manifold.normal);
  contact.patch.count = static_cast<float>(manifold.count);
  for (int i = 0; i < manifold.count; ++i) {
    const Vec3f position = manifold.points[i].position - b.center;
    const float separation = manifold.points[i].separation;
    contact.patch.points[i] = {position, separation - dot(manifold.normal, position)};
    contact.nearest = min(contact.nearest, separation);
  }
}

KILN_INLINE float query_range(const Contact& contact, float reach) {
  return reach + 3 * reuse_share * contact.size;
}

KILN_INLINE bool is_fast(const Contact& contact, const PairMotion& motion) {
  return motion.travel_length > fast_share * contact.size;
}

/// Returns how far B travels before the pose at which the manifold was made.
KILN_HOST_DEVICE inline Vec3f remake_convex_patch(const Arrays& w, Contact& contact,
                                                  const PairMotion& motion) {
  const Collider& a = w.colliders[contact.collider_a];
  const Collider& b = w.colliders[contact.collider_b];
  Posef pose = motion.pose;
  float range = query_range(contact, motion.margin + motion.travel_length);
  Manifold manifold;
  collide_convex(w.geometry, a.shape, b.shape, between_shapes(a, b, pose), range, contact.cache,
                 manifold);

  Vec3f lead{};
  if (manifold.count > 0 && is_fast(contact, motion) && a.shape.type != ShapeType::plane) {
    float nearest = range;
    for (int i = 0; i < manifold.count; ++i) nearest = min(nearest, manifold.points[i].separation);
    const float closing = -dot(rotate(pose.orientation, manifold.normal), motion.travel);
    if (nearest > motion.margin && nearest < motion.margin + closing) {
      Hit hit;
      manifold.count = 0;
      if (sweep(w.geometry, a.shape, b.shape, between_shapes(a, b, pose), motion.travel,
                {.separation = motion.margin}, hit)) {
        lead = motion.travel * hit.fraction;
        pose.position += lead;
        collide_convex(w.geometry, a.shape, b.shape, between_shapes(a, b, pose),
                       query_range(contact, motion.margin + contact.size), contact.cache, manifold);
      }
      range = -1;
    }
  }

  if (contact.patch.count == 0 || manifold.count == 0) {
    set_patch(contact, manifold, b, pose, range);
  } else {
    const FormerPatch former{contact.patch, contact.impulses};
    set_patch(contact, manifold, b, pose, range);
    if (dot(former.patch.normal, contact.patch.normal) > same_contact_cosine) {
      inherit_impulses(former, contact);
    }
  }
  if (range < 0) contact.nearest = 0;
  return lead;
}

/// Likewise for all the parts of a pair with a mesh.
KILN_HOST_DEVICE inline Vec3f remake_mesh_patches(const Arrays& w, Contact& first,
                                                  const PairMotion& motion) {
  const Collider& mesh = w.colliders[first.collider_a];
  const Collider& b = w.colliders[first.collider_b];
  Posef pose = motion.pose;
  Vec3f lead{};
  Hit hit;
  if (is_fast(first, motion) &&
      sweep(w.geometry, mesh.shape, inner_ball(b), {pose.position + mesh.center, pose.orientation},
            motion.travel, {.ignore_touching = true}, hit)) {
    const float back = 0.5F * b.inner_radius / motion.travel_length;
    lead = motion.travel * max(hit.fraction - back, 0.0F);
    pose.position += lead;
  }
  const float range =
      query_range(first, motion.margin + min(motion.travel_length, fast_share * first.size));
  Manifold manifolds[max_mesh_manifolds];
  const int count = collide_mesh(w.geometry, mesh.shape, b.shape, between_shapes(mesh, b, pose),
                                 range, manifolds);

  Contact* parts[max_mesh_manifolds];
  FormerPatch former[max_mesh_manifolds];
  for (int part = 0; part < max_mesh_manifolds; ++part) {
    parts[part] = part == 0 ? &first : &w.contacts[parts[part - 1]->next_part];
    former[part] = {parts[part]->patch, parts[part]->impulses};
  }
  for (int part = 0; part < max_mesh_manifolds; ++part) {
    Contact& contact = *parts[part];
    if (part >= count) manifolds[part].count = 0;
    set_patch(contact, manifolds[part], b, pose, lead == Vec3f{} ? range : -1);
    if (part >= count) continue;
    if (contact.range < 0) contact.nearest = 0;
    FormerPatch* best = nullptr;
    float best_cosine = same_contact_cosine;
    for (FormerPatch& candidate : former) {
      const float cosine = dot(candidate.patch.normal, contact.patch.normal);
      if (cosine <= best_cosine) continue;
      best = &candidate;
      best_cosine = cosine;
    }
    if (best == nullptr) continue;
    inherit_impulses(*best, contact);
    best->patch.normal = {};
  }
  return lead;
}

}  // namespace kiln
