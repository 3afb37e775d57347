#include "simulate/world/checkpoint.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"
#include "simulate/character/state.h"
#include "simulate/destruction/episode_state.h"
#include "simulate/vehicle/vehicle.h"

namespace kiln {
namespace {

struct SavedContact {
  Contact contact;
  Link link;
};

/// Moves the indices of a contact by so many envs.
void move_between_envs(SavedContact& saved, const Sizes& n, std::int32_t envs) {
  saved.contact.collider_a += envs * n.colliders;
  saved.contact.collider_b += envs * n.colliders;
  for (BodyEnd* end : {&saved.link.body_a, &saved.link.body_b}) {
    *end += (is_writable(*end) ? envs : -envs) * n.bodies;
  }
}

template <class T>
void append_state(std::vector<std::byte>& bytes, std::span<const T> items) {
  const auto added = std::as_bytes(items);
  bytes.insert(bytes.end(), added.begin(), added.end());
}

void require_state(bool holds) {
  if (holds) return;
  throw InputError({}, "the checkpoint does not fit the scene",
                   "run the episode again from its first step");
}

bool is_index(std::int32_t index, std::int32_t count) { return index >= 0 && index < count; }

bool is_carrier(const Arrays& episode, std::int32_t column) {
  return is_index(column, episode.sizes.bodies) && episode.carriers[column] == column;
}

void check_saved_arrays(const Arrays& episode) {
  const Sizes& n = episode.sizes;
  require_state(episode.envs[0].step >= 0 && episode.envs[0].step < INT64_MAX / 2 &&
                episode.envs[0].fault == no_fault);
  for (std::int32_t column = 0; column < n.bodies; ++column) {
    const Body& body = episode.bodies[column];
    require_state(is_index(episode.carriers[column], column + 1) &&
                  is_index(body.island, column + 1) && is_carrier(episode, body.island));
  }
  for (const float input : episode.inputs) require_state(is_finite(input));
  for (const ColliderState& state : episode.collider_states) {
    const Boundsf& box = state.fat_box;
    require_state(min_component(box.low) >= -farthest_box &&
                  max_component(box.high) <= farthest_box);
  }
  require_state(characters_fit(episode) && vehicles_fit(episode));
  for (const JointLoad& joint : episode.joint_loads) {
    require_state(joint.rows.locks >> lockable_coordinates == 0);
  }
  for (const PluginJointState& joint : episode.plugin_joints) {
    require_state(is_index(joint.rows, api::max_joint_rows + 1));
  }
  require_state(are_islands_sound(episode));
}

/// `before` is the contact that comes before it, if any.
void check_saved_contact(const Arrays& episode, const SavedContact& saved, const Contact* before) {
  const Sizes& n = episode.sizes;
  const auto& [contact, link] = saved;
  require_state(is_index(contact.collider_a, n.colliders) &&
                is_index(contact.collider_b, n.colliders));
  const Collider& a = episode.colliders[contact.collider_a];
  const Collider& b = episode.colliders[contact.collider_b];
  const bool trigger = a.trigger || b.trigger;
  const bool mesh = has_parts(a, b);
  const bool continues = before != nullptr && before->next_part >= 0;
  require_state(a.column >= 0 && b.column >= 0 &&
                (is_convex(b.shape) || (b.is_custom && mesh && !is_convex(a.shape))) &&
                ((contact.flags & Contact::ruled) != 0) == (a.has_rule || b.has_rule) &&
                ((contact.flags & Contact::mesh) != 0) == mesh &&
                ((contact.flags & Contact::trigger) != 0) == trigger);
  require_state(continues ? contact.part == before->part + 1 && mesh : contact.part == 0);
  require_state((contact.next_part >= 0) == (mesh && contact.part + 1 < max_mesh_manifolds));
  require_state(contact.jointed >= -1 && contact.jointed < n.joints && contact.patch.count >= 0 &&
                contact.patch.count <= max_manifold_points);
  require_state(contact.cache.count <= std::size(contact.cache.vertex_a));
  require_state(is_carrier(episode, slot_of(link.body_a)) &&
                is_carrier(episode, slot_of(link.body_b)) &&
                is_index(link.points, max_manifold_points + 1) &&
                link.colour >= (link.points > 0 ? 0 : no_colour) && link.colour <= robot_colour);
  // Robots take the link's env from whichever end can move.
  require_state(link.colour != robot_colour || is_writable(max(link.body_a, link.body_b)));
  for (const BodyEnd end : {link.body_a, link.body_b}) {
    require_state(!is_writable(end) || episode.columns[end].type == BodyType::dynamic);
  }
}

}  // namespace

std::vector<std::byte> save_env(const Storage& storage, std::int32_t env, const Arrays& episode) {
  const Arrays& w = storage.arrays();
  std::vector<std::byte> bytes;
  visit_arrays(episode.sizes, [&]<class T>(Span<T> Arrays::* member, Role role, std::int32_t) {
    if (role != Role::carried) return;
    storage.download_env(member, env, episode);
    if constexpr (std::is_same_v<T, Env>) episode.envs[0].change = Change::none;
    append_state<T>(bytes, {(episode.*member).begin(), (episode.*member).end()});
  });

  const std::int32_t slots = storage.get(w.counters, Counter::contact_slots);
  const std::vector<Link> links = storage.download(w.links, slots);
  std::vector<SavedContact> contacts;
  for (std::int32_t slot = 0; slot < slots; ++slot) {
    if (slot_of(links[slot].body_b) / w.sizes.bodies != env) continue;
    SavedContact saved{storage.get(w.contacts, slot), links[slot]};
    if (saved.contact.collider_a < 0) continue;
    move_between_envs(saved, w.sizes, -env);
    saved.contact.next_part = std::min(saved.contact.next_part, 0);
    contacts.push_back(saved);
  }
  std::ranges::sort(contacts, {},
                    [&](const SavedContact& saved) { return contact_key(w, saved.contact); });
  append_state<SavedContact>(bytes, contacts);
  return bytes;
}

void restore_env(Storage& storage, std::int32_t env, const Arrays& episode,
                 std::span<const std::byte> bytes) {
  visit_arrays(
      episode.sizes, [&]<class T>(Span<T> Arrays::* member, Role role, std::int32_t count) {
        if (role == Role::drawn) storage.download_env(member, env, episode);
        if (role != Role::carried) return;
        const std::size_t size = static_cast<std::size_t>(count) * sizeof(T);
        require_state(bytes.size() >= size);
        std::copy_n(bytes.begin(), size, reinterpret_cast<std::byte*>((episode.*member).data));
        bytes = bytes.subspan(size);
      });
  check_saved_arrays(episode);
  require_state(bytes.size() % sizeof(SavedContact) == 0 && bytes.size() < INT32_MAX);
  std::vector<SavedContact> contacts(bytes.size() / sizeof(SavedContact));
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(contacts.data()));
  for (std::size_t i = 0; i < contacts.size(); ++i) {
    check_saved_contact(episode, contacts[i], i > 0 ? &contacts[i - 1].contact : nullptr);
  }
  require_state(contacts.empty() || contacts.back().contact.next_part < 0);

  episode.envs[0].change = Change::restored;
  visit_arrays(episode.sizes, [&](auto member, Role role, std::int32_t) {
    if (role == Role::carried) storage.upload_env(member, env, episode);
  });
  const Arrays& w = storage.arrays();
  std::int32_t slot = storage.get(w.counters, Counter::contact_slots);
  storage.reserve_contacts(slot + static_cast<std::int32_t>(contacts.size()));
  for (SavedContact& saved : contacts) {
    move_between_envs(saved, w.sizes, env);
    if (saved.contact.next_part >= 0) saved.contact.next_part = slot + 1;
    storage.set(w.contacts, slot, saved.contact);
    storage.set(w.links, slot++, saved.link);
  }
  storage.set(w.counters, Counter::contact_slots, slot);
  storage.set(w.counters, Counter::sleepy, 1);
}

}  // namespace kiln
