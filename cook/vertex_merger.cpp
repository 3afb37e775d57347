#include "cook/vertex_merger.h"

#include <array>
#include <bit>

#include "core/hash.h"

namespace kiln {
namespace {

constexpr std::size_t merger_batch_size = 96;

std::uint32_t position_hash(const Vec3f& position) {
  const auto bits = [](float x) { return std::uint64_t{std::bit_cast<std::uint32_t>(x + 0.0F)}; };
  const std::uint64_t xy = bits(position.x) << 32 | bits(position.y);
  return static_cast<std::uint32_t>(mix_bits(xy + bits(position.z) * 0x9e3779b97f4a7c15ULL));
}

}  // namespace

VertexMerger::VertexMerger(std::size_t expected)
    : slots_(std::bit_ceil(2 * expected + 4 * merger_batch_size), 0) {
  vertices_.reserve(expected + expected / 8);
}

void VertexMerger::add(std::span<const Vec3f> positions, std::int32_t* numbers) {
  for (std::size_t first = 0; first < positions.size(); first += merger_batch_size) {
    add_batch(positions.subspan(first, min(merger_batch_size, positions.size() - first)),
              numbers + first);
    if (3 * vertices_.size() > 2 * slots_.size()) grow();
  }
}

void VertexMerger::add_batch(std::span<const Vec3f> positions, std::int32_t* numbers) {
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  std::uint32_t* slots = slots_.data();
  std::array<std::uint32_t, merger_batch_size> hashes;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    hashes[i] = position_hash(positions[i]);
    __builtin_prefetch(slots + (hashes[i] & mask));
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::uint32_t tag = hashes[i] & ~mask;
    std::uint32_t at = hashes[i] & mask;
    while (slots[at] != 0 &&
           ((slots[at] & ~mask) != tag || vertices_[(slots[at] & mask) - 1] != positions[i])) {
      at = (at + 1) & mask;
    }
    if (slots[at] == 0) {
      vertices_.push_back(positions[i] + Vec3f{});
      slots[at] = tag | static_cast<std::uint32_t>(vertices_.size());
    }
    numbers[i] = static_cast<std::int32_t>(slots[at] & mask) - 1;
  }
}

void VertexMerger::grow() {
  slots_.assign(2 * slots_.size(), 0);
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  std::uint32_t count = 0;
  for (const Vec3f& vertex : vertices_) {
    const std::uint32_t hash = position_hash(vertex);
    std::uint32_t at = hash & mask;
    while (slots_[at] != 0) at = (at + 1) & mask;
    slots_[at] = (hash & ~mask) | ++count;
  }
}

}  // namespace kiln
