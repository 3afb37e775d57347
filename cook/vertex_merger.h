#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/hash.h"
#include "core/vector.h"

namespace kiln {

/// Numbers distinct positions in the order in which they first come. -0 and +0 are one.
class VertexMerger {
 public:
  explicit VertexMerger(std::size_t expected) : slots_(std::bit_ceil(2 * expected + 16), -1) {
    vertices_.reserve(expected + expected / 8);
  }

  /// Starts to fetch the memory that add() will need for this position.
  void prefetch(const Vec3f& position) const { __builtin_prefetch(&slots_[home(position)]); }

  std::int32_t add(const Vec3f& position) {
    std::int32_t& slot = slot_for(position);
    if (slot >= 0) return slot;
    const auto index = static_cast<std::int32_t>(vertices_.size());
    slot = index;
    vertices_.push_back(position + Vec3f{});
    if (3 * vertices_.size() > 2 * slots_.size()) grow();
    return index;
  }

  std::vector<Vec3f> take() && { return std::move(vertices_); }

 private:
  std::size_t home(const Vec3f& position) const {
    const auto bits = [](float x) { return std::uint64_t{std::bit_cast<std::uint32_t>(x + 0.0F)}; };
    const std::uint64_t xy = bits(position.x) << 32 | bits(position.y);
    return mix_bits(xy + bits(position.z) * 0x9e3779b97f4a7c15ULL) & (slots_.size() - 1);
  }

  std::int32_t& slot_for(const Vec3f& position) {
    std::size_t slot = home(position);
    while (slots_[slot] >= 0 && vertices_[slots_[slot]] != position) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slots_[slot];
  }

  void grow() {
    slots_.assign(2 * slots_.size(), -1);
    for (std::int32_t i = 0; i < std::ssize(vertices_); ++i) slot_for(vertices_[i]) = i;
  }

  std::vector<std::int32_t> slots_;
  std::vector<Vec3f> vertices_;
};

}  // namespace kiln
