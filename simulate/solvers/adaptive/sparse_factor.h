// The factor H = L D L^T of a cluster's matrix, which has a 6 x 6 block for each body and for each
// two that a row joins. It takes no pivots.
//
// A body without a link loses its six unknowns in turn. A body with one loses only the link's
// freedoms, and what is left of its blocks moves to its parent. On a tree that is the
// articulated-body algorithm: Featherstone 2008, "Rigid Body Dynamics Algorithms".
#pragma once

#include "simulate/solvers/adaptive/elimination_plan.h"

namespace kiln::adaptive {

/// The block with the rows of `earlier` and the columns of `later`.
KILN_INLINE Mat6& factor_block(const IslandSolve& s, std::int32_t earlier, std::int32_t later) {
  std::int32_t at = s.node(earlier).column.first;
  while (s.blocks[at].node != later) ++at;
  return s.blocks[at].block;
}

/// H += a b^T + b a^T, for vectors on two bodies.
KILN_INLINE void add_product(const IslandSolve& s, BodyEnd body_a, const Vec6& a, BodyEnd body_b,
                             const Vec6& b) {
  if (!is_writable(body_a) || !is_writable(body_b)) return;
  if (body_a == body_b) add_outer(s.node(body_a).diagonal, a, b);
  const bool is_a_first = s.node(body_a).place < s.node(body_b).place;
  add_outer(body_a == body_b
                ? s.node(body_a).diagonal
                : factor_block(s, is_a_first ? body_a : body_b, is_a_first ? body_b : body_a),
            is_a_first ? a : b, is_a_first ? b : a);
}

/// The reciprocal of a pivot, which rounding may have taken from `whole` to nothing.
KILN_INLINE double inverse_of_pivot(double pivot, double whole) {
  return 1 / max(pivot, 1e-14 * abs(whole) + 1e-200);
}

KILN_INLINE double rough_inertia(const Node& node) { return node.inertia.angular.xx; }

/// target -= sum of left_k right_k^T
template <int Count>
KILN_INLINE void subtract_outers(Mat6& target, const Vec6* left, const Vec6* right) {
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    Vec6 row = target.rows[i];
    KILN_UNROLL
    for (int k = 0; k < Count; ++k) row -= right[k] * left[k][i];
    target.rows[i] = row;
  }
}

/// Leaves L^T above the body's diagonal, and L^-1 times each of its other blocks.
KILN_ROUTINE void eliminate_body(const IslandSolve& s, Node& node) {
  Mat6 own = node.diagonal;
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    const Vec6 row = own.rows[i];
    node.inverse_pivots[i] = inverse_of_pivot(row[i], node.diagonal.rows[i][i]);
    const Vec6 scaled = row * node.inverse_pivots[i];
    node.diagonal.rows[i] = scaled;
    KILN_UNROLL
    for (int j = i + 1; j < 6; ++j) own.rows[j] -= row * scaled[j];
  }
  for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
    FactorBlock& later = s.blocks[e];
    Vec6* rows = later.block.rows;
    Vec6 scaled[6];
    KILN_UNROLL
    for (int i = 0; i < 6; ++i) {
      Vec6 row = rows[i];
      KILN_UNROLL
      for (int j = 0; j < i; ++j) row -= rows[j] * node.diagonal.rows[j][i];
      rows[i] = row;
      scaled[i] = row * node.inverse_pivots[i];
    }
    for (std::int32_t f = node.column.first; f <= e; ++f) {
      const FactorBlock& earlier = s.blocks[f];
      subtract_outers<6>(
          f == e ? s.node(later.node).diagonal : factor_block(s, earlier.node, later.node),
          earlier.block.rows, scaled);
    }
  }
}

/// Takes a freedom out of the blocks that rows have between its body and others.
KILN_ROUTINE void eliminate_couplings(const IslandSolve& s, const Node& node, int k) {
  const Freedom& freedom = node.link->freedoms[k];
  for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
    FactorBlock& later = s.blocks[e];
    const Vec6 coupling = transposed_times(later.block, freedom.motion);
    later.couplings[k] = coupling * freedom.inverse_pivot;
    subtract_outers<1>(later.block, &freedom.coupling, &coupling);
    for (std::int32_t f = node.column.first; f <= e; ++f) {
      const FactorBlock& earlier = s.blocks[f];
      subtract_outers<1>(
          f == e ? s.node(later.node).diagonal : factor_block(s, earlier.node, later.node),
          &earlier.couplings[k], &coupling);
    }
  }
}

/// Hands those blocks to the body's parent.
KILN_ROUTINE void shift_couplings(const IslandSolve& s, const Node& node) {
  const BodyEnd parent = node.link->parent;
  for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
    const std::int32_t other = s.blocks[e].node;
    const Mat6 shifted = shifted_impulses(s.blocks[e].block, node.link->shift);
    Mat6& diagonal = s.node(parent).diagonal;
    if (s.node(parent).place <= s.node(other).place)
      add_block(other == parent ? diagonal : factor_block(s, parent, other), shifted);
    if (s.node(parent).place >= s.node(other).place)
      add_transposed(other == parent ? diagonal : factor_block(s, other, parent), shifted);
  }
}

/// eliminate_link() for a ball joint that turns about the world's axes, and a body with no other
/// blocks. What is left of the body then only resists the motion of the anchor.
KILN_INLINE void eliminate_ball(const IslandSolve& s, const Node& node) {
  Link& link = *node.link;
  const Mat6 turns = shifted_impulses(node.diagonal, -link.arm);
  Mat3d left{turns.rows[0].linear(), turns.rows[1].linear(), turns.rows[2].linear()};
  Vec6 couplings[3];
  KILN_UNROLL
  for (int k = 0; k < 3; ++k) {
    Freedom& freedom = link.freedoms[k];
    Vec6 coupling = turns.rows[3 + k] * link.sign;
    KILN_UNROLL
    for (int j = 0; j < k; ++j)
      coupling -= link.freedoms[j].coupling * dot(couplings[j], freedom.motion);
    couplings[k] = coupling;
    freedom.inverse_pivot = inverse_of_pivot(dot(coupling, freedom.motion), rough_inertia(node));
    freedom.coupling = coupling * freedom.inverse_pivot;
    left = left - outer(coupling.linear(), freedom.coupling.linear());
  }
  if (!is_writable(link.parent)) return;
  add_shifted(s.node(link.parent).diagonal, to_matrix(to_symmetric(left)), link.shift + link.arm);
}

KILN_INLINE void eliminate_link(const IslandSolve& s, Node& node) {
  Link& link = *node.link;
  if (link.is_plain_ball && node.column.count == 0) return eliminate_ball(s, node);
  for (int k = 0; k < link.count; ++k) {
    Freedom& freedom = link.freedoms[k];
    const Vec6 coupling = transposed_times(node.diagonal, freedom.motion);
    const double pivot = dot(coupling, freedom.motion) + freedom.gain;
    freedom.inverse_pivot = inverse_of_pivot(pivot, rough_inertia(node));
    const Vec6 scaled = coupling * freedom.inverse_pivot;
    freedom.coupling = scaled;
    subtract_outers<1>(node.diagonal, &coupling, &scaled);
    if (node.column.count > 0) eliminate_couplings(s, node, k);
  }
  if (!is_writable(link.parent)) return;
  add_shifted(s.node(link.parent).diagonal, node.diagonal, link.shift);
  if (node.column.count > 0) shift_couplings(s, node);
}

KILN_ROUTINE void factor_in_place(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t place = 0; place < c.node_count; ++place) {
    Node& node = s.node(s.order[place]);
    if (node.link != nullptr) {
      eliminate_link(s, node);
    } else {
      eliminate_body(s, node);
    }
  }
}

KILN_INLINE void substitute_forwards(const IslandSolve& s, Node& node) {
  double x[6];
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    x[i] = node.step[i];
    KILN_UNROLL
    for (int j = 0; j < i; ++j) x[i] -= node.diagonal.rows[j][i] * x[j];
  }
  node.step = joined({x[0], x[1], x[2]}, {x[3], x[4], x[5]});
  if (node.column.count == 0) return;
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) x[i] *= node.inverse_pivots[i];
  const Vec6 scaled = joined({x[0], x[1], x[2]}, {x[3], x[4], x[5]});
  for (std::int32_t e = node.column.first; e < node.column.end(); ++e)
    s.node(s.blocks[e].node).step -= transposed_times(s.blocks[e].block, scaled);
}

KILN_INLINE void substitute_backwards(const IslandSolve& s, Node& node) {
  double x[6];
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) x[i] = node.step[i];
  for (std::int32_t e = node.column.first; e < node.column.end(); ++e) {
    const Vec6 later = s.node(s.blocks[e].node).step;
    KILN_UNROLL
    for (int i = 0; i < 6; ++i) x[i] -= dot(s.blocks[e].block.rows[i], later);
  }
  KILN_UNROLL
  for (int i = 5; i >= 0; --i) {
    x[i] *= node.inverse_pivots[i];
    KILN_UNROLL
    for (int j = 5; j > i; --j) x[i] -= node.diagonal.rows[i][j] * x[j];
  }
  node.step = joined({x[0], x[1], x[2]}, {x[3], x[4], x[5]});
}

KILN_INLINE void substitute_link_forwards(const IslandSolve& s, Node& node) {
  Link& link = *node.link;
  Vec6 left = node.step;
  for (int k = 0; k < link.count; ++k) {
    Freedom& freedom = link.freedoms[k];
    const double along = dot(freedom.motion, left) + freedom.step;
    freedom.step = along * freedom.inverse_pivot;
    left -= freedom.coupling * along;
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e)
      s.node(s.blocks[e].node).step -= s.blocks[e].couplings[k] * along;
  }
  if (is_writable(link.parent)) s.node(link.parent).step += shifted_impulse(left, link.shift);
}

KILN_INLINE void substitute_link_backwards(const IslandSolve& s, Node& node) {
  Link& link = *node.link;
  Vec6 step =
      is_writable(link.parent) ? shifted_motion(s.node(link.parent).step, link.shift) : Vec6{};
  for (int k = link.count; k-- > 0;) {
    Freedom& freedom = link.freedoms[k];
    double along = freedom.step - dot(freedom.coupling, step);
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e)
      along -= dot(s.blocks[e].couplings[k], s.node(s.blocks[e].node).step);
    freedom.step = along;
    step += freedom.motion * along;
  }
  node.step = step;
}

/// Replaces the impulses in Node::step and Freedom::step by the velocities that they cause.
KILN_ROUTINE void solve_with_factor(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t place = 0; place < c.node_count; ++place) {
    Node& node = s.node(s.order[place]);
    if (node.link != nullptr) {
      substitute_link_forwards(s, node);
    } else {
      substitute_forwards(s, node);
    }
  }
  for (std::int32_t place = c.node_count; place-- > 0;) {
    Node& node = s.node(s.order[place]);
    if (node.link != nullptr) {
      substitute_link_backwards(s, node);
    } else {
      substitute_backwards(s, node);
    }
  }
}

}  // namespace kiln::adaptive
