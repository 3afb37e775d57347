#pragma once

#include <cstdint>

#include "core/span.h"

namespace kiln {

/// The items that a stage visits. Counts that kernels produce stay in the device's counters.
struct Items {
  static constexpr std::int32_t none = -1;

  Range known;
  std::int32_t first_counter = none;
  std::int32_t end_counter = none;

  static Items fixed(std::int32_t items) { return {.known = {0, items}}; }
  static Items fixed(Range items) { return {.known = items}; }
  static Items counted(std::int32_t counter) { return {.end_counter = counter}; }
  static Items between(std::int32_t first, std::int32_t end) {
    return {.first_counter = first, .end_counter = end};
  }

  KILN_INLINE std::int32_t first(const std::int32_t* counters) const {
    return first_counter == none ? known.first : counters[first_counter];
  }
  KILN_INLINE std::int32_t end(const std::int32_t* counters) const {
    return end_counter == none ? known.end() : counters[end_counter];
  }
};

/// How many items a CPU thread claims at a time: about two microseconds of work.
enum class Cost : std::int32_t { tiny = 512, light = 64, heavy = 8, huge = 1 };

}  // namespace kiln
