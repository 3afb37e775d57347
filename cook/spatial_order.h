#pragma once

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "core/bounds.h"

namespace kiln {

/// Orders items so that each aligned run of 2^k lies close together, down to runs of `leaf`.
/// They are the items from `first` on of a longer list. `tie(item)` must be unique.
template <class T, class Center, class Tie>
void order_by_place(std::span<T> items, std::size_t first, std::size_t leaf, const Center& center,
                    const Tie& tie) {
  const std::size_t last = first + items.size() - 1;
  if (items.empty() || first / leaf == last / leaf) return;
  Boundsd box = Boundsd::empty();
  for (const T& item : items) box = merged(box, center(item));
  int axis = 0;
  while (box.size()[axis] < max_component(box.size())) ++axis;
  std::ranges::sort(items, {},
                    [&](const T& item) { return std::pair(center(item)[axis], tie(item)); });
  const std::size_t middle = last & ~(std::bit_floor(first ^ last) - 1);
  order_by_place(items.first(middle - first), first, leaf, center, tie);
  order_by_place(items.subspan(middle - first), middle, leaf, center, tie);
}

}  // namespace kiln
