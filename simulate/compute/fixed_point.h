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

}  // namespace kiln
