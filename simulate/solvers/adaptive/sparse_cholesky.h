// The Cholesky factor H = L L^T of a cluster's matrix, which has a 6 x 6 block for each body and
// for each two that a row joins. Bodies are eliminated by minimum degree, with no pivoting, so the
// order depends only on the cluster. George and Liu 1981, "Computer Solution of Large Sparse
// Positive Definite Systems".
#pragma once

#include "core/sort.h"
#include "simulate/solvers/adaptive/clusters.h"

namespace kiln::adaptive {

/// The graph of bodies, to which elimination adds the fill.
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

  /// Lists the body's remaining neighbours as its column, and joins them to each other.
  KILN_INLINE void eliminate(std::int32_t slot, std::int32_t place) {
    Node& node = s_.node(slot);
    node.place = place;
    node.column = {blocks_, 0};
    for (std::int32_t i = node.first_neighbour; i >= 0; i = s_.neighbours[i].next) {
      const std::int32_t other = s_.neighbours[i].node;
      if (s_.node(other).place >= 0) continue;
      --s_.node(other).degree;
      for (std::int32_t k = node.column.first; k < blocks_; ++k) connect(other, s_.blocks[k].node);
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
  for (std::int32_t i = 0; i < c.row_count; ++i) {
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

/// Chooses the order and the places of the blocks. Returns false if a factor would cost too much.
KILN_ROUTINE bool plan_factor(const IslandSolve& s, const Cluster& c) {
  constexpr std::int32_t most_loops = 400;
  // In products of two blocks, each about a tenth of a microsecond.
  std::int64_t budget = 4000 + std::int64_t{8} * c.node_count;
  std::int32_t left = c.node_count;
  for (std::int32_t slot = c.root; slot >= 0; slot = s.node(slot).next_node) {
    Node& node = s.node(slot);
    node.first_neighbour = node.place = -1;
    node.degree = 0;
    s.order[--left] = slot;
  }
  EliminationGraph graph(s);
  connect_rows(s, c, graph);
  if (graph.is_full() || graph.edge_count() > c.node_count + most_loops) return false;
  for (std::int32_t done = 0; done < c.node_count;) {
    std::int32_t least = INT32_MAX;
    for (std::int32_t i = done; i < c.node_count; ++i)
      least = min(least, s.node(s.order[i]).degree);
    for (std::int32_t i = done; i < c.node_count; ++i) {
      const std::int32_t slot = s.order[i];
      const std::int64_t degree = s.node(slot).degree;
      if (degree > least) continue;
      budget -= degree * (degree + 1) / 2;
      s.order[i] = s.order[done];
      s.order[done] = slot;
      graph.eliminate(slot, done++);
      if (budget < 0 || graph.is_full()) return false;
    }
  }
  for (std::int32_t i = 0; i < c.node_count; ++i) {
    const Range column = s.node(s.order[i]).column;
    sort_by_key(
        column.count, [&](std::int32_t k) -> auto& { return s.blocks[column.first + k].node; },
        [&](std::int32_t slot) { return s.node(slot).place; });
  }
  return true;
}

/// The block of row `later` in the column of `earlier`.
KILN_INLINE Mat6& factor_block(const IslandSolve& s, std::int32_t later, std::int32_t earlier) {
  std::int32_t at = s.node(earlier).column.first;
  while (s.blocks[at].node != later) ++at;
  return s.blocks[at].block;
}

/// H += factor (a b^T + b a^T), for vectors on two bodies.
KILN_INLINE void add_product(const IslandSolve& s, BodyEnd body_a, const Vec6& a, BodyEnd body_b,
                             const Vec6& b, double factor) {
  if (!is_writable(body_a) || !is_writable(body_b)) return;
  if (body_a == body_b) {
    add_outer(s.node(body_a).diagonal, a, b, factor);
    add_outer(s.node(body_a).diagonal, b, a, factor);
  } else if (s.node(body_a).place > s.node(body_b).place) {
    add_outer(factor_block(s, body_a, body_b), a, b, factor);
  } else {
    add_outer(factor_block(s, body_b, body_a), b, a, factor);
  }
}

/// Replaces v by L^-1 v. The diagonal of `lower` holds reciprocals.
KILN_INLINE void forward_substitute(const Mat6& lower, Vec6& v) {
  Vec6 x = v;
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    KILN_UNROLL
    for (int j = 0; j < i; ++j) x.at[i] -= lower.rows[i].at[j] * x.at[j];
    x.at[i] *= lower.rows[i].at[i];
  }
  v = x;
}

KILN_INLINE void factor_diagonal(Mat6& block) {
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    Vec6& row = block.rows[i];
    double pivot = row.at[i];
    KILN_UNROLL
    for (int j = 0; j < i; ++j) {
      KILN_UNROLL
      for (int k = 0; k < j; ++k) row.at[j] -= row.at[k] * block.rows[j].at[k];
      row.at[j] *= block.rows[j].at[j];
      pivot -= row.at[j] * row.at[j];
    }
    row.at[i] = 1 / sqrt(max(pivot, 1e-14 * abs(row.at[i]) + 1e-200));
  }
}

KILN_ROUTINE void factor_in_place(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t place = 0; place < c.node_count; ++place) {
    Node& node = s.node(s.order[place]);
    factor_diagonal(node.diagonal);
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
      FactorBlock& later = s.blocks[e];
      for (Vec6& row : later.block.rows) forward_substitute(node.diagonal, row);
      Mat6& diagonal = s.node(later.node).diagonal;
      for (int i = 0; i < 6; ++i) {
        const Vec6 row = later.block.rows[i];
        for (int j = 0; j <= i; ++j) diagonal.rows[i].at[j] -= dot(row, later.block.rows[j]);
      }
      for (std::int32_t f = node.column.first; f < e; ++f) {
        Mat6& target = factor_block(s, later.node, s.blocks[f].node);
        for (int i = 0; i < 6; ++i) {
          const Vec6 row = later.block.rows[i];
          KILN_UNROLL
          for (int j = 0; j < 6; ++j) target.rows[i].at[j] -= dot(row, s.blocks[f].block.rows[j]);
        }
      }
    }
  }
}

/// Replaces each Node::step by H^-1 times it.
KILN_ROUTINE void solve_with_factor(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t place = 0; place < c.node_count; ++place) {
    Node& node = s.node(s.order[place]);
    forward_substitute(node.diagonal, node.step);
    const Vec6 x = node.step;
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
      Vec6& later = s.node(s.blocks[e].node).step;
      KILN_UNROLL
      for (int i = 0; i < 6; ++i) later.at[i] -= dot(s.blocks[e].block.rows[i], x);
    }
  }
  for (std::int32_t place = c.node_count; place-- > 0;) {
    Node& node = s.node(s.order[place]);
    Vec6 x = node.step;
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
      const Vec6& later = s.node(s.blocks[e].node).step;
      KILN_UNROLL
      for (int i = 0; i < 6; ++i) add_multiple(x, s.blocks[e].block.rows[i], -later.at[i]);
    }
    KILN_UNROLL
    for (int i = 5; i >= 0; --i) {
      KILN_UNROLL
      for (int j = i + 1; j < 6; ++j) x.at[i] -= node.diagonal.rows[j].at[i] * x.at[j];
      x.at[i] *= node.diagonal.rows[i].at[i];
    }
    node.step = x;
  }
}

}  // namespace kiln::adaptive
