#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/bounds.h"

namespace kiln {

/// A bounding volume hierarchy (BVH) of AABBs that is quick to build. Its shape depends on the
/// items alone.
class BoxTree {
 public:
  struct Item {
    Boundsf box;
    std::int32_t id;
  };
  struct Node {
    Boundsf box;
    std::int32_t first, count;  ///< Its items.
    std::int32_t child;         ///< The first of two, which come after it; 0 for a leaf.
  };

  /// There must be at least one item.
  explicit BoxTree(std::vector<Item> items);

  /// The root comes first.
  const std::vector<Node>& nodes() const { return nodes_; }
  std::span<const Item> items(const Node& node) const {
    return std::span(items_).subspan(node.first, node.count);
  }

  /// Calls `visit(id)` for each item whose box overlaps `box`.
  template <class Visit>
  void for_each_overlap(const Boundsf& box, const Visit& visit, std::int32_t from = 0) const {
    const Node& node = nodes_[from];
    if (!overlaps(node.box, box)) return;
    if (node.child != 0) {
      for_each_overlap(box, visit, node.child);
      for_each_overlap(box, visit, node.child + 1);
      return;
    }
    for (const Item& item : items(node)) {
      if (overlaps(item.box, box)) visit(item.id);
    }
  }

 private:
  void split(std::int32_t node);

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace kiln
