// Islands are the connected components of contacts and other constraints between dynamic bodies.
#pragma once

#include "core/union_find.h"
#include "simulate/engine/contacts.h"

namespace kiln {

/// The island's lowest body.
KILN_INLINE std::int32_t island_root(const Bodies& w, std::int32_t slot) {
  return find_root([&](std::int32_t at) -> auto& { return w.islands[at]; }, slot);
}

/// For Phase::join_islands. An end that cannot move joins nothing.
KILN_INLINE void join_islands(const Bodies& w, BodyEnd a, BodyEnd b) {
  if (!is_writable(a) || !is_writable(b)) return;
  join_sets([&](std::int32_t at) -> auto& { return w.islands[at]; }, a, b);
}

KILN_INLINE bool joins_bodies(const ContactEdge& edge) {
  return edge.points > 0 || edge.may_touch != 0;
}

KILN_HOST_DEVICE inline void join_by_contact(const Contacts& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  if (joins_bodies(edge)) join_islands(w, edge.body_a, edge.body_b);
}

}  // namespace kiln
