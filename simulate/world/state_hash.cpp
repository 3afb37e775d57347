#include "simulate/world/state_hash.h"

#include <algorithm>

#include "core/hash.h"

namespace kiln {
namespace {

/// A sum, since a contact may lie in any slot.
std::uint64_t hash_contacts(const Storage& storage) {
  const Arrays& w = storage.arrays();
  std::vector<Contact> contacts = storage.download(w.contacts, w.contacts.size);
  const std::vector<Link> links = storage.download(w.links, w.links.size);
  std::uint64_t sum = 0;
  for (std::size_t slot = 0; slot < contacts.size(); ++slot) {
    Contact& contact = contacts[slot];
    const bool never_used = contact.collider_a == contact.collider_b;
    if (never_used || contact.collider_a < 0) continue;
    contact.next_part = std::min(contact.next_part, 0);
    sum += hash_bytes(&contact, sizeof contact, hash_bytes(&links[slot], sizeof(Link)));
  }
  return sum;
}

}  // namespace

std::uint64_t hash_state(const Storage& storage) {
  const Arrays& w = storage.arrays();
  std::uint64_t hash = hash_contacts(storage);
  const auto add = [&]<class T>(Span<T> array, std::int32_t count) {
    const std::vector<T> items = storage.download(array, count);
    hash = hash_bytes(items.data(), items.size() * sizeof(T), hash);
  };
  visit_arrays(w.sizes, [&](auto member, Role role, std::int32_t count) {
    if (role == Role::carried) add(w.*member, count * w.sizes.envs);
  });
  add(w.solver_bodies, w.sizes.world_slot());
  add(w.travels, w.sizes.world_slot());
  return hash;
}

}  // namespace kiln
