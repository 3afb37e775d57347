// One env's state as bytes: its carried arrays in order, then its contacts in the order of their
// keys. The layout belongs to the physics revision.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simulate/world/storage.h"

namespace kiln {

/// `episode` is host scratch.
std::vector<std::byte> save_env(const Storage& storage, std::int32_t env, const Arrays& episode);

/// The env must have been started with the same draws, and have no contacts.
/// Throws InputError if the bytes could not have come from save_env.
void restore_env(Storage& storage, std::int32_t env, const Arrays& episode,
                 std::span<const std::byte> bytes);

}  // namespace kiln
