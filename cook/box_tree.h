#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/bounds.h"

namespace kiln {

/// A bounding volume hierarchy that is quick to build. Its shape depends on the items alone.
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

  /// Calls `visit(a, b)` once for each pair of items, but none from a pair of nodes that
  /// `enter(node_a, node_b)` turns down. A node is also paired with itself, before any of its
  /// descendants is paired with a node outside it.
  template <class Enter, class Visit>
  void for_each_pair(const Enter& enter, const Visit& visit, std::int32_t a = 0,
                     std::int32_t b = 0) const {
    if (!enter(a, b)) return;
    const Node& one = nodes_[a];
    const Node& other = nodes_[b];
    if (one.child == 0 && other.child == 0) {
      for (std::int32_t i = one.first; i < one.first + one.count; ++i) {
        for (std::int32_t j = a == b ? i + 1 : other.first; j < other.first + other.count; ++j) {
          visit(items_[i], items_[j]);
        }
      }
    } else if (a == b) {
      for_each_pair(enter, visit, one.child, one.child);
      for_each_pair(enter, visit, one.child + 1, one.child + 1);
      for_each_pair(enter, visit, one.child, one.child + 1);
    } else {
      if (one.count < other.count) std::swap(a, b);
      for_each_pair(enter, visit, nodes_[a].child, b);
      for_each_pair(enter, visit, nodes_[a].child + 1, b);
    }
  }

 private:
  void split(std::int32_t node);

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace kiln
