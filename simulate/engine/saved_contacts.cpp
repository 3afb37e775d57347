#include "simulate/engine/saved_contacts.h"

#include <algorithm>

namespace kiln {
namespace {

bool is_index(std::int32_t index, std::int32_t count) { return index >= 0 && index < count; }

bool is_owner(const Bodies& episode, std::int32_t column) {
  return is_index(column, episode.sizes.bodies) && episode.owners[column] == column;
}

bool is_manifold_sound(const Colliders& episode, const Contact& contact, const Contact* before) {
  const Sizes& n = episode.sizes;
  if (!is_index(contact.collider_a, n.colliders) || !is_index(contact.collider_b, n.colliders)) {
    return false;
  }
  const Collider& a = episode.colliders[contact.collider_a];
  const Collider& b = episode.colliders[contact.collider_b];
  const auto has = [&](std::uint8_t flag) { return (contact.flags & flag) != 0; };
  const bool mesh = has_several_manifolds(a, b);
  const bool continues = before != nullptr && before->next_part >= 0;
  const bool fits_colliders =
      a.column >= 0 && b.column >= 0 &&
      (is_convex(b.shape) || (b.is_custom && mesh && !is_convex(a.shape))) &&
      has(Contact::modifiable) == (a.has_rule || b.has_rule) && has(Contact::mesh) == mesh &&
      has(Contact::trigger) == (a.trigger || b.trigger);
  const bool fits_pair =
      (continues ? contact.part == before->part + 1 && mesh : contact.part == 0) &&
      (contact.next_part >= 0) == (mesh && contact.part + 1 < max_mesh_manifolds);
  return fits_colliders && fits_pair && contact.filter >= -1 && contact.filter < n.pair_filters &&
         contact.patch.count >= 0 && contact.patch.count <= max_manifold_points &&
         contact.cache.count <= std::size(contact.cache.vertex_a);
}

bool is_edge_sound(const Bodies& episode, const ContactEdge& edge) {
  const auto is_end_sound = [&](BodyEnd end) {
    return is_owner(episode, slot_of(end)) &&
           (!is_writable(end) || episode.body_params[end].type == BodyType::dynamic);
  };
  // The solver takes an articulated contact's env from whichever end can move.
  return is_end_sound(edge.body_a) && is_end_sound(edge.body_b) &&
         is_index(edge.points, max_manifold_points + 1) &&
         edge.colour >= (edge.points > 0 && !episode.sizes.features.adaptive ? 0 : no_colour) &&
         edge.colour <= articulated_colour && is_index(edge.may_touch, 2) &&
         (edge.points == 0 || edge.may_touch == 1 || !episode.sizes.features.adaptive) &&
         (edge.colour != articulated_colour || is_writable(max(edge.body_a, edge.body_b)));
}

/// Moves the indices of a contact by so many envs.
void move_between_envs(SavedContact& saved, const Sizes& n, std::int32_t envs) {
  saved.contact.collider_a += envs * n.colliders;
  saved.contact.collider_b += envs * n.colliders;
  for (BodyEnd* end : {&saved.edge.body_a, &saved.edge.body_b}) {
    *end += (is_writable(*end) ? envs : -envs) * n.bodies;
  }
}

}  // namespace

bool are_bodies_sound(const Contacts& episode) {
  const Env& env = episode.envs[0];
  if (env.step < 0 || env.step >= INT64_MAX / 2 || env.fault != no_fault) return false;
  for (std::int32_t column = 0; column < episode.sizes.bodies; ++column) {
    const std::int32_t owner = episode.owners[column];
    const std::int32_t island = episode.bodies[column].island;
    if (!is_index(owner, column + 1) || !is_index(island, column + 1) ||
        !is_owner(episode, island)) {
      return false;
    }
    if (owner == column) continue;
    const std::int32_t assembly = assembly_at(episode, 0, column);
    if (assembly < 0 || assembly_at(episode, 0, owner) != assembly || !is_owner(episode, owner) ||
        episode.bodies[column].type != BodyType::absent) {
      return false;
    }
  }
  const auto is_bounded = [](const ColliderState& state) {
    return min_component(state.fat_aabb.low) >= -max_aabb_coordinate &&
           max_component(state.fat_aabb.high) <= max_aabb_coordinate;
  };
  return std::ranges::all_of(episode.inputs, [](float input) { return is_finite(input); }) &&
         std::ranges::all_of(episode.collider_states, is_bounded);
}

bool are_contacts_sound(const Contacts& episode, std::span<const SavedContact> contacts) {
  const Contact* before = nullptr;
  for (const auto& [contact, edge] : contacts) {
    if (!is_manifold_sound(episode, contact, before) || !is_edge_sound(episode, edge)) return false;
    before = &contact;
  }
  return before == nullptr || before->next_part < 0;
}

std::vector<std::vector<std::int32_t>> contact_slots_by_env(const Storage& storage) {
  const Contacts& w = storage.engine();
  DeviceMemory& memory = storage.memory();
  std::vector<ContactEdge> edges;
  download(memory, w.contact_edges, download_item(memory, w.counters, Counter::contact_slots),
           edges);
  std::vector<std::vector<std::int32_t>> slots(static_cast<std::size_t>(w.sizes.envs));
  for (std::int32_t slot = 0; slot < std::ssize(edges); ++slot) {
    const std::int32_t body = slot_of(edges[slot].body_b);
    if (body < w.sizes.world_slot()) slots[body / w.sizes.bodies].push_back(slot);
  }
  return slots;
}

std::vector<SavedContact> save_contacts(const Storage& storage, std::int32_t env,
                                        std::span<const std::int32_t> slots) {
  const Contacts& w = storage.engine();
  DeviceMemory& memory = storage.memory();
  std::vector<SavedContact> contacts;
  for (const std::int32_t slot : slots) {
    SavedContact saved{download_item(memory, w.contacts, slot),
                       download_item(memory, w.contact_edges, slot)};
    if (saved.contact.collider_a < 0) continue;
    move_between_envs(saved, w.sizes, -env);
    saved.contact.next_part = std::min(saved.contact.next_part, 0);
    contacts.push_back(saved);
  }
  std::ranges::sort(contacts, {},
                    [&](const SavedContact& saved) { return contact_key(w, saved.contact); });
  return contacts;
}

void restore_contacts(Storage& storage, std::int32_t env, std::span<const SavedContact> contacts) {
  const Contacts& w = storage.engine();
  DeviceMemory& memory = storage.memory();
  const auto set_counter = [&](Counter name, std::int32_t value) {
    upload_item(memory, w.counters, static_cast<std::int32_t>(name), value);
  };
  std::int32_t slot = download_item(memory, w.counters, Counter::contact_slots);
  storage.reserve_contacts(slot + static_cast<std::int32_t>(contacts.size()));
  for (SavedContact saved : contacts) {
    move_between_envs(saved, w.sizes, env);
    if (saved.contact.next_part >= 0) saved.contact.next_part = slot + 1;
    upload_item(memory, w.contacts, slot, saved.contact);
    upload_item(memory, w.contact_edges, slot++, saved.edge);
  }
  set_counter(Counter::contact_slots, slot);
  set_counter(Counter::sleep_pending, 1);
}

}  // namespace kiln
