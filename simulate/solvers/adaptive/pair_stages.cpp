// Chooses the pairs that may touch in this step, which join bodies into islands.
// ContactEdge::points is above 0 for those. Each collider is taken to stay within
// Placed::rotation_margin of where it starts.
#include "simulate/engine/pair_filter.h"
#include "simulate/solvers/adaptive/collision.h"
#include "simulate/solvers/adaptive/stages.h"

namespace kiln::adaptive {

namespace {

KILN_INLINE PairPlaces first_places(const Contacts& w, const Contact& contact) {
  const Placed& a = w.placed[contact.collider_a];
  const Placed& b = w.placed[contact.collider_b];
  return {w.colliders[contact.collider_a],
          w.colliders[contact.collider_b],
          {a.position, a.orientation, {}},
          {b.position, b.orientation, {}}};
}

KILN_INLINE bool can_touch(const Contacts& w, const Contact& contact) {
  if (contact.part != 0 || contact.collider_a < 0 || (contact.flags & Contact::trigger) != 0)
    return false;
  const std::int32_t env = w.sizes.env_of(contact.collider_a, w.sizes.colliders);
  return w.envs[env].running != 0 && (contact.filter < 0 || !is_filtered(w, env, contact));
}

KILN_INLINE void set_chosen(const Contacts& w, std::int32_t slot, bool is_chosen) {
  for (std::int32_t part = slot; part >= 0; part = w.contacts[part].next_part) {
    if (!is_chosen && w.contact_edges[part].points > 0) w.contacts[part].impulses = {};
    w.contact_edges[part].points =
        is_chosen ? max(w.contact_edges[part].points, std::int16_t{1}) : std::int16_t{0};
  }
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

KILN_HOST_DEVICE void choose_pair(const View& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (!can_touch(w, contact)) return;
  const Placed& a = w.placed[contact.collider_a];
  const Placed& b = w.placed[contact.collider_b];
  const std::uint32_t flags = a.flags | b.flags;
  if ((flags & (Placed::moving | Placed::rebuilt)) == 0) return;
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
  set_chosen(w, slot, is_chosen);
  if (!is_chosen || (flags & Placed::driving) == 0) return;
  atomic_set(w.woken[slot_of(a.body)], 1);
  atomic_set(w.woken[slot_of(b.body)], 1);
}

KILN_INLINE BodyState solved_state(const View& w, BodyEnd end) {
  return is_awake(w, end) ? w.nodes[end].now
                          : prescribed_state(w.bodies[slot_of(end)], w.settings.dt);
}

/// Adds a pair that the solve has left overlapping, or that it may have taken through each other.
KILN_HOST_DEVICE void choose_missed_pair(const View& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (w.contact_edges[slot].points > 0 || !can_touch(w, contact)) return;
  const Placed& a = w.placed[contact.collider_a];
  const Placed& b = w.placed[contact.collider_b];
  if (((a.flags | b.flags) & Placed::widened) == 0) return;
  Collision parts[max_mesh_manifolds];
  const double reach = a.rotation_margin + b.rotation_margin;
  const PairPlaces last{w.colliders[contact.collider_a], w.colliders[contact.collider_b],
                        place_of(w, contact.collider_a, a.body, solved_state(w, a.body)),
                        place_of(w, contact.collider_b, b.body, solved_state(w, b.body))};
  const bool is_fast = reach > 2 * contact.size;
  if (!is_within(w, slot, is_fast ? first_places(w, contact) : last, is_fast ? reach : 0,
                 is_fast ? reach : 0, parts))
    return;
  set_chosen(w, slot, true);
  atomic_set(w.solved[slot_of(a.body)], std::uint8_t{0});
  atomic_set(w.solved[slot_of(b.body)], std::uint8_t{0});
}

KILN_HOST_DEVICE void forget_solved(const Arrays& w, std::int32_t slot) { w.solved[slot] = 0; }

}  // namespace

void choose_pairs(Executor& run, bool repeats) {
  if (repeats) {
    run.for_each<choose_missed_pair>(all_contacts(run), Cost::light);
    return;
  }
  run.for_each<forget_solved>(all_bodies(run), Cost::tiny);
  run.for_each<choose_pair>(all_contacts(run), Cost::light);
}

}  // namespace kiln::adaptive
