// Solves a cluster's rows directly, by Newton's method on an augmented Lagrangian.
//
//   minimise   v . (M + K) v / 2 - v . (p + K v_0) + sum of phi_i(rate_i)
//   -phi_i' = impulse_i = clamp(multiplier_i - penalty_i (rate_i - target_i), low_i, high_i)
//
// over the velocities that the links of joint_tree.h allow. M is the bodies' metric, p their
// momentum, and K a geometric stiffness that only speeds up the iteration of midpoint.h, whose last
// iterate is v_0. A disc clamps two rows' impulses to a circle. The cost is convex, so a Newton
// step with an exact line search always descends: Castro et al. 2022, "An Unconstrained Convex
// Formulation of Compliant Contact". An outer loop moves each multiplier to its impulse, raises the
// penalty of a row that stays violated, and takes the bounds of friction from the normal impulses,
// which gives Coulomb's law with no relaxation.
#pragma once

#include "simulate/solvers/adaptive/axis_rows.h"
#include "simulate/solvers/adaptive/slip_bounds.h"

namespace kiln::adaptive {

/// The impulses of one or two rows, and their derivative by the rows' rates, negated.
struct Response {
  double impulse[2];
  double gain;       ///< Of a single row, or of a disc in every direction while it sticks.
  bool is_slipping;  ///< Then `gain` acts only across the impulse.
};

KILN_INLINE Response respond_alone(const Row& row, double error, bool stays_free = false) {
  const double trial = row.multiplier - row.penalty * error;
  const double impulse = stays_free ? trial : clamp(trial, row.low, row.high);
  const bool is_free = stays_free || (trial > row.low && trial < row.high);
  return {{impulse, impulse}, is_free ? row.penalty : 0, false};
}

/// At the rates after `share` of the Newton step. With `stays_free` it ignores the bounds.
KILN_INLINE Response respond(const Row* rows, double share, bool stays_free = false) {
  const Row& row = rows[0];
  double error = row.error + share * row.slope;
  if (row.kind == RowKind::coupled) error += rows[1].error + share * rows[1].slope;
  if (row.kind != RowKind::disc) return respond_alone(row, error, stays_free);
  const double trial = row.multiplier - row.penalty * error;
  const double other = rows[1].multiplier - row.penalty * (rows[1].error + share * rows[1].slope);
  const double square = trial * trial + other * other;
  if (stays_free || square < row.high * row.high) return {{trial, other}, row.penalty, false};
  if (!(row.high > 0)) return {};
  const double shrink = row.high / sqrt(square);
  return {{trial * shrink, other * shrink}, row.penalty * shrink, true};
}

KILN_INLINE std::int32_t row_width(const Row& row) {
  return row.kind == RowKind::disc || row.kind == RowKind::coupled ? 2 : 1;
}

/// Whether a hard row's multiplier lies within its bounds.
KILN_INLINE bool was_free(const Row* rows) {
  const Row& row = rows[0];
  if (row.kind == RowKind::soft) return false;
  if (row.kind != RowKind::disc) return row.multiplier > row.low && row.multiplier < row.high;
  return !row.is_slipping &&
         row.multiplier * row.multiplier + rows[1].multiplier * rows[1].multiplier <
             0.99 * row.high * row.high;
}

KILN_INLINE void add_row_square(const IslandSolve& s, const Row& row, const Vec6& on_a,
                                const Vec6& on_b, double gain) {
  if (is_writable(row.body_a)) add_outer(s.node(row.body_a).diagonal, on_a, on_a * gain);
  if (is_writable(row.body_b)) add_outer(s.node(row.body_b).diagonal, on_b, on_b * gain);
  add_product(s, row.body_a, on_a * gain, row.body_b, on_b);
}

/// Adds the gain of a row on two bodies, and of its second row if it has one.
KILN_INLINE void add_to_hessian(const IslandSolve& s, Row* rows) {
  const Row& row = rows[0];
  if (row.is_slipping) {
    const double x = rows[0].across = -rows[1].impulse / row.high;
    const double y = rows[1].across = row.impulse / row.high;
    add_row_square(s, row, row.on_a * x + rows[1].on_a * y, row.on_b * x + rows[1].on_b * y,
                   row.gain);
    return;
  }
  for (std::int32_t k = 0; k < row_width(row); ++k)
    add_row_square(s, rows[k], rows[k].on_a, rows[k].on_b, row.gain);
  for (int k = 0; k < 4 && row.kind == RowKind::coupled; ++k) {
    add_product(s, k < 2 ? row.body_a : row.body_b, (k < 2 ? row.on_a : row.on_b) * row.gain,
                k % 2 == 0 ? rows[1].body_a : rows[1].body_b,
                k % 2 == 0 ? rows[1].on_a : rows[1].on_b);
  }
}

/// Sets each row's error, impulse and gain, the Hessian, and the steps to minus the gradient.
/// Stiff rows turn a small error of a guess into a wrong set of active bounds. So for a guess, rows
/// whose multipliers are within their bounds are taken to stay so. Returns whether that changed
/// one.
KILN_ROUTINE bool assemble(const IslandSolve& s, const Cluster& c, bool is_guess) {
  for_nodes(s, c, [&](Node& node) {
    node.gradient = inertial_impulse(node);
    node.step = Vec6{} - node.gradient;
    node.diagonal =
        SpatialMass{node.metric.linear,
                    node.has_stiffness ? node.metric.angular + node.stiffness : node.metric.angular}
            .block();
    for (std::int32_t e = node.column.first; e < node.column.end(); ++e) s.blocks[e].block = {};
    for_freedoms(node, [](Freedom& freedom) { freedom.step = freedom.gain = 0; });
  });
  bool has_assumed = false;
  for (std::int32_t i = 0; i < c.body_row_count; i += row_width(s.rows[i])) {
    Row* rows = &s.rows[i];
    const std::int32_t width = row_width(rows[0]);
    for (std::int32_t k = 0; k < width; ++k) {
      rows[k].error = rate_of(s, rows[k], &Node::velocity) + (rows[k].bias - rows[k].target);
      rows[k].slope = 0;
    }
    Response response = respond(rows, 0);
    if (is_guess && (response.gain == 0 || response.is_slipping) && was_free(rows)) {
      response = respond(rows, 0, true);
      has_assumed = true;
    }
    rows[0].gain = response.gain;
    rows[0].is_slipping = response.is_slipping;
    for (std::int32_t k = 0; k < width; ++k) {
      rows[k].impulse = response.impulse[k];
      if (response.impulse[k] != 0) add_impulse(s, rows[k], &Node::step, response.impulse[k]);
    }
    if (response.gain != 0) add_to_hessian(s, rows);
  }
  for (std::int32_t i = c.body_row_count; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    row.error = row.freedom->rate - row.target;
    Response response = respond_alone(row, row.error);
    if (is_guess && response.gain == 0 && was_free(&row)) {
      response = respond_alone(row, row.error, true);
      has_assumed = true;
    }
    row.impulse = response.impulse[0];
    row.gain = response.gain;
    row.freedom->step += row.impulse - row.applied;
    row.freedom->gain += row.gain;
  }
  return has_assumed;
}

/// The first and second derivatives of the cost along the Newton step.
struct Descent {
  double slope, curvature;
};

KILN_INLINE bool is_linear(const Row& row) {
  return (row.kind == RowKind::hard || row.kind == RowKind::soft) && is_unbounded(row);
}

/// `linear` holds those of all but the bounded rows, at the step's start.
KILN_INLINE Descent descent_at(const IslandSolve& s, const Cluster& c, Descent linear,
                               double share) {
  Descent sum{linear.slope + share * linear.curvature, linear.curvature};
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    const Row& row = s.rows[i];
    if (is_linear(row)) continue;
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
    linear.curvature += dot(node.metric.times(node.step), node.step);
    if (node.has_stiffness)
      linear.curvature += dot(node.stiffness * node.step.angular(), node.step.angular());
  });
  const double inertial = linear.curvature;
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    const Row& row = s.rows[i];
    if (row.freedom != nullptr) linear.slope += row.applied * row.slope;
    if (!is_linear(row)) continue;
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

/// How well the factor has foreseen the rows' impulses after a Newton step.
enum class Fit : std::uint8_t {
  exact,
  close,  ///< Only slipping points miss, and by little. The factor will do for another step.
  poor
};

/// Finds each row's slope, and its impulse after the whole Newton step.
KILN_ROUTINE Fit try_step(const IslandSolve& s, const Cluster& c) {
  Fit fit = Fit::exact;
  for (std::int32_t i = 0; i < c.body_row_count; i += row_width(s.rows[i])) {
    Row& row = s.rows[i];
    Row& last = s.rows[i + row_width(row) - 1];
    row.slope = rate_of(s, row, &Node::step);
    if (&last != &row) last.slope = rate_of(s, last, &Node::step);
    const Response after = respond(&row, 1);
    last.stepped_impulse = after.impulse[1];
    row.stepped_impulse = after.impulse[0];
    row.miss = last.miss = 0;
    if (row.kind == RowKind::coupled || is_linear(row)) continue;
    double x = row.slope;
    double y = last.slope;
    if (row.is_slipping) {
      const double across = row.across * x + last.across * y;
      x = row.across * across;
      y = last.across * across;
    }
    row.miss = after.impulse[0] - row.impulse + row.gain * x;
    last.miss = after.impulse[1] - last.impulse + row.gain * y;
    const double miss = max(abs(row.miss), abs(last.miss));
    const double size = abs(after.impulse[0]) + abs(after.impulse[1]);
    if (fit == Fit::poor || !is_beyond(c, row, miss - 1e-4 * size, c.precision)) continue;
    fit = row.is_slipping && after.is_slipping && miss < 0.1 * size ? Fit::close : Fit::poor;
  }
  for (std::int32_t i = c.body_row_count; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    row.slope = row.freedom->step;
    row.stepped_impulse = respond_alone(row, row.error + row.slope).impulse[0];
    row.miss = row.stepped_impulse - row.impulse + row.gain * row.slope;
    if (is_beyond(c, row, abs(row.miss) - 2e-4 * abs(row.stepped_impulse), c.precision) &&
        !is_linear(row))
      fit = Fit::poor;
  }
  return fit;
}

/// Solves for the impulses in the steps, and moves that way. Unless the fit is poor, it goes the
/// whole way and updates the rows. `may_ascend` forbids a line search.
KILN_ROUTINE Fit take_newton_step(const IslandSolve& s, Cluster& c, Problem problem,
                                  bool may_ascend) {
  solve_with_factor(s, c);
  if (c.has_links) add_reached_bounds(s, c, problem);
  const Fit fit = try_step(s, c);
  const double share = fit != Fit::poor || may_ascend ? 1 : search_line(s, c);
  for_nodes(s, c, [&](Node& node) {
    node.velocity += node.step * share;
    for_freedoms(node, [&](Freedom& freedom) { freedom.rate += freedom.step * share; });
  });
  if (fit == Fit::poor && is_finite(share)) return fit;
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    row.impulse = row.stepped_impulse;
    row.error += row.slope;
  }
  return fit == Fit::close ? fit : Fit::exact;
}

/// Adds to the steps what the last one has left out of balance.
KILN_INLINE void add_misses(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t i = 0; i < c.body_row_count; ++i)
    add_impulse(s, s.rows[i], &Node::step, s.rows[i].miss);
  for (std::int32_t i = c.body_row_count; i < c.row_count; ++i)
    s.rows[i].freedom->step += s.rows[i].miss;
}

/// Minimises the cost for the present multipliers, and leaves each row's impulse. It may move the
/// bounds of slipping points once. Returns whether it converged.
KILN_ROUTINE bool minimise(const IslandSolve& s, Cluster& c, Problem problem, bool moves_bounds) {
  constexpr int most_factors = 50;
  constexpr int most_reuses = 3;
  for (int iteration = 0;; ++iteration) {
    const bool has_assumed = assemble(s, c, iteration == 0);
    if (iteration == most_factors) return false;
    factor_in_place(s, c);
    Fit fit = take_newton_step(s, c, problem, has_assumed);
    // Steps without a line search might cycle, so they end in time.
    for (int reuses = 0; fit != Fit::poor && reuses < most_reuses && iteration < 8; ++reuses) {
      const bool has_moved = moves_bounds && move_slip_bounds(s, c);
      if (fit == Fit::exact && !has_moved) break;
      moves_bounds = moves_bounds && !has_moved;
      if (!has_moved) clear_steps(s, c);
      add_misses(s, c);
      fit = take_newton_step(s, c, problem, true);
    }
    if (fit == Fit::exact) return true;
  }
}

/// Softer bounds let Newton's method cross more of them in a step.
KILN_INLINE void soften_bounded_rows(const IslandSolve& s, const Cluster& c) {
  for (std::int32_t i = 0; i < c.row_count; i += row_width(s.rows[i])) {
    Row& row = s.rows[i];
    if (row.kind == RowKind::soft || is_unbounded(row)) continue;
    row.penalty *= 0.1;
    row.violation = unbounded;
  }
}

/// Gives the hard rows on two bodies their first penalties, and friction its first bounds.
KILN_INLINE void begin_rounds(const IslandSolve& s, const Cluster& c, Problem problem) {
  // A column of n bodies tips with n^2 times its mass at each contact.
  const double height = min(c.node_count, 32);
  const double column_penalty =
      problem != Problem::displacement && is_column(s, c) ? 3 * height * height * c.mass : 0;
  for (std::int32_t i = 0; i < c.body_row_count; ++i) {
    Row& row = s.rows[i];
    row.is_slipping = false;
    row.violation = unbounded;
    if (row.kind == RowKind::soft || row.kind == RowKind::second) continue;
    if (row.kind == RowKind::disc || row.kind == RowKind::tied) {
      row.high = friction_bound(s, row);
      row.low = -row.high;
    }
    if (is_point_friction(s, i)) {
      // Softer friction needs fewer Newton steps, and its penalty rises where it slips too far.
      row.penalty = 0.1 * s.rows[i - 1].penalty;
      continue;
    }
    if (row.lever == 1) row.penalty = max(row.penalty, column_penalty);
    const double heaviest = c.mass * row.lever * row.lever;
    row.penalty =
        max(row.penalty, first_penalty_ratio * heaviest / max(row.inverse_mass * heaviest, 1e-3));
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
    if (!(violation < (is_linear(row) ? c.finest_precision : c.precision))) {
      holds = false;
      const double stiffest = 1e6 * c.mass * row.lever * row.lever;
      if (violation > 0.1 * row.violation)
        row.penalty = max(row.penalty, min(30 * row.penalty, stiffest));
    }
    row.violation = violation;
    if (!moves_bounds || (row.kind != RowKind::disc && row.kind != RowKind::tied)) continue;
    // The normal rows come first, so they have their new multipliers.
    const double bound = friction_bound(s, row);
    if (size >= 0.999 * min(row.high, bound) && misses_bound(c, row, size, bound)) holds = false;
    row.high = bound;
    row.low = -bound;
  }
  return holds;
}

}  // namespace kiln::adaptive
