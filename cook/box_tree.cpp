#include "cook/box_tree.h"

#include <algorithm>

#include "cook/boxes.h"

namespace kiln {

BoxTree::BoxTree(std::vector<Item> items) : items_(std::move(items)) {
  nodes_.reserve(items_.size() / 2 + 1);
  nodes_.push_back({.count = static_cast<std::int32_t>(items_.size())});
  split(0);
}

void BoxTree::split(std::int32_t node) {
  constexpr std::int32_t leaf_size = 8;
  const std::int32_t first = nodes_[node].first;
  const std::int32_t count = nodes_[node].count;
  const auto range = std::span(items_).subspan(first, count);
  auto box = Boundsf::empty();
  for (const Item& item : range) box = merged(box, item.box);
  nodes_[node].box = box;
  if (count <= leaf_size) {
    std::ranges::sort(range, {}, &Item::id);  // The library's partition leaves the order open.
    return;
  }

  const int axis = longest_axis(box);
  const auto key = [axis](const Item& item) { return item.box.low[axis] + item.box.high[axis]; };
  const float middle = box.low[axis] + box.high[axis];
  const auto upper = std::ranges::partition(range, [&](const Item& i) { return key(i) < middle; });
  auto below = static_cast<std::int32_t>(upper.begin() - range.begin());
  if (min(below, count - below) <= count / 16) {  // The median keeps the depth logarithmic.
    below = count / 2;
    std::ranges::nth_element(range, range.begin() + below, {},
                             [&](const Item& item) { return std::pair(key(item), item.id); });
  }
  const auto child = static_cast<std::int32_t>(nodes_.size());
  nodes_[node].child = child;
  nodes_.push_back({.first = first, .count = below});
  nodes_.push_back({.first = first + below, .count = count - below});
  split(child);
  split(child + 1);
}

}  // namespace kiln
