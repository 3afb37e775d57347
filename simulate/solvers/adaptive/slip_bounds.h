// Speeds up the outer loop of newton.h where points slip. Their friction changes the normal
// impulses, which bound that friction, so taking the bounds from the impulses gains less than a bit
// a round on a leg. The factor gives the derivative, and so a Newton step for the bounds b:
//
//   (1 - mu d(normal impulses) / db) change = mu (normal impulses) - b
#pragma once

#include "simulate/solvers/adaptive/rows.h"
#include "simulate/solvers/adaptive/sparse_factor.h"

namespace kiln::adaptive {

/// Each takes a solve.
inline constexpr int most_slipping_points = 8;

KILN_INLINE void clear_steps(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [](Node& node) {
    node.step = {};
    for_freedoms(node, [](Freedom& freedom) { freedom.step = 0; });
  });
}

/// Adds `share` of a disc's impulse to the steps.
KILN_INLINE void add_disc(const IslandSolve& s, const Row* disc, double share) {
  for (int k = 0; k < 2; ++k) add_impulse(s, disc[k], &Node::step, disc[k].impulse * share);
}

/// Gaussian elimination, with the right side in column `count`, where it leaves the answer. Returns
/// false near a wedge, where friction raises its own bound without end.
KILN_INLINE bool solve_for_changes(double (*matrix)[most_slipping_points + 1], int count) {
  for (int i = 0; i < count; ++i) {
    if (!(matrix[i][i] > 0.1)) return false;
    const double scale = 1 / matrix[i][i];
    for (int k = i; k <= count; ++k) matrix[i][k] *= scale;
    for (int j = 0; j < count; ++j) {
      for (int k = count; k >= i && j != i; --k) matrix[j][k] -= matrix[j][i] * matrix[i][k];
    }
  }
  return true;
}

/// Call it after a whole Newton step. If the bounds miss, it moves them, leaves the impulses that
/// this adds in the steps, and returns true.
KILN_ROUTINE bool move_slip_bounds(const IslandSolve& s, const Cluster& c) {
  Row* discs[most_slipping_points];
  double matrix[most_slipping_points][most_slipping_points + 1];
  int count = 0;
  bool misses = false;
  for (std::int32_t i = c.joint_row_count; i < c.body_row_count; ++i) {
    Row& row = s.rows[i];
    if (!is_point_friction(s, i) || !row.is_slipping) continue;
    if (count == most_slipping_points) return false;
    misses = misses || misses_bound(c, row, row.high, row.friction * s.rows[i - 1].impulse);
    discs[count++] = &row;
  }
  if (!misses) return false;
  for (int j = 0; j < count; ++j) {
    matrix[j][count] = discs[j]->friction * discs[j][-1].impulse - discs[j]->high;
    clear_steps(s, c);
    add_disc(s, discs[j], 1 / discs[j]->high);
    solve_with_factor(s, c);
    for (int i = 0; i < count; ++i) {
      const Row& normal = discs[i][-1];
      matrix[i][j] =
          (i == j ? 1 : 0) + discs[i]->friction * normal.gain * rate_of(s, normal, &Node::step);
    }
  }
  if (!solve_for_changes(matrix, count)) return false;
  clear_steps(s, c);
  for (int j = 0; j < count; ++j) {
    Row* disc = discs[j];
    const double share = max(matrix[j][count] / disc->high, -0.999);
    add_disc(s, disc, share);
    for (int k = 0; k < 2; ++k) disc[k].impulse *= 1 + share;
    disc->high *= 1 + share;
    disc->low = -disc->high;
  }
  return true;
}

}  // namespace kiln::adaptive
