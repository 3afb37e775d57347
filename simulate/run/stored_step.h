#pragma once

#include <cstdint>

namespace kiln {

/// No scene takes more. Sums and differences of such numbers cannot overflow.
inline constexpr std::int64_t last_possible_step = 2'000'000'000;

inline bool is_possible_step(std::int64_t step) { return step >= 0 && step <= last_possible_step; }

}  // namespace kiln
