// Solves one problem of one cluster, directly if it can afford to.
//
// The mean velocity is the only problem whose rows depend on the answer. midpoint.h has its
// equations.
#pragma once

#include "simulate/solvers/adaptive/contact_rows.h"
#include "simulate/solvers/adaptive/joint_rows.h"
#include "simulate/solvers/adaptive/newton.h"
#include "simulate/solvers/adaptive/sweeps.h"

namespace kiln::adaptive {

/// The mass matrix at the body's present orientation. A locked axis is all but infinitely heavy.
KILN_INLINE void set_mass_matrix(Node& node) {
  constexpr double heavy = 1e10;
  Symmetric3<double> j = node.is_isotropic
                             ? node.local_inertia
                             : rotated(node.local_inertia, to_matrix(node.now.orientation));
  Vec3d m{node.mass, node.mass, node.mass};
  if (node.locked_axes != 0) {
    const Vec3d ones{1, 1, 1};
    m += (ones - to_double(free_axes(node.locked_axes))) * (heavy * node.mass);
    const Vec3d added =
        (ones - to_double(free_axes(node.locked_axes >> 3))) * (heavy * (j.xx + j.yy + j.zz));
    j = j + Symmetric3<double>{added.x, added.y, added.z, 0, 0, 0};
  }
  node.inertia = {m, j};
  node.inverse = {{1 / m.x, 1 / m.y, 1 / m.z}, to_symmetric(inverse(to_matrix(j)))};
}

KILN_INLINE Vec6 without_locked(const Node& node, Vec6 velocity) {
  for (int k = 0; k < 6 && node.locked_axes != 0; ++k) {
    if ((node.locked_axes >> k & 1U) != 0) velocity.at[k] = 0;
  }
  return velocity;
}

/// What half a sub-step of damping leaves of a velocity.
KILN_INLINE Vec6 damped(const Node& node, const Vec6& velocity, double h) {
  if (node.linear_damping + node.angular_damping == 0) return velocity;
  return joined(velocity.linear() * kiln::exp(-0.5 * h * node.linear_damping),
                velocity.angular() * kiln::exp(-0.5 * h * node.angular_damping));
}

/// Moves the body to the sub-step's end at the mean velocity that it has so far, and sets the
/// momentum that goes with that.
KILN_INLINE void linearise_body(Node& node, double h) {
  node.velocity = without_locked(node, node.velocity);
  node.linearised_at = node.velocity;
  const Vec3d spin = node.velocity.angular();
  Quatd turn;
  if (node.is_jointed) {
    node.cayley = spin * (0.5 * h);
    turn = Quatd{node.cayley.x, node.cayley.y, node.cayley.z, 1};
  } else {
    turn = rotation_by(spin * h);
    node.cayley = turn.vector() / max(turn.w, 0.1);
  }
  node.next.center = node.now.center + node.velocity.linear() * h;
  node.next.orientation = normalized(turn * node.now.orientation);
  Vec3d torque = node.external.angular() * (0.5 * h);
  if (node.is_gyroscopic) torque -= cross(node.cayley, torque + node.inertia.angular * spin);
  node.momentum = combined(node.inertia.times(damped(node, node.now.velocity, h)),
                           joined(node.external.linear() * (0.5 * h), torque), 1);
}

/// Euler's equations, by fixed-point iteration. Each pass gains about a digit.
KILN_ROUTINE void move_freely(Node& node, double h) {
  for (int pass = 0; pass < 40; ++pass) {
    linearise_body(node, h);
    node.velocity = node.inverse.times(node.momentum);
    const Vec3d spin = node.velocity.angular();
    if (!node.is_gyroscopic ||
        length_squared(spin - node.linearised_at.angular()) <= 1e-17 * length_squared(spin)) {
      break;
    }
  }
  linearise_body(node, h);
}

KILN_ROUTINE void write_rows(const IslandSolve& s, Cluster& c, Problem problem, bool is_first) {
  for_nodes(s, c, [&](Node& node) {
    node.stiffness = {};
    node.linearised_at = node.velocity;
    if (problem == Problem::mean_velocity) linearise_body(node, s.h);
  });
  RowWriter out(s, c, problem, is_first);
  for_joints(s, c, [&](std::int32_t joint) { write_joint_rows(out, joint); });
  for_pairs(s, c, [&](std::int32_t slot, PairWork& pair) { write_contact_rows(out, slot, pair); });
  c.row_count = out.count;
  c.has_factor = false;
}

/// Whether the rows and momenta would be nearly the same if they were written again.
KILN_INLINE bool is_linearised(const IslandSolve& s, const Cluster& c) {
  bool holds = true;
  for_nodes(s, c, [&](const Node& node) {
    if (!node.is_jointed && !node.is_gyroscopic) return;
    const Vec6 step = combined(node.velocity, node.linearised_at, -1);
    const double change = surface_speed(node, node.is_jointed ? step : joined({}, step.angular()));
    const Symmetric3<double>& k = node.stiffness;
    const Symmetric3<double>& j = node.inertia.angular;
    const double sensitivity = max_component(abs(node.velocity.angular())) * s.h +
                               (k.xx + k.yy + k.zz) / (j.xx + j.yy + j.zz) +
                               (node.is_jointed ? 0.02 : 0);
    holds = holds && change * min(sensitivity, 1.0) <
                         c.finest_precision + 3e-6 * surface_speed(node, node.velocity);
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

/// Returns whether the sweeps converged.
KILN_INLINE bool solve_by_sweeps(const IslandSolve& s, Cluster& c, Problem problem, int least,
                                 int most) {
  constexpr int most_passes = 8;
  for (int pass = 0; pass < most_passes; ++pass) {
    begin_sweeps(s, c);
    if (!converge_by_sweeps(s, c, least, most)) return false;
    if (problem != Problem::mean_velocity || is_linearised(s, c)) return true;
    write_rows(s, c, problem, false);
  }
  return false;
}

/// Returns whether the mean velocity's iteration settled.
KILN_INLINE bool solve_directly(const IslandSolve& s, Cluster& c, Problem problem) {
  // Near a wedge the bounds of friction converge slowly, or cycle. The next solve goes on from
  // them.
  constexpr int most_friction_rounds = 10;
  bound_friction(s, c);
  // Overlap may be impossible to take out, and then multipliers would grow without end.
  const int most_rounds = problem == Problem::displacement ? 1 : 25;
  for (int round = 1;; ++round) {
    minimise(s, c);
    const bool holds = update_multipliers(s, c, round < most_friction_rounds);
    const bool has_settled = problem != Problem::mean_velocity || is_linearised(s, c);
    if ((holds && has_settled) || round == most_rounds) return has_settled;
    if (!has_settled) write_rows(s, c, problem, false);
  }
}

/// Takes Node::momentum, and a guess in Node::velocity, where it leaves the answer. Each row's
/// impulse goes to its result. Returns false if the mean velocity's iteration did not settle.
KILN_ROUTINE bool solve_cluster(IslandSolve& s, Cluster& c, Problem problem) {
  const bool is_mean = problem == Problem::mean_velocity;
  write_rows(s, c, problem, true);
  c.has_stepped = false;
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    Row& row = s.rows[i];
    row.first_rate = rate_of(s, row, &Node::velocity);
    if (row.applied != 0) add_impulse(s, row, &Node::momentum, -row.applied);
  }
  const bool has_joints = s.node(c.root).first_joint >= 0;
  if (is_mean || problem == Problem::end_velocity) loosen_precision(s, c);
  bool has_settled = true;
  if (has_joints || !solve_by_sweeps(s, c, problem, 8 + min(c.node_count / 2, 32),
                                     48 + min(4 * c.node_count, 200))) {
    if (plan_factor(s, c)) {
      has_settled = solve_directly(s, c, problem);
    } else {
      s.was_swept = true;
      solve_by_sweeps(s, c, problem, s.w.least_sweeps, s.w.least_sweeps);
    }
  }
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    const Row& row = s.rows[i];
    if (row.result != nullptr) *row.result = row.impulse;
  }
  for_nodes(s, c, [](Node& node) { node.velocity = without_locked(node, node.velocity); });
  return has_settled;
}

/// The work that drives, springs, conveyors and kinematic bodies put in through the latest solve
/// [J].
KILN_ROUTINE double work_of_rows(const IslandSolve& s, const Cluster& c, Problem problem) {
  double work = 0;
  for (std::int32_t i = 0; i < c.row_count; ++i) {
    const Row& row = s.rows[i];
    const bool is_mean = problem == Problem::mean_velocity;
    const double impulse = is_mean ? 2 * row.impulse : row.impulse - row.applied;
    if (!row.does_work) {
      work -= impulse * row.bias;
      continue;
    }
    const double rate = rate_of(s, row, &Node::velocity);
    work += impulse * (is_mean ? rate : 0.5 * (rate + row.first_rate));
  }
  return work;
}

}  // namespace kiln::adaptive
