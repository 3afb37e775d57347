#pragma once

#include <cstdint>

#include "core/portable.h"

namespace kiln {

/// Sorts `item(0)` to `item(count - 1)` within a kernel. Shell's method, with Knuth's gaps.
template <class Item, class Key>
KILN_INLINE void sort_by_key(std::int32_t count, Item item, Key key) {
  std::int32_t gap = 1;
  while (gap < count / 3) gap = 3 * gap + 1;
  for (; gap > 0; gap /= 3) {
    for (std::int32_t i = gap; i < count; ++i) {
      const auto moved = item(i);
      std::int32_t j = i;
      for (; j >= gap && key(item(j - gap)) > key(moved); j -= gap) item(j) = item(j - gap);
      item(j) = moved;
    }
  }
}

}  // namespace kiln
