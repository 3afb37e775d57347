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
class SweptPair {
 public:
  KILN_INLINE SweptPair(const IslandSolve& s, const Row& row)
      : s_(s),
        body_a_(row.body_a),
        body_b_(row.body_b),
        a_(is_writable(body_a_) ? s.node(body_a_).velocity : Vec6{}),
        b_(is_writable(body_b_) ? s.node(body_b_).velocity : Vec6{}) {}

  KILN_INLINE bool has(const Row& row) const {
    return row.body_a == body_a_ && row.body_b == body_b_;
  }
  KILN_INLINE double error_of(const Row& row) const {
    return (is_writable(body_a_) ? dot(row.on_a, a_) : 0) + dot(row.on_b, b_) +
           (row.bias - row.target);
  }
  /// Returns the change of the row's rate [m/s].
  KILN_INLINE double set_impulse(Row& row, double impulse) {
    const double change = impulse - row.impulse;
    if (is_writable(body_a_)) a_ += row.moves_a * change;
    if (is_writable(body_b_)) b_ += row.moves_b * change;
    row.impulse = impulse;
    if (row.kind != RowKind::soft) row.multiplier = impulse;
    return abs(change) * row.inverse_mass * row.lever;
  }
  KILN_INLINE void store() const {
    if (is_writable(body_a_)) s_.node(body_a_).velocity = a_;
    if (is_writable(body_b_)) s_.node(body_b_).velocity = b_;
  }

 private:
  const IslandSolve& s_;
  BodyEnd body_a_, body_b_;
  Vec6 a_, b_;
};

KILN_INLINE double sweep_disc(const IslandSolve& s, SweptPair& pair, Row& row, Row& second) {
  const double bound = friction_bound(s, row);
  if (bound == 0 && row.impulse == 0 && second.impulse == 0) return 0;
  const double mass = 1 / (max(row.inverse_mass, second.inverse_mass) + 1e-30);
  const double x = row.impulse - pair.error_of(row) * mass;
  const double y = second.impulse - pair.error_of(second) * mass;
  const double square = x * x + y * y;
  const double shrink = square > bound * bound ? bound / sqrt(square) : 1;
  const double first = pair.set_impulse(row, x * shrink);
  return max(first, pair.set_impulse(second, y * shrink));
}

KILN_INLINE double sweep_single(const IslandSolve& s, SweptPair& pair, Row& row) {
  const double w = row.inverse_mass + 1e-30;
  if (row.kind == RowKind::soft) {
    const double free = pair.error_of(row) - w * row.impulse;
    return pair.set_impulse(
        row,
        clamp((row.multiplier - row.penalty * free) / (1 + row.penalty * w), row.low, row.high));
  }
  if (row.kind == RowKind::tied) {
    row.high = friction_bound(s, row);
    row.low = -row.high;
  }
  return pair.set_impulse(row,
                          clamp(row.impulse - pair.error_of(row) * (1 / w), row.low, row.high));
}

KILN_INLINE double sweep_coupled(const IslandSolve& s, Row* rows) {
  const double error =
      SweptPair(s, rows[0]).error_of(rows[0]) + SweptPair(s, rows[1]).error_of(rows[1]);
  const double impulse =
      rows[0].impulse - error / (2 * (rows[0].inverse_mass + rows[1].inverse_mass));
  for (int k = 0; k < 2; ++k) {
    SweptPair pair(s, rows[k]);
    pair.set_impulse(rows[k], impulse);
    pair.store();
  }
  return abs(error) * rows[0].lever;
}

/// Returns the largest change that it made to a row's rate [m/s].
KILN_ROUTINE double sweep_rows(const IslandSolve& s, const Cluster& c) {
  double largest = 0;
  for (std::int32_t i = 0; i < c.row_count;) {
    if (s.rows[i].kind == RowKind::coupled) {
      largest = max(largest, sweep_coupled(s, &s.rows[i]));
      i += 2;
      continue;
    }
    SweptPair pair(s, s.rows[i]);
    while (i < c.row_count && pair.has(s.rows[i]) && s.rows[i].kind != RowKind::coupled) {
      const bool is_disc = s.rows[i].kind == RowKind::disc;
      largest = max(largest, is_disc ? sweep_disc(s, pair, s.rows[i], s.rows[i + 1])
                                     : sweep_single(s, pair, s.rows[i]));
      i += is_disc ? 2 : 1;
    }
    pair.store();
  }
  return largest;
}

/// Gives the bodies the velocities that the rows' present impulses leave.
KILN_ROUTINE void begin_sweeps(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [](Node& node) { node.velocity = node.inverse_metric.times(node.momentum); });
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    if (row.kind == RowKind::soft) row.impulse = 0;
    if (row.impulse == 0) continue;
    if (is_writable(row.body_a)) s.node(row.body_a).velocity += row.moves_a * row.impulse;
    if (is_writable(row.body_b)) s.node(row.body_b).velocity += row.moves_b * row.impulse;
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
