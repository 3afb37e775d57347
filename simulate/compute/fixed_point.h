// Sums in fixed point, to which items may add in any order.
#pragma once

#include <cstdint>

#include "core/atomics.h"
#include "core/scalar.h"

namespace kiln {

KILN_INLINE void add_fixed(std::uint64_t& sum, double units) {
  atomic_add(sum,
             static_cast<std::uint64_t>(static_cast<std::int64_t>(clamp(units, -0x1p56, 0x1p56))));
}
KILN_INLINE double fixed_value(std::uint64_t sum) {
  return static_cast<double>(static_cast<std::int64_t>(sum));
}

/// A sum that is the same in any order: integers, in units of 2^-10 and of 2^-50.
struct ExactSum {
  std::uint64_t coarse, fine;
};

KILN_INLINE void add_exactly(ExactSum& sum, float value) {
  if (!(abs(value) < 1e15F)) return;  // The episode is about to go invalid.
  const double scaled = double{value} * 0x1p10;
  const auto coarse = static_cast<std::int64_t>(scaled);
  const auto fine = static_cast<std::int64_t>((scaled - static_cast<double>(coarse)) * 0x1p40);
  atomic_add(sum.coarse, static_cast<std::uint64_t>(coarse));
  atomic_add(sum.fine, static_cast<std::uint64_t>(fine));
}

KILN_INLINE double total_of(const ExactSum& sum) {
  return fixed_value(sum.coarse) * 0x1p-10 + fixed_value(sum.fine) * 0x1p-50;
}

}  // namespace kiln
