#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/portable.h"

namespace kiln {

/// XXH3, 64 bits. Passing one result as the next seed chains hashes.
std::uint64_t hash_bytes(const void* data, std::size_t size, std::uint64_t seed = 0);

inline std::uint64_t hash_text(std::string_view text) {
  return hash_bytes(text.data(), text.size());
}

/// Scrambles a key. It is a bijection, so distinct keys never tie. The SplitMix64 finaliser.
KILN_INLINE std::uint64_t mix_bits(std::uint64_t key) {
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9ULL;
  key = (key ^ (key >> 27)) * 0x94d049bb133111ebULL;
  return key ^ (key >> 31);
}

}  // namespace kiln
