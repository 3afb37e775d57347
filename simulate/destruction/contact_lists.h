// The contacts of each body in the step just solved, in an order that depends only on the episode.
// The lists lie where the solver, which is done by then, kept its crowds.
#pragma once

#include "core/sort.h"
#include "simulate/destruction/live.h"
#include "simulate/destruction/springs.h"
#include "simulate/rigid/row_result.h"

namespace kiln {

/// A contact as one of its bodies sees it. World frame.
struct ContactEnd {
  RowResult result;
  const Contact& contact;
  Link link;
  std::int32_t column;
  float sign;
  Vec3f arm;  ///< From the body's centre to the friction centre.

  KILN_INLINE ContactEnd(const Arrays& w, const CrowdEntry& entry)
      : result(w, entry.row),
        contact(w.contacts[w.row_ends[entry.row].contact]),
        link(w.links[w.row_ends[entry.row].contact]),
        column(w.colliders[entry.is_b != 0 ? contact.collider_b : contact.collider_a].column),
        sign(entry.is_b != 0 ? 1 : -1),
        arm(entry.is_b != 0 ? result.frame.arm_b : result.frame.arm_a) {}

  KILN_INLINE Vec3f inward() const { return result.frame.normal * sign; }

  /// What the body received, about the friction centre.
  KILN_INLINE Screw impulse() const {
    const Vec3f linear = result.frame.normal * result.push.x + result.friction_impulse();
    return Screw{to_double(linear), to_double(result.angular_impulse())} * sign;
  }

  /// From the friction centre.
  KILN_INLINE Vec3f offset(int point) const {
    const Vec3f lever = result.lever(point);
    return result.frame.tangent_2 * lever.y - result.frame.tangent_1 * lever.z;
  }
};

/// The body at the other end; -1 for any that cannot move.
KILN_INLINE BodyEnd partner_in(const Arrays& w, const CrowdEntry& entry) {
  const Link& link = w.links[w.row_ends[entry.row].contact];
  return max(entry.is_b != 0 ? link.body_a : link.body_b, -1);
}

/// By partner, and then by key.
KILN_HOST_DEVICE inline Span<CrowdEntry> sorted_contacts(const Arrays& w, std::int32_t slot) {
  struct Order {
    BodyEnd partner;
    std::uint64_t key;
    KILN_INLINE bool operator>(const Order& other) const {
      return partner != other.partner ? partner > other.partner : key > other.key;
    }
  };
  const Span<CrowdEntry> entries{w.crowd_entries.data + w.crowds[slot].first, w.crowds[slot].count};
  sort_by_key(
      entries.size, [&](std::int32_t i) -> auto& { return entries[i]; },
      [&](const CrowdEntry& entry) { return Order{partner_in(w, entry), entry.key}; });
  return entries;
}

KILN_HOST_DEVICE inline void empty_contact_list(const Arrays& w, std::int32_t slot) {
  w.crowds[slot] = {};
  atomic_set(w.counters[Counter::crowd_entries], 0);
}

KILN_HOST_DEVICE inline void reserve_contact_list(const Arrays& w, std::int32_t slot) {
  Range& list = w.crowds[slot];
  if (list.count > 0) list = {atomic_add(w.counters[Counter::crowd_entries], list.count), 0};
}

/// Only counts, unless `Fills`.
template <auto IsWanted, bool Fills>
KILN_HOST_DEVICE void add_to_contact_lists(const Arrays& w, std::int32_t row) {
  const std::int32_t contact = w.row_ends[row].contact;
  if (contact < 0) return;
  for (std::int32_t is_b = 0; is_b < 2; ++is_b) {
    const std::int32_t slot =
        slot_of(is_b != 0 ? w.links[contact].body_b : w.links[contact].body_a);
    if (!IsWanted(w, slot)) continue;
    const std::int32_t place = atomic_add(w.crowds[slot].count, 1);
    if (!Fills) continue;
    w.crowd_entries[w.crowds[slot].first + place] = {contact_key(w, w.contacts[contact]), row,
                                                     is_b};
  }
}

/// Lists the contacts of the bodies for which `IsWanted(w, slot)`.
template <auto IsWanted>
void list_contacts(Executor& run) {
  for_each_live_body<empty_contact_list>(run, Cost::tiny);
  run.for_each<add_to_contact_lists<IsWanted, false>>(all_rows(), Cost::tiny);
  for_each_live_body<reserve_contact_list>(run, Cost::tiny);
  run.for_each<add_to_contact_lists<IsWanted, true>>(all_rows(), Cost::tiny);
}

}  // namespace kiln
