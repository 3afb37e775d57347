#pragma once

#include <array>
#include <cstdint>

namespace kiln {

/// Philox4x32-10. Salmon et al. 2011, "Parallel Random Numbers: As Easy as 1, 2, 3".
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter,
                                    std::array<std::uint32_t, 2> key);

/// The random numbers at one address (seed, episode, stream). No stream disturbs another.
class RandomStream {
 public:
  /// `stream` is usually hash_text() of what is sampled. Episodes are numbered below 2^32.
  RandomStream(std::uint64_t seed, std::uint64_t episode, std::uint64_t stream);

  std::uint64_t bits();
  /// In [0, 1), with 53 random bits.
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// In [0, count).
  std::uint32_t below(std::uint32_t count) { return static_cast<std::uint32_t>(bits() % count); }

 private:
  std::array<std::uint32_t, 4> counter_;
  std::array<std::uint32_t, 2> key_;
};

}  // namespace kiln
