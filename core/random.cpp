#include "core/random.h"

#include <Random123/philox.h>

namespace kiln {
namespace {

std::uint32_t low_word(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_word(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32); }

}  // namespace

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter,
                                    std::array<std::uint32_t, 2> key) {
  const auto words =
      r123::Philox4x32()({{counter[0], counter[1], counter[2], counter[3]}}, {{key[0], key[1]}});
  return {words[0], words[1], words[2], words[3]};
}

RandomStream::RandomStream(std::uint64_t seed, std::uint64_t episode, std::uint64_t stream)
    : counter_{0, low_word(episode), low_word(stream), high_word(stream)},
      key_{low_word(seed), high_word(seed)} {}

std::uint64_t RandomStream::bits() {
  const auto words = philox(counter_, key_);
  ++counter_[0];
  return std::uint64_t{words[1]} << 32 | words[0];
}

}  // namespace kiln
