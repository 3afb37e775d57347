#include <algorithm>

#include "core/hash.h"
#include "simulate/world/state_hash.h"

namespace kiln {

namespace {

/// A sum, since a contact may lie in any slot.
std::uint64_t hash_contacts(const Storage& storage) {
  const Contacts& w = storage.engine();
  std::vector<Contact> contacts;
  std::vector<ContactEdge> edges;
  download(storage.memory(), w.contacts, w.contacts.size, contacts);
  download(storage.memory(), w.contact_edges, w.contact_edges.size, edges);
  std::uint64_t sum = 0;
  for (std::size_t slot = 0; slot < contacts.size(); ++slot) {
    Contact& contact = contacts[slot];
    const bool never_used = contact.collider_a == contact.collider_b;
    if (never_used || contact.collider_a < 0) continue;
    contact.next_part = std::min(contact.next_part, 0);
    sum += hash_bytes(&contact, sizeof contact, hash_bytes(&edges[slot], sizeof(ContactEdge)));
  }
  return sum;
}

}  // namespace

std::uint64_t hash_state(const Storage& storage) {
  const Contacts& w = storage.engine();
  std::uint64_t hash = hash_contacts(storage);
  std::vector<std::byte> bytes;
  const auto add = [&](const void* data, std::int64_t count, std::size_t item_bytes) {
    bytes.resize(static_cast<std::size_t>(count) * item_bytes);
    storage.memory().download(bytes.data(), data, bytes.size());
    hash = hash_bytes(bytes.data(), bytes.size(), hash);
  };
  for (const ListedArray& array : storage.list()) {
    if (is_saved(array.role)) add(array.data, array.count * w.sizes.envs, array.item_bytes);
  }
  add(w.solver_bodies.data, w.sizes.world_slot(), sizeof(SolverBody<float>));
  add(w.delta_poses.data, w.sizes.world_slot(), sizeof(Twist<float>));
  return hash;
}

}  // namespace kiln
