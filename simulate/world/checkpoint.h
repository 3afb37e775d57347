// One env's state as bytes: its signal arrays, its carried arrays, and then its contacts in the
// order of their keys. The layout belongs to the physics revision.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simulate/world/modules.h"

namespace kiln {

/// Copies one env's share of each array whose role is `wanted`, between a device and the host.
void upload_env(const Storage& device, std::int32_t env, const Storage& episode,
                bool (*wanted)(Role));
void download_env(const Storage& device, std::int32_t env, const Storage& episode,
                  bool (*wanted)(Role));

/// `episode` is scratch.
std::vector<std::byte> save_env(const Storage& device, std::int32_t env, const Storage& episode,
                                std::span<const std::int32_t> contact_slots);

/// The env must have been started with the same Params, and have no contacts. The device's arrays
/// may move. Throws InputError if the bytes could not have come from save_env.
void restore_env(const Modules& modules, Storage& device, std::int32_t env, const Storage& episode,
                 std::span<const std::byte> bytes);

}  // namespace kiln
