// Solves a cluster's rows directly, by Newton's method on an augmented Lagrangian.
//
//   minimise   v . (M + K) v / 2 - v . (p + K v_0) + sum of phi_i(rate_i)
//   -phi_i' = impulse_i = clamp(multiplier_i - penalty_i (rate_i - target_i), low_i, high_i)
//
// M is the bodies' mass matrix, p their momentum, and K a geometric stiffness that only speeds up
// the iteration of midpoint.h, whose last iterate is v_0. A disc clamps two rows' impulses to a
// circle. The cost is convex, so a Newton step with an exact line search always descends: Castro et
// al. 2022, "An Unconstrained Convex Formulation of Compliant Contact". An outer loop moves each
// multiplier to its impulse, raises the penalty of a row that stays violated, and takes the bounds
// of friction from the normal impulses, which gives Coulomb's law with no relaxation.
#pragma once

#include "simulate/solvers/adaptive/rows.h"
#include "simulate/solvers/adaptive/sparse_cholesky.h"

namespace kiln::adaptive {

/// The impulses of one or two rows, and their derivative by the rows' rates, negated.
struct Response {
  double impulse[2];
  double gain;       ///< Of a single row, or of a disc in every direction while it sticks.
  bool is_slipping;  ///< Then `gain` acts only across the impulse.
};

/// At the rates after `share` of the Newton step.
KILN_INLINE Response respond(const Row* rows, double share) {
  const Row& row = rows[0];
  double error = row.error + share * row.slope;
  if (row.kind == RowKind::coupled) error += rows[1].error + share * rows[1].slope;
  const double trial = row.multiplier - row.penalty * error;
  if (row.kind != RowKind::disc) {
    const double impulse = clamp(trial, row.low, row.high);
    return {{impulse, impulse}, trial > row.low && trial < row.high ? row.penalty : 0, false};
  }
  const double other = rows[1].multiplier - row.penalty * (rows[1].error + share * rows[1].slope);
  const double square = trial * trial + other * other;
  if (square < row.high * row.high) return {{trial, other}, row.penalty, false};
  if (!(row.high > 0)) return {};
  const double shrink = row.high / sqrt(square);
  return {{trial * shrink, other * shrink}, row.penalty * shrink, true};
}

KILN_INLINE std::int32_t row_width(const Row& row) {
  return row.kind == RowKind::disc || row.kind == RowKind::coupled ? 2 : 1;
}

KILN_INLINE Vec6 proximal_momentum(const Node& node, const Vec6& velocity) {
  const Vec6 own = node.inertia.times(velocity);
  return joined(own.linear(), own.angular() + node.stiffness * velocity.angular());
}

/// Sets each row's error and impulse, and Node::step to minus the gradient. Returns whether the
/// Hessian is still the one that was factored.
KILN_ROUTINE bool evaluate_rows(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [](Node& node) {
    const Vec3d lag = node.stiffness * (node.velocity.angular() - node.linearised_at.angular());
    node.gradient = combined(combined(node.inertia.times(node.velocity), node.momentum, -1),
                             joined({}, lag), 1);
    node.step = combined({}, node.gradient, -1);
  });
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    row.error = rate_of(s, row, &Node::velocity) + (row.bias - row.target);
    row.slope = 0;
  }
  bool is_same = c.has_factor;
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    const Response response = respond(&s.rows[i], 0);
    is_same = is_same && response.gain == s.rows[i].gain && !response.is_slipping;
    for (std::int32_t k = 0; k < row_width(s.rows[i]); ++k) {
      s.rows[i + k].impulse = response.impulse[k];
      if (response.impulse[k] != 0) add_impulse(s, s.rows[i + k], &Node::step, response.impulse[k]);
    }
  }
  return is_same;
}

KILN_INLINE void add_row_square(const IslandSolve& s, const Row& row, const Vec6& on_a,
                                const Vec6& on_b, double gain) {
  if (is_writable(row.body_a)) add_square(s.node(row.body_a).diagonal, on_a, gain);
  if (is_writable(row.body_b)) add_square(s.node(row.body_b).diagonal, on_b, gain);
  add_product(s, row.body_a, on_a, row.body_b, on_b, gain);
}

KILN_ROUTINE void assemble_hessian(const IslandSolve& s, const Cluster& c) {
  for_nodes(s, c, [&](Node& node) {
    const Vec3d& m = node.inertia.linear;
    const Symmetric3<double> j = node.inertia.angular + node.stiffness;
    node.diagonal = {{{{m.x}},
                      {{0, m.y}},
                      {{0, 0, m.z}},
                      {{0, 0, 0, j.xx}},
                      {{0, 0, 0, j.xy, j.yy}},
                      {{0, 0, 0, j.xz, j.yz, j.zz}}}};
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e) s.blocks[e].block = {};
  });
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    Row& row = s.rows[i];
    const Response response = respond(&row, 0);
    const double gain = response.gain;
    row.gain = response.is_slipping ? -1 : gain;
    if (gain == 0) continue;
    if (!response.is_slipping) add_row_square(s, row, row.on_a, row.on_b, gain);
    if (row_width(row) == 1) continue;
    const Row& second = s.rows[i + 1];
    if (response.is_slipping) {
      const double x = -response.impulse[1] / row.high;
      const double y = response.impulse[0] / row.high;
      add_row_square(s, row, combined(combined({}, row.on_a, x), second.on_a, y),
                     combined(combined({}, row.on_b, x), second.on_b, y), gain);
      continue;
    }
    add_row_square(s, second, second.on_a, second.on_b, gain);
    for (int k = 0; k < 4 && row.kind == RowKind::coupled; ++k) {
      add_product(s, k < 2 ? row.body_a : row.body_b, k < 2 ? row.on_a : row.on_b,
                  k % 2 == 0 ? second.body_a : second.body_b,
                  k % 2 == 0 ? second.on_a : second.on_b, gain);
    }
  }
}

/// The speed that an error of a row's impulse stands for. A massless link would make it endless.
KILN_INLINE double speed_of_impulse(const Cluster& c, const Row& row, double impulse) {
  return abs(impulse) * min(row.inverse_mass * row.lever, 1e4 / (c.mass * row.lever));
}

/// The first and second derivatives of the cost along the Newton step.
struct Descent {
  double slope, curvature;
};

/// `linear` holds those of all but the bounded rows, at the step's start.
KILN_INLINE Descent descent_at(const IslandSolve& s, const Cluster& c, Descent linear,
                               double share) {
  Descent sum{linear.slope + share * linear.curvature, linear.curvature};
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    const Row& row = s.rows[i];
    if (is_equality(row)) continue;
    const Response response = respond(&row, share);
    const double x = row.slope;
    const double y = row_width(row) == 2 ? s.rows[i + 1].slope : 0;
    sum.slope -= response.impulse[0] * x + response.impulse[1] * y;
    if (response.is_slipping) {
      const double across = (response.impulse[0] * y - response.impulse[1] * x) / row.high;
      sum.curvature += response.gain * across * across;
    } else {
      sum.curvature +=
          response.gain * (row.kind == RowKind::disc ? x * x + y * y : (x + y) * (x + y));
    }
  }
  return sum;
}

/// The share of the Newton step at which the cost is least: Newton's method again, within a
/// bracket.
KILN_ROUTINE double search_line(const IslandSolve& s, const Cluster& c) {
  Descent linear{};
  for_nodes(s, c, [&](const Node& node) {
    linear.slope += dot(node.gradient, node.step);
    linear.curvature += dot(proximal_momentum(node, node.step), node.step);
  });
  const double inertial = linear.curvature;
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    const Row& row = s.rows[i];
    if (!is_equality(row)) continue;
    linear.slope -= row.impulse * row.slope;
    linear.curvature += row.penalty * row.slope * row.slope;
  }
  double low = 0;
  double high = unbounded;
  double share = 1;
  for (int i = 0; i < 40; ++i) {
    const Descent at = descent_at(s, c, linear, share);
    if (!(abs(at.slope) > 1e-3 * inertial * share)) break;
    (at.slope < 0 ? low : high) = share;
    const double next = share - at.slope / at.curvature;
    if (abs(next - share) < 1e-11 * share) break;
    share = next > low && next < high ? next : 0.5 * (low + high);
  }
  return share;
}

/// Whether each row answers the whole Newton step as the Hessian said that it would.
KILN_INLINE bool is_step_exact(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    const Row& row = s.rows[i];
    if (is_equality(row) || row.kind == RowKind::coupled) continue;
    const Response before = respond(&row, 0);
    const Response after = respond(&row, 1);
    double x = row.slope;
    double y = row.kind == RowKind::disc ? s.rows[i + 1].slope : x;
    if (before.is_slipping) {
      const double across = (before.impulse[0] * y - before.impulse[1] * x) / (row.high * row.high);
      x = -before.impulse[1] * across;
      y = before.impulse[0] * across;
    }
    const double miss = max(abs(after.impulse[0] - before.impulse[0] + before.gain * x),
                            abs(after.impulse[1] - before.impulse[1] + before.gain * y));
    if (speed_of_impulse(c, row, miss) >
        c.precision +
            1e-4 * speed_of_impulse(c, row, abs(after.impulse[0]) + abs(after.impulse[1])))
      return false;
  }
  return true;
}

/// Minimises the cost for the present multipliers and bounds, and leaves each row's impulse.
KILN_ROUTINE bool minimise(const IslandSolve& s, Cluster& c) {
  constexpr int most_steps = 50;
  for (int iteration = 0; iteration < most_steps; ++iteration) {
    const bool has_factor = evaluate_rows(s, c);
    double imbalance = 0;
    for_nodes(s, c, [&](const Node& node) {
      imbalance = max(imbalance, surface_speed(node, node.inverse.times(node.step)));
    });
    // The guess is the last sub-step's acceleration. Taking it would delay forces, and add energy.
    if (c.has_stepped && imbalance < 0.1 * c.finest_precision) return true;
    c.has_stepped = true;
    if (!has_factor) {
      assemble_hessian(s, c);
      factor_in_place(s, c);
      c.has_factor = true;
    }
    solve_with_factor(s, c);
    for (std::int32_t i = 0; i < c.row_count; ++i)
      s.rows[i].slope = rate_of(s, s.rows[i], &Node::step);
    const bool is_exact = is_step_exact(s, c);
    const double share = is_exact ? 1 : search_line(s, c);
    for_nodes(s, c, [&](Node& node) { add_multiple(node.velocity, node.step, share); });
    if (!is_exact && is_finite(share)) continue;
    for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
      const Response response = respond(&s.rows[i], 1);
      for (std::int32_t k = 0; k < row_width(s.rows[i]); ++k)
        s.rows[i + k].impulse = response.impulse[k];
    }
    return is_exact;
  }
  evaluate_rows(s, c);
  return false;
}

KILN_INLINE void bound_friction(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    if (row.kind != RowKind::disc && row.kind != RowKind::tied) continue;
    row.high = friction_bound(s, row);
    row.low = -row.high;
  }
}

/// One step of the outer loop. Returns whether the rows hold to the cluster's precision.
KILN_ROUTINE bool update_multipliers(const IslandSolve& s, const Cluster& c, bool moves_bounds) {
  bool holds = true;
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    Row& row = s.rows[i];
    if (row.kind == RowKind::soft) continue;
    double change = abs(row.impulse - row.multiplier);
    double size = abs(row.impulse);
    row.multiplier = row.impulse;
    if (row.kind == RowKind::disc) {
      Row& second = s.rows[i + 1];
      change += abs(second.impulse - second.multiplier);
      size = sqrt(size * size + second.impulse * second.impulse);
      second.multiplier = second.impulse;
    }
    const double violation = change / row.penalty * row.lever;
    if (!(violation < (is_equality(row) ? c.finest_precision : c.precision))) {
      holds = false;
      const double stiffest = 1e6 * c.mass * row.lever * row.lever;
      if (violation > 0.1 * row.violation)
        row.penalty = max(row.penalty, min(30 * row.penalty, stiffest));
    }
    row.violation = violation;
    if (!moves_bounds || (row.kind != RowKind::disc && row.kind != RowKind::tied)) continue;
    // The normal rows come first, so they have their new multipliers.
    const double bound = friction_bound(s, row);
    const double excess = size >= 0.999 * min(row.high, bound) ? abs(bound - size) : 0;
    if (excess > 1e-3 * bound && speed_of_impulse(c, row, excess) > c.precision) holds = false;
    row.high = bound;
    row.low = -bound;
  }
  return holds;
}

}  // namespace kiln::adaptive
