// Projected Gauss-Seidel from the warm start:
//
//   impulse <- clamp(impulse - (rate - target) / w),   for the row's inverse effective mass w
//
// It is cheaper than newton.h where a few sweeps converge, and is all that a cluster gets which is
// too large to factor. What it leaves unsolved there shows as penetration, which shortens the
// sub-step.
#pragma once

#include "simulate/solvers/adaptive/rows.h"

namespace kiln::adaptive {

/// The velocities of the two bodies that a run of rows acts on, held apart from their nodes.
template <bool MovesA, bool MovesB>
class SweptPair {
 public:
  KILN_INLINE SweptPair(const IslandSolve& s, const Row& row)
      : s_(s), body_a_(row.body_a), body_b_(row.body_b) {
    if constexpr (MovesA) a_ = s.node(body_a_).velocity;
    if constexpr (MovesB) b_ = s.node(body_b_).velocity;
  }

  /// Sweeps up to the first row on other bodies, and returns that.
  KILN_INLINE Row* sweep(Row* row, const Row* end, double& largest) {
    do {
      if (row->kind == RowKind::disc) {
        sweep_disc(row[0], row[1]);
        ++row;
      } else {
        sweep_single(*row);
      }
      ++row;
    } while (row != end && row->body_a == body_a_ && row->body_b == body_b_ &&
             row->kind != RowKind::coupled);
    if constexpr (MovesA) s_.node(body_a_).velocity = a_;
    if constexpr (MovesB) s_.node(body_b_).velocity = b_;
    largest = max(largest, largest_);
    return row;
  }

 private:
  KILN_INLINE double error_of(const Row& row) const {
    if constexpr (MovesA && MovesB) {
      return dot(row.on_a, a_) + dot(row.on_b, b_) + (row.bias - row.target);
    } else {
      return (MovesA ? dot(row.on_a, a_) : dot(row.on_b, b_)) + (row.bias - row.target);
    }
  }

  KILN_INLINE void set_impulse(Row& row, double impulse) {
    const double change = impulse - row.impulse;
    if constexpr (MovesA) a_ += row.moves_a * change;
    if constexpr (MovesB) b_ += row.moves_b * change;
    row.impulse = impulse;
    largest_ = max(largest_, abs(change) * (row.inverse_mass * row.lever));
  }

  KILN_INLINE void sweep_disc(Row& row, Row& second) {
    const double bound = friction_bound(s_, row);
    if (bound == 0 && row.impulse == 0 && second.impulse == 0) return;
    double x = row.impulse - error_of(row) * row.mass;
    double y = second.impulse - error_of(second) * row.mass;
    const double square = x * x + y * y;
    if (square > bound * bound) {
      const double shrink = bound / sqrt(square);
      x *= shrink;
      y *= shrink;
    }
    set_impulse(row, row.multiplier = x);
    set_impulse(second, second.multiplier = y);
  }

  KILN_INLINE void sweep_single(Row& row) {
    if (row.kind == RowKind::soft) {
      const double free = error_of(row) - row.inverse_mass * row.impulse;
      set_impulse(
          row, clamp((row.multiplier - row.penalty * free) / (1 + row.penalty * row.inverse_mass),
                     row.low, row.high));
      return;
    }
    if (row.kind == RowKind::tied) {
      row.high = friction_bound(s_, row);
      row.low = -row.high;
    }
    row.multiplier = clamp(row.impulse - error_of(row) * row.mass, row.low, row.high);
    set_impulse(row, row.multiplier);
  }

  const IslandSolve& s_;
  BodyEnd body_a_, body_b_;
  Vec6 a_{}, b_{};
  double largest_ = 0;  ///< Of the changes of the rows' rates [m/s].
};

KILN_INLINE void move_bodies(const IslandSolve& s, const Row& row, double impulse) {
  if (is_writable(row.body_a)) s.node(row.body_a).velocity += row.moves_a * impulse;
  if (is_writable(row.body_b)) s.node(row.body_b).velocity += row.moves_b * impulse;
}

KILN_ROUTINE double sweep_coupled(const IslandSolve& s, Row* rows) {
  double error = 0;
  for (int k = 0; k < 2; ++k)
    error += rate_of(s, rows[k], &Node::velocity) + (rows[k].bias - rows[k].target);
  const double impulse =
      rows[0].impulse - error / (2 * (rows[0].inverse_mass + rows[1].inverse_mass));
  for (int k = 0; k < 2; ++k) {
    move_bodies(s, rows[k], impulse - rows[k].impulse);
    rows[k].multiplier = rows[k].impulse = impulse;
  }
  return abs(error) * rows[0].lever;
}

/// Returns the largest change that it made to a row's rate [m/s].
KILN_ROUTINE double sweep_rows(const IslandSolve& s, const Cluster& c) {
  double largest = 0;
  const Row* end = s.rows + c.row_count;
  for (Row* row = s.rows; row != end;) {
    if (row->kind == RowKind::coupled) {
      largest = max(largest, sweep_coupled(s, row));
      row += 2;
    } else if (!is_writable(row->body_a)) {
      row = SweptPair<false, true>(s, *row).sweep(row, end, largest);
    } else if (!is_writable(row->body_b)) {
      row = SweptPair<true, false>(s, *row).sweep(row, end, largest);
    } else {
      row = SweptPair<true, true>(s, *row).sweep(row, end, largest);
    }
  }
  return largest;
}

/// Gives the bodies the velocities that the rows' present impulses leave.
KILN_ROUTINE void begin_sweeps(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [](Node& node) { node.velocity = node.inverse_metric.times(node.momentum); });
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    if (row.kind == RowKind::soft) row.impulse = 0;
    if (row.impulse != 0) move_bodies(s, row, row.impulse);
    if (row.kind == RowKind::second) continue;
    const double other = row.kind == RowKind::disc ? s.rows[i + 1].inverse_mass : 0;
    row.mass = 1 / (max(row.inverse_mass, other) + 1e-30);
  }
}

/// Takes `least` sweeps unless they converge, and up to `most` while they promise to. Returns
/// whether they did.
KILN_ROUTINE bool converge_by_sweeps(const IslandSolve& s, const Cluster& c, int least, int most) {
  double before = unbounded;
  for (int sweep = 1; sweep <= most; ++sweep) {
    const double residual = sweep_rows(s, c);
    if (residual < c.precision) return true;
    if (sweep % 4 != 0) continue;
    // At the rate of the last four sweeps.
    double expected = residual;
    for (int left = most - sweep; left > 0; left -= 4) expected *= residual / before;
    if (sweep >= least && !(expected < c.precision)) return false;
    before = residual;
  }
  return false;
}

}  // namespace kiln::adaptive
