// Chooses the order in which sparse_factor.h eliminates a cluster's bodies, and where their blocks
// lie. It goes by minimum degree, with each body before the parent of its link, so the order
// depends only on the cluster. George and Liu 1981, "Computer Solution of Large Sparse Positive
// Definite Systems".
#pragma once

#include "core/sort.h"
#include "simulate/solvers/adaptive/clusters.h"

namespace kiln::adaptive {

/// The dynamic body that a body hangs on, or -1.
KILN_INLINE BodyEnd dynamic_parent(const Node& node) {
  return node.link != nullptr && is_writable(node.link->parent) ? node.link->parent : -1;
}

/// The graph of the bodies that rows join, to which elimination adds the fill.
class EliminationGraph {
 public:
  KILN_INLINE explicit EliminationGraph(const IslandSolve& s) : s_(s) {}

  KILN_INLINE bool is_full() const { return used_ > s_.neighbours.size; }
  KILN_INLINE std::int32_t edge_count() const { return used_ / 2; }

  KILN_INLINE void connect(BodyEnd a, BodyEnd b) {
    if (!is_writable(a) || !is_writable(b) || a == b || is_full()) return;
    for (std::int32_t i = s_.node(a).first_neighbour; i >= 0; i = s_.neighbours[i].next) {
      if (s_.neighbours[i].node == b) return;
    }
    used_ += 2;
    if (is_full()) return;
    link(used_ - 2, a, b);
    link(used_ - 1, b, a);
  }

  /// Lists the body's remaining neighbours as its column, and joins them to each other and to its
  /// parent.
  KILN_INLINE void eliminate(std::int32_t slot, std::int32_t place) {
    Node& node = s_.node(slot);
    node.place = place;
    node.column = {blocks_, 0};
    for (std::int32_t i = node.first_neighbour; i >= 0; i = s_.neighbours[i].next) {
      const std::int32_t other = s_.neighbours[i].node;
      if (s_.node(other).place >= 0) continue;
      --s_.node(other).degree;
      for (std::int32_t k = node.column.first; k < blocks_; ++k) connect(other, s_.blocks[k].node);
      connect(other, dynamic_parent(node));
      s_.blocks[blocks_++].node = other;
      ++node.column.count;
    }
  }

 private:
  KILN_INLINE void link(std::int32_t at, std::int32_t from, std::int32_t to) {
    s_.neighbours[at] = {to, s_.node(from).first_neighbour};
    s_.node(from).first_neighbour = at;
    ++s_.node(from).degree;
  }

  const IslandSolve& s_;
  std::int32_t used_ = 0;
  std::int32_t blocks_ = 0;
};

KILN_INLINE void connect_rows(const IslandSolve& s, const Cluster& c, EliminationGraph& graph) {
  for (std::int32_t i = 0; i < c.body_row_count; ++i) {
    const Row& row = s.rows[i];
    if (i > 0 && row.body_a == s.rows[i - 1].body_a && row.body_b == s.rows[i - 1].body_b &&
        row.kind != RowKind::coupled) {
      continue;
    }
    graph.connect(row.body_a, row.body_b);
    if (row.kind != RowKind::coupled) continue;
    for (int k = 0; k < 4; ++k)
      graph.connect(k < 2 ? row.body_a : row.body_b,
                    k % 2 == 0 ? s.rows[i + 1].body_a : s.rows[i + 1].body_b);
  }
}

/// Returns false if a factor would cost too much.
KILN_ROUTINE bool plan_factor(IslandSolve& s, const Cluster& c) {
  bool is_tree = c.has_links && c.node_count == s.bodies.size;
  for (std::int32_t i = 0; i < c.body_row_count && is_tree; ++i)
    is_tree =
        !is_writable(min(s.rows[i].body_a, s.rows[i].body_b)) && s.rows[i].kind != RowKind::coupled;
  if (is_tree && s.has_tree_plan) return true;
  s.has_tree_plan = is_tree;
  constexpr std::int32_t most_loops = 400;
  // In products of two blocks, each about a tenth of a microsecond.
  std::int64_t budget = 4000 + std::int64_t{8} * c.node_count;
  // A body's `mark` counts the bodies that still hang on it.
  for_nodes(s, c, [](Node& node) {
    node.first_neighbour = node.place = -1;
    node.degree = node.mark = 0;
  });
  for_nodes(s, c, [&](const Node& node) {
    if (dynamic_parent(node) >= 0) ++s.node(dynamic_parent(node)).mark;
  });
  EliminationGraph graph(s);
  connect_rows(s, c, graph);
  if (graph.is_full() || graph.edge_count() > c.node_count + most_loops) return false;
  const auto is_next = [](const Node& node) { return node.place < 0 && node.mark == 0; };
  for (std::int32_t done = 0; done < c.node_count;) {
    std::int32_t least = INT32_MAX;
    for_nodes(s, c, [&](const Node& node) {
      if (is_next(node)) least = min(least, node.degree);
    });
    for (std::int32_t first = c.root; first >= 0; first = s.node(first).next_node) {
      for (BodyEnd slot = first; slot >= 0 && is_next(s.node(slot));) {
        const std::int64_t degree = s.node(slot).degree;
        if (degree > least) break;
        budget -= degree * (degree + 1) / 2;
        s.order[done] = slot;
        graph.eliminate(slot, done++);
        if (budget < 0 || graph.is_full()) return false;
        slot = dynamic_parent(s.node(slot));
        if (slot >= 0) --s.node(slot).mark;
      }
    }
  }
  for_nodes(s, c, [&](const Node& node) {
    if (node.column.count < 2) return;
    sort_by_key(
        node.column.count,
        [&](std::int32_t k) -> auto& { return s.blocks[node.column.first + k].node; },
        [&](std::int32_t slot) { return s.node(slot).place; });
  });
  return true;
}

}  // namespace kiln::adaptive
