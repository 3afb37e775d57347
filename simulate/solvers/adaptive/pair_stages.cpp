// Chooses the pairs that may touch in this step, which join bodies into islands.
// ContactEdge::may_touch is 1 for those. Each collider is taken to stay within
// Placed::rotation_margin of where it starts.
#include "simulate/engine/active_set.h"
#include "simulate/engine/contact_graph.h"
#include "simulate/engine/pair_filter.h"
#include "simulate/solvers/adaptive/collision.h"
#include "simulate/solvers/adaptive/stages.h"

namespace kiln::adaptive {

namespace {

/// Rules choose their own pairs.
KILN_INLINE bool is_open_to_choice(const Contacts& w, const Contact& contact) {
  return contact.part == 0 && is_collidable(w, contact) &&
         (contact.flags & Contact::modifiable) == 0;
}

KILN_INLINE PairPlaces first_places(const Contacts& w, const Contact& contact) {
  const Placed& a = w.placed[contact.collider_a];
  const Placed& b = w.placed[contact.collider_b];
  return {w.colliders[contact.collider_a],
          w.colliders[contact.collider_b],
          {a.position, a.orientation, {}},
          {b.position, b.orientation, {}}};
}

/// Collides a pair into `parts`. Returns whether it comes within `reach`.
KILN_INLINE bool is_within(const Contacts& w, std::int32_t slot, const PairPlaces& at, double reach,
                           double range, Collision* parts) {
  Collision* out[max_mesh_manifolds] = {};
  int count = 0;
  for (std::int32_t part = slot; part >= 0; part = w.contacts[part].next_part, ++count) {
    parts[count] = collision_of(w.contacts[part]);
    out[count] = &parts[count];
  }
  collide_pair(w, at, range, out);
  bool is_near = false;
  for (int i = 0; i < count; ++i)
    is_near = is_near || (parts[i].patch.count > 0 ? parts[i].patch.nearest <= reach
                                                   : parts[i].range < static_cast<float>(reach));
  return is_near;
}

/// An iterative island collides all its pairs itself, so they need no test here.
KILN_INLINE bool is_within_iterative_island(const Contacts& w, const ContactEdge& edge) {
  const auto is_within = [&](BodyEnd end) {
    return is_writable(end)
               ? w.methods[end].previous == IslandMethod::iterative
               : w.bodies[slot_of(end)].type == BodyType::fixed && w.sizes.assemblies == 0;
  };
  return w.sizes.features.mixes_methods && is_within(edge.body_a) && is_within(edge.body_b);
}

KILN_HOST_DEVICE void choose_pair(const View& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  w.pair_work.places[slot] = 0;
  if (edge.body_a == edge.body_b) return;  // The slot is free.
  const bool is_iterative = is_within_iterative_island(w, edge);
  if (is_iterative && is_writable(min(edge.body_a, edge.body_b)) && edge.may_touch != 0) return;
  const Contact& contact = w.contacts[slot];
  if (!is_open_to_choice(w, contact)) return;
  const Placed& a = w.placed[contact.collider_a];
  const Placed& b = w.placed[contact.collider_b];
  const std::uint32_t flags = a.flags | b.flags;
  if ((flags & (Placed::moving | Placed::rebuilt)) == 0) return;
  if (is_iterative && (flags & Placed::driving) == 0) return set_may_touch(w, slot, true);
  const PairPlaces at = first_places(w, contact);
  const double reach = a.rotation_margin + b.rotation_margin + contact_margin(contact.size);
  double clearance = unbounded;
  bool is_loaded = false;
  bool was_near = false;
  for (std::int32_t part = slot; part >= 0; part = w.contacts[part].next_part) {
    const Contact& own = w.contacts[part];
    const Collision collision = collision_of(own);
    const Drift drift = drift_since(collision, at);
    clearance = min(clearance, clearance_of(collision, drift));
    for (const float impulse : own.impulses.normal) is_loaded = is_loaded || impulse > 0;
    was_near = was_near || (own.patch.count > 0 && own.patch.nearest + drift.distance < reach);
  }
  bool is_chosen = is_loaded || was_near;
  if (!is_chosen && !(clearance > reach)) {
    Collision parts[max_mesh_manifolds];
    is_chosen = is_within(w, slot, at, reach, 1.3 * reach + 0.2 * contact.size, parts);
    const Collision* next = parts;
    for (std::int32_t part = slot; part >= 0; part = w.contacts[part].next_part)
      store_collision(*next++, w.contacts[part]);
  }
  set_may_touch(w, slot, is_chosen);
  if (!is_chosen || (flags & Placed::driving) == 0) return;
  atomic_set(w.woken[slot_of(a.body)], 1);
  atomic_set(w.woken[slot_of(b.body)], 1);
}

KILN_INLINE BodyState solved_state(const View& w, BodyEnd end) {
  if (!is_awake(w, end) || method_of(w, end) == IslandMethod::fixed)
    return prescribed_state(w.bodies[slot_of(end)], w.settings.dt);
  if (method_of(w, end) == IslandMethod::direct) return w.nodes[end].now;
  return {w.trial_bodies[end].center, to_double(w.trial_bodies[end].motion.orientation), {}};
}

/// Adds a pair that the solve has left overlapping, or that it may have taken through each other.
KILN_HOST_DEVICE void choose_missed_pair(const View& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (w.contact_edges[slot].may_touch != 0 || !is_open_to_choice(w, contact)) return;
  const Placed& a = w.placed[contact.collider_a];
  const Placed& b = w.placed[contact.collider_b];
  if (((a.flags | b.flags) & Placed::widened) == 0) return;
  Collision parts[max_mesh_manifolds];
  const double reach = a.rotation_margin + b.rotation_margin;
  const PairPlaces last{w.colliders[contact.collider_a], w.colliders[contact.collider_b],
                        place_of(w, contact.collider_a, a.body, solved_state(w, a.body)),
                        place_of(w, contact.collider_b, b.body, solved_state(w, b.body))};
  const PairPlaces first = first_places(w, contact);
  // To solve a large island again costs much, so a passing overlap is left to its next step.
  const auto is_large = [&](BodyEnd end) {
    return is_awake(w, end) && method_of(w, end) == IslandMethod::iterative;
  };
  const bool is_lenient = is_large(a.body) || is_large(b.body);
  const bool is_fast =
      (is_lenient ? length(last.offset() - first.offset()) : reach) > 2 * contact.size;
  const double least_gap = is_lenient ? -8 * contact.size * w.settings.tolerance : 0;
  if (!is_within(w, slot, is_fast ? first : last, is_fast ? reach : least_gap, is_fast ? reach : 0,
                 parts))
    return;
  set_may_touch(w, slot, true);
  for (const std::int32_t body : {slot_of(a.body), slot_of(b.body)}) {
    atomic_set(w.solved[body], std::uint8_t{0});
    if (w.sizes.features.mixes_methods) atomic_set(w.has_result[body], std::uint8_t{0});
  }
}

KILN_HOST_DEVICE void forget_solved(const Arrays& w, std::int32_t slot) { w.solved[slot] = 0; }

}  // namespace

void choose_pairs(Executor& run, bool repeats) {
  if (repeats) {
    run.for_each<choose_missed_pair>(all_contacts(run), Cost::light);
    return;
  }
  for_each_active_body<forget_solved>(run, Cost::tiny);
  run.for_each<choose_pair>(all_contacts(run), Cost::light);
}

}  // namespace kiln::adaptive
