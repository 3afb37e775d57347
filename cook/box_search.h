#pragma once

#include <cstdint>
#include <utility>

#include "cook/box_tree.h"

#include "cook/boxes.h"

namespace kiln {

/// Lowers `best`, a squared distance and an id, to that of the nearest item. An item's box must
/// bound its `distance_squared(id)` from below.
template <class Distance>
void find_nearest_item(const BoxTree& tree, const Vec3d& point, const Distance& distance_squared,
                       std::pair<double, std::int32_t>& best, std::int32_t from = 0) {
  const auto gap_squared = [&](const Boundsf& box) {
    return squared_distance_to_box(point, to_double(box));
  };
  const BoxTree::Node& node = tree.nodes()[from];
  if (node.child == 0) {
    for (const BoxTree::Item& item : tree.items(node)) {
      if (gap_squared(item.box) >= best.first) continue;
      if (const double own = distance_squared(item.id); own < best.first) best = {own, item.id};
    }
    return;
  }
  const double gaps[] = {gap_squared(tree.nodes()[node.child].box),
                         gap_squared(tree.nodes()[node.child + 1].box)};
  const int nearer = gaps[1] < gaps[0] ? 1 : 0;
  for (const int side : {nearer, 1 - nearer}) {
    if (gaps[side] < best.first)
      find_nearest_item(tree, point, distance_squared, best, node.child + side);
  }
}

}  // namespace kiln
