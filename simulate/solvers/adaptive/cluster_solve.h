// Solves one problem of one cluster, directly if it can afford to. The mean velocity is the only
// problem that depends on its answer, and so is linearised more than once.
#pragma once

#include "simulate/solvers/adaptive/body_motion.h"
#include "simulate/solvers/adaptive/contact_rows.h"
#include "simulate/solvers/adaptive/joint_rows.h"
#include "simulate/solvers/adaptive/newton.h"
#include "simulate/solvers/adaptive/sweeps.h"

namespace kiln::adaptive {

/// Sets what depends on the mean velocities, and returns the writer that has done so.
KILN_INLINE RowWriter linearise(const IslandSolve& s, const Cluster& c, Problem problem,
                                bool is_first) {
  const bool is_mean = problem == Problem::mean_velocity;
  for_nodes(s, c, [&](Node& node) {
    node.has_stiffness = false;
    if (is_first) node.metric = node.inertia;
    if (!is_mean) return;
    linearise_body(node, s.h);
    node.linearised_at = node.velocity;
  });
  bool needs_poses = false;
  for_joints(s, c, [&](std::int32_t joint) {
    needs_poses = needs_poses || s.w.joint_work[joint].has_body_rows;
  });
  if (is_mean && needs_poses) for_nodes(s, c, [&](Node& node) { place_at_end(node, s.h); });
  RowWriter out(s, c, problem, is_first);
  for_joints(s, c, [&](std::int32_t joint) { write_joint(out, joint); });
  return out;
}

KILN_ROUTINE void write_rows(const IslandSolve& s, Cluster& c, Problem problem) {
  RowWriter out = linearise(s, c, problem, true);
  c.joint_row_count = out.count;
  c.pair_count = 0;
  const bool may_be_split = !c.has_links && s.node(c.root).first_joint >= 0;
  const auto is_jointed = [&](BodyEnd end) { return is_writable(end) && s.node(end).is_jointed; };
  for (int part = may_be_split ? 0 : 1; part < 2; ++part) {
    c.jointed_row_count = out.count;
    for_pairs(s, c, [&](std::int32_t slot, PairWork& pair) {
      if (may_be_split && (is_jointed(pair.body_a) || is_jointed(pair.body_b)) != (part == 0))
        return;
      write_contact_rows(out, slot, pair);
      ++c.pair_count;
    });
  }
  c.body_row_count = out.count;
  if (c.has_links) write_freedom_rows(out);
  c.row_count = out.count;
}

KILN_ROUTINE void linearise_again(const IslandSolve& s, const Cluster& c) {
  linearise(s, c, Problem::mean_velocity, false);
}

/// Whether the rows and momenta would be nearly the same if they were written again.
KILN_INLINE bool is_linearised(const IslandSolve& s, const Cluster& c) {
  bool holds = true;
  for_nodes(s, c, [&](const Node& node) {
    if (!node.is_jointed && !node.is_gyroscopic) return;
    const Vec6 step = node.velocity - node.linearised_at;
    const double change = surface_speed(node, node.is_jointed ? step : joined({}, step.angular()));
    const Symmetric3<double>& k = node.stiffness;
    const Symmetric3<double>& j = node.inertia.angular;
    const double sensitivity =
        max_component(abs(node.velocity.angular())) * s.h +
        (node.has_stiffness ? (k.xx + k.yy + k.zz) / (j.xx + j.yy + j.zz) : 0) +
        (node.is_jointed ? 0.02 : 0);
    holds = holds && change * min(sensitivity, 1.0) <
                         c.finest_precision + c.slack + 3e-6 * surface_speed(node, node.velocity);
  });
  return holds;
}

/// Contacts that close, slip or roll need no more than a share of that speed, as long as it cannot
/// make them overlap.
KILN_INLINE void loosen_precision(const IslandSolve& s, Cluster& c) {
  double speed = 0;
  for (std::int32_t i = 0; i < c.row_count; ++i)
    speed = max(speed, abs(s.rows[i].first_rate + s.rows[i].bias) * s.rows[i].lever);
  for_nodes(s, c, [&](const Node& node) {
    speed = max(speed, max_component(abs(node.velocity.angular())) * node.radius);
  });
  c.precision += s.w.settings.tolerance * min(0.2 * speed, 0.05 * c.size / s.w.settings.dt);
}

/// Where contacts already limit the precision, the iteration may leave an error whose energy is a
/// small part of what the joints' dampers take in the same sub-step.
KILN_INLINE void allow_for_damping(const IslandSolve& s, Cluster& c) {
  double power = 0;
  double momentum = 0;
  for_nodes(s, c, [&](const Node& node) {
    momentum += node.mass * surface_speed(node, node.velocity);
    for_freedoms(node, [&](const Freedom& freedom) {
      if (freedom.axis < 0) return;
      const AxisConstraint& axis = s.w.axis_constraints[freedom.axis];
      const double lag = abs(freedom.rate - axis.target_velocity);
      power += axis.passive_damping * freedom.rate * freedom.rate +
               (axis.acceleration ? 0 : min(axis.damping * lag, double{axis.max_force}) * lag);
    });
  });
  c.slack = min(0.5 * c.precision, 0.003 * power * s.h / (momentum + 1e-30));
}

/// Sets the inverse of each body's metric, and weighs the rows by it.
KILN_ROUTINE void weigh_by_metric(const IslandSolve& s, const Cluster& c, Problem problem) {
  for_nodes(s, c, [&](Node& node) {
    node.inverse_metric = inverse_mass_of(node);
    if (problem != Problem::mean_velocity || !node.is_gyroscopic) return;
    node.inverse_metric.angular =
        rotated(node.inverse.angular, Mat3d::identity() + skew(node.cayley));
  });
  weigh_rows(s, c, [](const Node& node) -> const SpatialMass& { return node.inverse_metric; });
}

/// Returns whether the sweeps converged.
KILN_INLINE bool solve_by_sweeps(const IslandSolve& s, Cluster& c, Problem problem, int least,
                                 int most) {
  constexpr int most_passes = 8;
  for (int pass = 1;; ++pass) {
    begin_sweeps(s, c);
    if (!converge_by_sweeps(s, c, least, most)) return false;
    if (problem != Problem::mean_velocity || is_linearised(s, c)) return true;
    if (pass == most_passes) return false;
    linearise_again(s, c);
    weigh_by_metric(s, c, problem);
  }
}

/// Returns whether the mean velocity's iteration settled.
KILN_INLINE bool solve_directly(const IslandSolve& s, Cluster& c, Problem problem) {
  // Near a wedge the bounds of friction converge slowly, or cycle. The next solve goes on from
  // them.
  constexpr int most_friction_rounds = 10;
  begin_rounds(s, c, problem);
  if (c.has_links) follow_links(s, c, problem);
  // Overlap may be impossible to take out, and then multipliers would grow without end.
  const int most_rounds = problem == Problem::displacement ? 1 : 25;
  for (int round = 1;; ++round) {
    // Short of the minimum, the impulses of stiff rows mean nothing.
    if (!minimise(s, c, problem, round <= most_friction_rounds / 2) &&
        round < min(most_rounds, most_friction_rounds)) {
      soften_bounded_rows(s, c);
      continue;
    }
    const bool holds = update_multipliers(s, c, round < most_friction_rounds);
    const bool has_settled = problem != Problem::mean_velocity || is_linearised(s, c);
    const bool is_done = (holds && has_settled) || round == most_rounds;
    if (c.has_links && is_done) measure_link_impulses(s, c);
    if (is_done) return has_settled;
    if (has_settled) continue;
    if (c.has_links) measure_link_pulls(s, c);
    linearise_again(s, c);
    if (c.has_links) follow_links(s, c, problem);
  }
}

/// Sweeps leave joints open, as those of a robot in a heap. So the rows on jointed bodies are then
/// solved directly, while the others keep their impulses: one step of block Gauss-Seidel.
KILN_ROUTINE bool solve_jointed_rows(IslandSolve& s, const Cluster& c, Problem problem) {
  Cluster part = c;
  part.row_count = part.body_row_count = c.jointed_row_count;
  if (!plan_factor(s, part)) return true;
  for (std::int32_t i = part.row_count; i < c.row_count; ++i)
    add_impulse(s, s.rows[i], &Node::momentum, s.rows[i].impulse);
  return solve_directly(s, part, problem);
}

/// Links constrain the order of elimination, and sweeps cannot use them.
KILN_INLINE void clear_links(const IslandSolve& s, Cluster& c) {
  for_joints(s, c, [&](std::int32_t joint) { clear_link(s, joint); });
  for_nodes(s, c, [](Node& node) { node.link = nullptr; });
  c.has_links = false;
}

/// Takes Node::momentum, and a guess in Node::velocity, where it leaves the answer. Each row's
/// impulse goes to its result. Returns false if the mean velocity's iteration did not settle.
KILN_ROUTINE bool solve_cluster(IslandSolve& s, Cluster& c, Problem problem) {
  const bool is_mean = problem == Problem::mean_velocity;
  write_rows(s, c, problem);
  if (c.has_links && !plan_factor(s, c)) {
    clear_links(s, c);
    write_rows(s, c, problem);
  }
  if (c.has_links) {
    weigh_rows(s, c, [](Node& node) -> const SpatialMass& { return inverse_mass_of(node); });
  } else {
    weigh_by_metric(s, c, problem);
  }
  for (std::int32_t i = 0; i < c.body_row_count; ++i) {
    Row& row = s.rows[i];
    row.first_rate = rate_of(s, row, &Node::velocity);
    if (row.applied != 0) add_impulse(s, row, &Node::momentum, -row.applied);
  }
  const bool has_joints = s.node(c.root).first_joint >= 0;
  if (is_mean || problem == Problem::end_velocity) loosen_precision(s, c);
  if (is_mean && c.has_links && s.node(c.root).first_pair >= 0) allow_for_damping(s, c);
  bool has_settled = true;
  // A tall column at rest needs many sweeps, and only one Newton step.
  const bool is_standing =
      c.node_count >= 8 && is_column(s, c) && c.precision < 2 * c.finest_precision;
  if (has_joints || !solve_by_sweeps(s, c, problem, 8 + min(c.node_count / 2, 32),
                                     is_standing ? 3 : 48 + min(4 * c.node_count, 200))) {
    if (c.has_links || plan_factor(s, c)) {
      has_settled = solve_directly(s, c, problem);
    } else {
      s.was_swept = true;
      solve_by_sweeps(s, c, problem, s.w.least_sweeps, s.w.least_sweeps);
      if (has_joints) has_settled = solve_jointed_rows(s, c, problem);
    }
  }
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    const Row& row = s.rows[i];
    if (row.result != nullptr) *row.result = row.impulse;
  }
  for_nodes(s, c, [&](Node& node) { node.velocity = without_locked(node, node.velocity); });
  return has_settled;
}

/// The work that drives, springs, conveyors and kinematic bodies put in through the latest solve
/// [J].
KILN_ROUTINE double work_of_rows(const IslandSolve& s, const Cluster& c, Problem problem) {
  const bool is_mean = problem == Problem::mean_velocity;
  double work = 0;
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    const Row& row = s.rows[i];
    const double impulse = row.impulse - row.applied;
    if (!row.does_work) {
      work -= impulse * row.bias;
      continue;
    }
    const double rate = present_rate(s, row);
    work += impulse * (is_mean ? rate : 0.5 * (rate + row.first_rate));
  }
  for_nodes(s, c, [&](const Node& node) {
    if (node.link != nullptr) work += work_of_anchor(s, *node.link);
  });
  return is_mean ? 2 * work : work;
}

}  // namespace kiln::adaptive
