#include "fracture/cell_tree.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cook/boxes.h"

namespace kiln {

CellTree::CellTree(std::span<const Boundsd> boxes) {
  std::vector<std::int32_t> items(boxes.size());
  std::iota(items.begin(), items.end(), 0);
  nodes_.reserve(2 * boxes.size());
  build(boxes, items);
}

void CellTree::build(std::span<const Boundsd> boxes, std::span<std::int32_t> items) {
  const std::size_t index = nodes_.size();
  nodes_.push_back({.box = boxes[items[0]], .item = items.size() == 1 ? items[0] : -1});
  if (items.size() == 1) return;

  Boundsd centers = Boundsd::empty();
  for (const std::int32_t item : items) centers = merged(centers, boxes[item].center());
  const int axis = longest_axis(centers);
  const std::size_t half = items.size() / 2;
  std::ranges::nth_element(
      items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
      [&](std::int32_t i) { return std::pair{boxes[i].low[axis] + boxes[i].high[axis], i}; });
  build(boxes, items.first(half));
  const std::size_t second = nodes_.size();
  build(boxes, items.subspan(half));
  nodes_[index].second = static_cast<std::int32_t>(second);
  nodes_[index].box = merged(nodes_[index + 1].box, nodes_[second].box);
}

}  // namespace kiln
