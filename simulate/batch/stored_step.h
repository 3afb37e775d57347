#pragma once

#include <cstdint>

namespace kiln {

/// Whether a scene can take so many steps. Sums and differences of such numbers cannot overflow.
inline bool is_possible_step(std::int64_t step) { return step >= 0 && step <= 2'000'000'000; }

}  // namespace kiln
