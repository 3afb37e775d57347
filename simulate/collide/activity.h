// A contact's way into the solver, and out of it.
#pragma once

#include "simulate/arrays.h"

namespace kiln {

KILN_INLINE void release_colour(const Arrays& w, Link& link) {
  if (link.colour != no_colour && link.colour != crowded_colour) {
    if (is_writable(link.body_a)) atomic_clear_bits(w.body_colours[link.body_a], 1U << link.colour);
    if (is_writable(link.body_b)) atomic_clear_bits(w.body_colours[link.body_b], 1U << link.colour);
  }
  link.colour = no_colour;
}

KILN_INLINE void ask_for_colour(const Arrays& w, std::int32_t slot) {
  w.uncoloured[atomic_add(w.counters[Counter::uncoloured], 1)] = slot;
}

KILN_INLINE void deactivate_part(const Arrays& w, std::int32_t slot) {
  release_colour(w, w.links[slot]);
  w.links[slot].points = 0;
  w.contacts[slot].impulses = {};
}

}  // namespace kiln
