// Values laid end to end as bytes, for checkpoints and the journal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

#include "core/error.h"

namespace kiln {

/// A value with no padding, whose bytes are therefore always the same.
template <class T>
concept Packable = std::is_floating_point_v<T> || std::has_unique_object_representations_v<T>;

class Packer {
 public:
  explicit Packer(std::vector<std::byte>& bytes) : bytes_(bytes) {}

  template <Packable T>
  void put(const T& value) {
    append(std::as_bytes(std::span(&value, 1)));
  }
  template <class List>
    requires Packable<typename List::value_type>
  void put_list(const List& items) {
    put<std::uint64_t>(items.size());
    append(std::as_bytes(std::span(items)));
  }

 private:
  void append(std::span<const std::byte> more) {
    bytes_.insert(bytes_.end(), more.begin(), more.end());
  }

  std::vector<std::byte>& bytes_;
};

/// Throws InputError, with no file named, when the bytes run out.
class Unpacker {
 public:
  explicit Unpacker(std::span<const std::byte> bytes) : rest_(bytes) {}

  template <Packable T>
  T take() {
    T value;
    std::memcpy(&value, take_bytes(1, sizeof value).data(), sizeof value);
    return value;
  }
  template <class List>
  void take_list(List& items) {
    const auto count = take<std::uint64_t>();
    const std::span<const std::byte> bytes = take_bytes(count, sizeof(typename List::value_type));
    items.resize(count);
    if (count > 0) std::memcpy(items.data(), bytes.data(), bytes.size());
  }
  void skip_bytes_list() { take_bytes(take<std::uint64_t>(), 1); }
  std::span<const std::byte> rest() const { return rest_; }

  static void require(bool holds) {
    if (!holds) throw InputError({}, "the stored data does not fit its run", "run the scene again");
  }

 private:
  std::span<const std::byte> take_bytes(std::uint64_t count, std::size_t size) {
    require(count <= rest_.size() / size);
    const std::span<const std::byte> taken = rest_.first(count * size);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }

  std::span<const std::byte> rest_;
};

}  // namespace kiln
