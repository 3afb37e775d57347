#pragma once

#include <cstdint>

#include "core/span.h"

namespace kiln {

/// The items that a stage visits. Counts that kernels produce stay in the device's memory, so the
/// host must not follow these pointers.
struct Items {
  Range known;
  const std::int32_t* first_counter = nullptr;
  const std::int32_t* end_counter = nullptr;

  static Items fixed(std::int32_t items) { return {.known = {0, items}}; }
  static Items fixed(Range items) { return {.known = items}; }

  KILN_INLINE std::int32_t first() const {
    return first_counter == nullptr ? known.first : *first_counter;
  }
  KILN_INLINE std::int32_t end() const {
    return end_counter == nullptr ? known.end() : *end_counter;
  }
};

/// How many items a CPU thread claims at a time: about two microseconds of work.
enum class Cost : std::int32_t { tiny = 512, light = 64, heavy = 8, huge = 1 };

}  // namespace kiln
