#include <algorithm>

#include "core/error.h"
#include "simulate/engine/saved_contacts.h"
#include "simulate/world/checkpoint.h"

namespace kiln {

namespace {

/// Calls `visit(device's bytes, host's bytes)` for one env's share of each wanted array.
template <class Visit>
void for_env_shares(const Storage& device, std::int32_t env, const Storage& episode,
                    bool (*wanted)(Role), Visit visit) {
  assert(device.list().size() == episode.list().size());
  for (std::size_t i = 0; i < episode.list().size(); ++i) {
    const std::span<std::byte> staged = episode.list()[i].bytes();
    if (!staged.empty() && wanted(episode.list()[i].role))
      visit(device.list()[i].data + env * staged.size(), staged);
  }
}

/// The saved arrays, in the order of a checkpoint.
std::vector<std::span<std::byte>> saved_arrays(const Storage& episode) {
  std::vector<std::span<std::byte>> arrays;
  for (const Role role : {Role::signal, Role::carried}) {
    for (const ListedArray& array : episode.list()) {
      if (array.role == role) arrays.push_back(array.bytes());
    }
  }
  return arrays;
}

void require_state(bool holds) {
  if (holds) return;
  throw InputError({}, "the checkpoint does not fit the scene",
                   "run the episode again from its first step");
}

}  // namespace

void upload_env(const Storage& device, std::int32_t env, const Storage& episode,
                bool (*wanted)(Role)) {
  for_env_shares(device, env, episode, wanted, [&](std::byte* own, std::span<std::byte> staged) {
    device.memory().upload(own, staged.data(), staged.size());
  });
}

void download_env(const Storage& device, std::int32_t env, const Storage& episode,
                  bool (*wanted)(Role)) {
  for_env_shares(device, env, episode, wanted, [&](std::byte* own, std::span<std::byte> staged) {
    device.memory().download(staged.data(), own, staged.size());
  });
}

std::vector<std::byte> save_env(const Storage& device, std::int32_t env, const Storage& episode,
                                std::span<const std::int32_t> contact_slots) {
  download_env(device, env, episode, is_saved);
  episode.engine().envs[0].change = Change::none;
  std::vector<std::byte> bytes;
  const auto append = [&](std::span<const std::byte> more) {
    bytes.insert(bytes.end(), more.begin(), more.end());
  };
  for (const std::span<std::byte> array : saved_arrays(episode)) append(array);
  const std::vector<SavedContact> contacts = save_contacts(device, env, contact_slots);
  append(std::as_bytes(std::span(contacts)));
  return bytes;
}

void restore_env(const Modules& modules, Storage& device, std::int32_t env, const Storage& episode,
                 std::span<const std::byte> bytes) {
  download_env(device, env, episode, [](Role role) { return role == Role::sampled; });
  for (const std::span<std::byte> array : saved_arrays(episode)) {
    require_state(bytes.size() >= array.size());
    std::ranges::copy(bytes.first(array.size()), array.begin());
    bytes = bytes.subspan(array.size());
  }
  for (Module* module : modules.all()) require_state(module->restore(env));
  for (const Module* module : modules.all()) require_state(module->is_sound());
  require_state(bytes.size() % sizeof(SavedContact) == 0 && bytes.size() < INT32_MAX);
  std::vector<SavedContact> contacts(bytes.size() / sizeof(SavedContact));
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(contacts.data()));
  require_state(are_contacts_sound(episode.engine(), contacts));

  episode.engine().envs[0].change = Change::restored;
  upload_env(device, env, episode, is_episode_data);
  restore_contacts(device, env, contacts);
}

}  // namespace kiln
