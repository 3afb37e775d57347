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

/// The change of each velocity, in Node::step, if the bound of a slipping disc rises by 1.
KILN_INLINE void solve_for_bound(const IslandSolve& s, const Cluster& c, const Row* disc) {
  for_nodes(s, c, [](Node& node) {
    node.step = {};
    for_freedoms(node, [](Freedom& freedom) { freedom.step = 0; });
  });
  const double scale =
      1 / sqrt(disc[0].impulse * disc[0].impulse + disc[1].impulse * disc[1].impulse);
  for (int k = 0; k < 2; ++k) add_impulse(s, disc[k], &Node::step, disc[k].impulse * scale);
  solve_with_factor(s, c);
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

/// Moves the bounds on from where update_multipliers() has put them.
KILN_ROUTINE void extrapolate_bounds(const IslandSolve& s, const Cluster& c) {
  Row* discs[most_slipping_points];
  int count = 0;
  for (std::int32_t i = c.joint_row_count; i < c.body_row_count; ++i) {
    Row& row = s.rows[i];
    if (!is_point_friction(s, i) || !row.is_slipping || !(row.high > 0)) continue;
    if (count == most_slipping_points) return;
    discs[count++] = &row;
  }
  double matrix[most_slipping_points][most_slipping_points + 1];
  double sizes[most_slipping_points];
  for (int j = 0; j < count; ++j) {
    const Row* disc = discs[j];
    sizes[j] = sqrt(disc[0].impulse * disc[0].impulse + disc[1].impulse * disc[1].impulse);
    matrix[j][count] = disc->high - sizes[j];
    solve_for_bound(s, c, disc);
    for (int i = 0; i < count; ++i) {
      const Row& normal = discs[i][-1];
      matrix[i][j] =
          (i == j ? 1 : 0) + discs[i]->friction * normal.gain * rate_of(s, normal, &Node::step);
    }
  }
  if (!solve_for_changes(matrix, count)) return;
  for (int j = 0; j < count; ++j) {
    discs[j]->high = max(sizes[j] + matrix[j][count], 0.0);
    discs[j]->low = -discs[j]->high;
  }
}

}  // namespace kiln::adaptive
