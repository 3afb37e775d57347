// A regular grid of nodes, and which of them lie in or near a mesh.
#pragma once

#include <cstdint>
#include <vector>

#include "cook/triangle_tree.h"

namespace kiln {

using NodeIndex = Vec3<std::int32_t>;

/// Nodes are numbered with x fastest. A cell has the number of its lowest node.
struct Lattice {
  Vec3d origin{};
  Vec3d spacing{};
  NodeIndex nodes{};  ///< How many along each axis.

  std::int32_t count() const { return nodes.x * nodes.y * nodes.z; }
  std::int32_t number(const NodeIndex& node) const {
    return (node.z * nodes.y + node.y) * nodes.x + node.x;
  }
  NodeIndex node(std::int32_t number) const {
    return {number % nodes.x, number / nodes.x % nodes.y, number / nodes.x / nodes.y};
  }
  Vec3d position(const NodeIndex& node) const { return origin + scaled(to_double(node), spacing); }

  /// Bit k of `corner` is the step along axis k from the cell's lowest node.
  std::int32_t corner_of(std::int32_t cell, int corner) const {
    return cell + number({corner & 1, corner >> 1 & 1, corner >> 2});
  }

  /// Calls `visit(cell)` in rising order.
  template <class Visit>
  void for_each_cell(Visit visit) const {
    for (std::int32_t z = 0; z + 1 < nodes.z; ++z) {
      for (std::int32_t y = 0; y + 1 < nodes.y; ++y) {
        for (std::int32_t x = 0; x + 1 < nodes.x; ++x) visit(number({x, y, z}));
      }
    }
  }
};

/// 1 or 0 for each node.
using NodeFlags = std::vector<std::uint8_t>;

/// The nodes whose winding number is above a half.
NodeFlags nodes_inside(const Lattice& lattice, const TriangleTree& mesh);

/// The nodes nearer to a triangle than `reach`.
NodeFlags nodes_near(const Lattice& lattice, const TriangleTree& mesh, double reach);

}  // namespace kiln
