#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/bounds.h"

namespace kiln {

/// A balanced BVH of AABBs, with one cell or site at each leaf. Cuts follow its order and its
/// boxes, so unlike BoxTree it is in double, and its shape is fully defined.
class CellTree {
 public:
  struct Node {
    Boundsd box;
    std::int32_t item = -1;    ///< At a leaf: the index of its box.
    std::int32_t second = -1;  ///< The second child. The first follows its parent.
  };

  /// There must be at least one box.
  explicit CellTree(std::span<const Boundsd> boxes);

  /// The root is node 0.
  [[nodiscard]] const Node& node(std::int32_t index) const { return nodes_[index]; }

 private:
  void build(std::span<const Boundsd> boxes, std::span<std::int32_t> items);

  std::vector<Node> nodes_;
};

}  // namespace kiln
