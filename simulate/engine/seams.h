// Flush static or kinematic shapes form one surface, as a mesh's triangles do. A body that rests on
// one must not catch the edge or the side of the next.
#pragma once

#include "simulate/engine/patch_update.h"

namespace kiln {

/// A collider, and where its centre is. World frame.
struct PosedCollider {
  const Collider& collider;
  Vec3d position;
  Quatf orientation;
};

/// A manifold between a moving collider and one that is not dynamic.
struct Support {
  PosedCollider fixed;
  Vec3d normal;  ///< Out of the fixed one.
  double gap;
};

/// How far a convex collider reaches along a direction, from the world's origin [m].
KILN_INLINE double reach_along(const Colliders& w, const PosedCollider& posed,
                               const Vec3d& direction) {
  const collide::ConvexCore core = collide::make_core(w.geometry, posed.collider.shape);
  const Vec3f local = unrotate(posed.orientation, to_float(direction));
  int vertex = 0;
  return dot(posed.position, direction) +
         (core_reach(core, local, vertex) + core.margin - dot(local, posed.collider.center));
}

/// Whether `own`, which must be convex, faces sideways and lies wholly under the plane of `other`.
/// `tolerance` is that of penetration [m].
KILN_INLINE bool is_hidden_by(const Colliders& w, const PosedCollider& moving, const Support& own,
                              const Support& other, double tolerance) {
  if (other.gap > own.gap + 2 * tolerance || other.gap < -4 * tolerance ||
      dot(other.normal, own.normal) > 1 - 1e-6)
    return false;
  const double plane = -reach_along(w, moving, -other.normal) - other.gap;
  const double over_other = reach_along(w, own.fixed, other.normal) - plane;
  if (over_other > 0.5 * tolerance) return false;
  if (!is_convex(other.fixed.collider.shape)) return true;
  // Two manifolds may each hide the other, and then the steeper goes.
  const double over_own =
      reach_along(w, other.fixed, own.normal) - reach_along(w, own.fixed, own.normal);
  return over_own > over_other + 0.02 * tolerance;
}

/// Keeps the passes of `tgs` from solving the hidden ones among a collider's listed supports, and
/// empties its list. `placed(collider)` says where each collider is.
template <class Place>
KILN_INLINE void hide_seams(const Contacts& w, std::int32_t collider, Place placed) {
  constexpr float out_of_reach = 1e3F;  // m
  const std::int32_t first = w.first_supports[collider] - 1;
  if (first < 0) return;
  w.first_supports[collider] = 0;
  if (w.next_supports[first] == 0) return;
  const auto posed = [&](std::int32_t index) {
    return PosedCollider{w.colliders[index], placed(index).position, placed(index).orientation};
  };
  const auto support = [&](const Contact& contact) {
    const bool is_b = contact.collider_b == collider;
    const Patch<float>& patch = contact.patch;
    return Support{posed(is_b ? contact.collider_a : contact.collider_b),
                   to_double(is_b ? patch.normal : -patch.normal), patch.nearest + patch.shift};
  };
  for (std::int32_t slot = first; slot >= 0; slot = w.next_supports[slot] - 1) {
    Contact& own = w.contacts[slot];
    if (!is_convex(w.colliders[own.collider_a].shape) || w.colliders[collider].is_custom) continue;
    for (std::int32_t other = first; other >= 0; other = w.next_supports[other] - 1) {
      if (other != slot &&
          is_hidden_by(w, posed(collider), support(own), support(w.contacts[other]),
                       2 * own.size * w.settings.tolerance))
        own.flags |= Contact::on_seam;
    }
  }
  for (std::int32_t slot = first; slot >= 0; slot = w.next_supports[slot] - 1) {
    Contact& own = w.contacts[slot];
    if ((own.flags & Contact::on_seam) == 0) continue;
    own.flags ^= Contact::on_seam;
    own.patch.shift = out_of_reach;
    own.impulses = {};
  }
}

}  // namespace kiln
