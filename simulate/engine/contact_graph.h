// Adds contacts to the coloured constraint graph, and removes them.
#pragma once

#include "simulate/engine/contacts.h"

namespace kiln {

KILN_INLINE void release_colour(const Bodies& w, ContactEdge& edge) {
  if (edge.colour != no_colour && edge.colour != overflow_colour) {
    if (is_writable(edge.body_a)) atomic_clear_bits(w.body_colours[edge.body_a], 1U << edge.colour);
    if (is_writable(edge.body_b)) atomic_clear_bits(w.body_colours[edge.body_b], 1U << edge.colour);
  }
  edge.colour = no_colour;
}

KILN_INLINE void request_colour(const Contacts& w, std::int32_t slot) {
  w.uncoloured[atomic_add(w.counters[Counter::uncoloured], 1)] = slot;
}

KILN_INLINE void deactivate_manifold(const Contacts& w, std::int32_t slot) {
  release_colour(w, w.contact_edges[slot]);
  w.contact_edges[slot].points = 0;
  w.contacts[slot].impulses = {};
}

/// Sets ContactEdge::may_touch for all manifolds of a pair.
KILN_INLINE void set_may_touch(const Contacts& w, std::int32_t slot, bool may_touch) {
  for (std::int32_t part = slot; part >= 0; part = w.contacts[part].next_part) {
    ContactEdge& edge = w.contact_edges[part];
    if (!may_touch && edge.may_touch != 0) deactivate_manifold(w, part);
    edge.may_touch = may_touch ? 1 : 0;
  }
}

/// The material of a contact's collider A, for `side` 0, or of its B, as rules have left it.
KILN_INLINE const ColliderFrame<float>& contact_frame(const Contacts& w, std::int32_t slot,
                                                      int side) {
  const Contact& contact = w.contacts[slot];
  if ((contact.flags & Contact::modifiable) != 0) return w.modified_frames[slot].of[side];
  return w.collider_frames[side == 0 ? contact.collider_a : contact.collider_b];
}

KILN_INLINE bool is_held(const Contact& contact) { return (contact.flags & Contact::held) != 0; }

}  // namespace kiln
