// The roles that an array can have, and the list by which a world allocates, copies and saves them.
//
// Env e owns items [e n, (e + 1) n) of an array with n items for each env. Indices that are stored
// in sampled and carried arrays are local to the episode, so that an env can be copied.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/span.h"

namespace kiln {

enum class Role : std::uint8_t {
  sampled,  ///< For each env. Set when an episode starts, and constant until it ends.
  signal,   ///< Carried, and exchanged with a controller. A checkpoint holds these first.
  carried,  ///< For each env. Kept from step to step, and part of a checkpoint.
  contact,  ///< For the whole world. It keeps its items when it grows.
  scratch,  ///< For the whole world. It starts undefined, and loses its items when it grows.
  zeroed,   ///< Scratch that starts as zeros.
  /// Scratch for each env, which the host also has while it sets up step 0.
  start_scratch,
};

constexpr bool is_saved(Role role) { return role == Role::signal || role == Role::carried; }
/// Whether starting an episode sets it.
constexpr bool is_episode_data(Role role) { return role == Role::sampled || is_saved(role); }
constexpr bool is_for_each_env(Role role) {
  return is_episode_data(role) || role == Role::start_scratch;
}

template <class T, Role>
struct Array : Span<T> {};

template <class T>
using Sampled = Array<T, Role::sampled>;
template <class T>
using Signal = Array<T, Role::signal>;
template <class T>
using Carried = Array<T, Role::carried>;
template <class T>
using PerContact = Array<T, Role::contact>;
template <class T>
using Scratch = Array<T, Role::scratch>;
template <class T>
using Zeroed = Array<T, Role::zeroed>;
template <class T>
using StartScratch = Array<T, Role::start_scratch>;

/// One integer for each enumerator before `Name::count`. No counter's value may change a result.
template <class Name>
struct Counters : Zeroed<std::int32_t> {
  KILN_INLINE std::int32_t& operator[](Name name) const {
    return Span::operator[](static_cast<std::int32_t>(name));
  }
};

/// One array, without its type.
struct ListedArray {
  Role role;
  std::size_t item_bytes;
  std::int64_t count;    ///< For each env or for the whole world, by its role.
  std::int32_t padding;  ///< Further items, after those of all envs.
  std::byte* data;       ///< The array's present allocation.
  std::int32_t size;
  void* span;
  void (*assign)(void* span, void* data, std::int32_t size);
  void (*reset)(void* span);  ///< Sets each item to its default. The memory must be the host's.

  std::span<std::byte> bytes() const { return {data, static_cast<std::size_t>(size) * item_bytes}; }
};

class ArrayList {
 public:
  template <class T, Role role>
  void add(Array<T, role>& array, std::int64_t count, std::int32_t padding = 0) {
    const auto assign = [](void* span, void* data, std::int32_t size) {
      *static_cast<Span<T>*>(span) = {static_cast<T*>(data), size};
    };
    const auto reset = [](void* span) { std::ranges::fill(*static_cast<Span<T>*>(span), T{}); };
    arrays.push_back({role, sizeof(T), count, padding, reinterpret_cast<std::byte*>(array.data),
                      array.size, static_cast<Span<T>*>(&array), assign, reset});
  }
  template <class Name>
  void add(Counters<Name>& counters) {
    add(counters, static_cast<std::int64_t>(Name::count));
  }

  std::vector<ListedArray> arrays;
};

}  // namespace kiln
