// Finds the pairs of an island that engine/seams.h hides.
#pragma once

#include "simulate/engine/seams.h"
#include "simulate/solvers/adaptive/collision.h"

namespace kiln::adaptive {

KILN_INLINE const Collision& collision_at(const PairWork& pair, When when) {
  return when == When::end && pair.has_next ? pair.next : pair.now;
}

KILN_INLINE PosedCollider posed_side(const PairPlaces& at, bool is_b) {
  const ColliderPlace& place = is_b ? at.b : at.a;
  return {is_b ? at.collider_b : at.collider_a, place.position, place.orientation};
}

KILN_INLINE Support support_of(const PairWork& pair, const PairPlaces& at, When when) {
  const Patch<float>& patch = collision_at(pair, when).patch;
  const bool moves_b = is_writable(pair.body_b);
  return {posed_side(at, !moves_b), to_double(moves_b ? patch.normal : -patch.normal),
          patch.nearest};
}

/// `at` is the pair's place.
KILN_ROUTINE bool is_on_seam(const IslandSolve& s, std::int32_t slot, const PairPlaces& at,
                             When when) {
  const PairWork& pair = s.w.pair_work[slot];
  if (is_writable(min(pair.body_a, pair.body_b)) || collision_at(pair, when).patch.count == 0 ||
      !is_convex(at.collider_a.shape) || at.is_held)
    return false;
  const bool moves_b = is_writable(pair.body_b);
  const Contact& contact = s.w.contacts[slot];
  for (std::int32_t other = s.w.first_fixed[moves_b ? contact.collider_b : contact.collider_a];
       other >= 0; other = s.w.pair_work[other].next_fixed) {
    const PairWork& neighbour = s.w.pair_work[other];
    if (other == slot || !neighbour.is_near || collision_at(neighbour, when).patch.count == 0)
      continue;
    if (is_hidden_by(s.w, posed_side(at, moves_b), support_of(pair, at, when),
                     support_of(neighbour, places_at(s, other, when), when), pair.tolerance))
      return true;
  }
  return false;
}

}  // namespace kiln::adaptive
