// The contacts of each body in the step just solved, in an order that depends only on the episode.
#pragma once

#include "core/sort.h"
#include "simulate/systems/destruction/springs.h"
#include "simulate/systems/destruction/stages.h"

namespace kiln::destruction {

/// A contact as one of its bodies sees it. World frame.
struct ContactEnd {
  const ContactImpulse& result;
  const Contact& contact;
  ContactEdge edge;
  std::int32_t column;
  float sign;  ///< +1 for body B, -1 for body A.
  Vec3f arm;   ///< From the body's centre to the friction centre.

  KILN_INLINE ContactEnd(const View& w, const ListedContact& entry)
      : result(w.contact_impulses[entry.solved]),
        contact(w.contacts[w.contact_impulses[entry.solved].contact]),
        edge(w.contact_edges[w.contact_impulses[entry.solved].contact]),
        column(w.colliders[entry.is_b != 0 ? contact.collider_b : contact.collider_a].column),
        sign(entry.is_b != 0 ? 1 : -1),
        arm(entry.is_b != 0 ? result.frame.arm_b : result.frame.arm_a) {}

  KILN_INLINE Vec3f inward() const { return result.frame.normal * sign; }

  /// The impulse that the body received, about the friction centre [N s, N m s].
  KILN_INLINE Wrench impulse() const {
    return Wrench{to_double(result.linear_impulse()), to_double(result.angular_impulse())} * sign;
  }

  /// A manifold point's offset from the friction centre [m].
  KILN_INLINE Vec3f offset(int point) const {
    const Vec3f lever = result.lever(point);
    return result.frame.tangent_2 * lever.y - result.frame.tangent_1 * lever.z;
  }
};

/// The body at the other end; -1 for any that cannot move.
KILN_INLINE BodyEnd partner_in(const Contacts& w, const ListedContact& entry) {
  const ContactEdge& edge = w.contact_edges[w.contact_impulses[entry.solved].contact];
  return max(entry.is_b != 0 ? edge.body_a : edge.body_b, -1);
}

/// Sorts a body's contacts in place: by partner, and then by key.
KILN_HOST_DEVICE inline Span<ListedContact> sorted_contacts(const View& w, std::int32_t slot) {
  struct Order {
    BodyEnd partner;
    std::uint64_t key;
    KILN_INLINE bool operator>(const Order& other) const {
      return partner != other.partner ? partner > other.partner : key > other.key;
    }
  };
  const Span<ListedContact> entries{w.listed_contacts.data + w.contact_lists[slot].first,
                                    w.contact_lists[slot].count};
  sort_by_key(
      entries.size, [&](std::int32_t i) -> auto& { return entries[i]; },
      [&](const ListedContact& entry) { return Order{partner_in(w, entry), entry.key}; });
  return entries;
}

KILN_HOST_DEVICE inline void empty_contact_list(const Arrays& w, std::int32_t slot) {
  w.contact_lists[slot] = {};
  atomic_set(w.break_counters[BreakCounter::listed_contacts], 0);
}

KILN_HOST_DEVICE inline void reserve_contact_list(const Arrays& w, std::int32_t slot) {
  Range& list = w.contact_lists[slot];
  if (list.count > 0)
    list = {atomic_add(w.break_counters[BreakCounter::listed_contacts], list.count), 0};
}

/// Adds a contact to the lists of its two bodies. Without `Fills`, it only counts.
template <auto IsWanted, bool Fills>
KILN_HOST_DEVICE void add_to_contact_lists(const View& w, std::int32_t solved) {
  const std::int32_t contact = w.contact_impulses[solved].contact;
  if (contact < 0) return;
  for (std::int32_t is_b = 0; is_b < 2; ++is_b) {
    const std::int32_t slot =
        slot_of(is_b != 0 ? w.contact_edges[contact].body_b : w.contact_edges[contact].body_a);
    if (!IsWanted(w, slot)) continue;
    const std::int32_t place = atomic_add(w.contact_lists[slot].count, 1);
    if (!Fills) continue;
    w.listed_contacts[w.contact_lists[slot].first + place] = {contact_key(w, w.contacts[contact]),
                                                              solved, is_b};
  }
}

/// Lists the contacts of the bodies for which `IsWanted(w, slot)`.
template <auto IsWanted>
void list_contacts(Executor& run) {
  for_each_active_body<empty_contact_list>(run, Cost::tiny);
  run.for_each<add_to_contact_lists<IsWanted, false>>(solved_contacts(run), Cost::tiny);
  for_each_active_body<reserve_contact_list>(run, Cost::tiny);
  run.for_each<add_to_contact_lists<IsWanted, true>>(solved_contacts(run), Cost::tiny);
}

}  // namespace kiln::destruction
