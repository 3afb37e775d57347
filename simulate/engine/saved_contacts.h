// The engine's part of a checkpoint that is no plain copy, and its checks on a restored one.
#pragma once

#include <span>
#include <vector>

#include "simulate/engine/storage.h"

namespace kiln {

/// A contact whose indices are local to the episode.
struct SavedContact {
  Contact contact;
  ContactEdge edge;
};

/// An env's contacts, in the order of their keys.
std::vector<SavedContact> save_contacts(const Storage& storage, std::int32_t env,
                                        std::span<const std::int32_t> slots);
/// The `slots` of each env, in one pass over all contacts.
std::vector<std::vector<std::int32_t>> contact_slots_by_env(const Storage& storage);

/// The env must have no contacts. The arrays may move.
void restore_contacts(Storage& storage, std::int32_t env, std::span<const SavedContact> contacts);

// Whether no stage can index out of range. Check the bodies first.
bool are_bodies_sound(const Contacts& episode);
bool are_contacts_sound(const Contacts& episode, std::span<const SavedContact> contacts);

}  // namespace kiln
