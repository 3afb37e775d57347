// Sums of contacts' impulses that are the same in any order.
#pragma once

#include "simulate/compute/fixed_point.h"
#include "simulate/systems/sensor/arrays.h"

namespace kiln::sensor {

KILN_INLINE void add_exactly(ExactSum& sum, float value) {
  if (!(abs(value) < 1e15F)) return;  // The episode is about to go invalid.
  const double scaled = double{value} * 0x1p10;
  const auto coarse = static_cast<std::int64_t>(scaled);
  const auto fine = static_cast<std::int64_t>((scaled - static_cast<double>(coarse)) * 0x1p40);
  atomic_add(sum.coarse, static_cast<std::uint64_t>(coarse));
  atomic_add(sum.fine, static_cast<std::uint64_t>(fine));
}

KILN_INLINE double total_of(const ExactSum& sum) {
  return fixed_value(sum.coarse) * 0x1p-10 + fixed_value(sum.fine) * 0x1p-50;
}

/// A sleeping contact is not solved. It goes on carrying what it did in its last sub-step.
KILN_INLINE bool is_sleeping_contact(const Contacts& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  return edge.points > 0 && !is_awake(w, edge.body_a) && !is_awake(w, edge.body_b) &&
         w.contacts[slot].collider_a >= 0;
}

}  // namespace kiln::sensor
