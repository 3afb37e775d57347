// Solves one problem of one cluster, directly if it can afford to.
//
// The mean velocity is the only problem whose rows depend on the answer. midpoint.h has its
// equations. Multiplied by T = (1 - [c])^-1, and for the unknown w' = (1 + [c]) w, a body's are
//
//   T I T^T w' = T (I w_0 - c x I w) + L
//
// So its rows keep their Jacobians while c changes, and T I T^T is its *metric*. Once the iteration
// has converged, c lies along w, and w' = w.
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
  node.has_inverse = false;
}

KILN_INLINE Vec6 without_locked(const Node& node, const Vec6& velocity) {
  if (node.locked_axes == 0) return velocity;
  const auto kept = [&](int k) { return (node.locked_axes >> k & 1U) != 0 ? 0 : velocity[k]; };
  return joined({kept(0), kept(1), kept(2)}, {kept(3), kept(4), kept(5)});
}

/// What half a sub-step of damping leaves of a velocity.
KILN_INLINE Vec6 damped(const Node& node, const Vec6& velocity, double h) {
  if (node.linear_damping + node.angular_damping == 0) return velocity;
  return joined(velocity.linear() * kiln::exp(-0.5 * h * node.linear_damping),
                velocity.angular() * kiln::exp(-0.5 * h * node.angular_damping));
}

/// The Cayley vector of the body's turn at the mean velocity that it has so far.
KILN_INLINE Vec3d cayley_of(const Node& node, double h) {
  const Vec3d turn = node.velocity.angular() * h;
  return node.is_jointed ? turn * 0.5 : cayley_vector(turn);
}

/// Moves the body to the sub-step's end at the mean velocity that it has so far.
KILN_INLINE void place_at_end(Node& node, double h) {
  const Vec3d turn = node.velocity.angular() * h;
  const double square = length_squared(turn);
  const Vec3d c = turn * (node.is_jointed ? 0.5 : half_tangent_ratio(square));
  const Quatd rotation =
      node.is_jointed || square <= 0.25 ? Quatd{c.x, c.y, c.z, 1} : large_rotation_by(turn);
  node.next.center = node.now.center + node.velocity.linear() * h;
  node.next.orientation = normalized(rotation * node.now.orientation);
}

/// The body's momentum after half a sub-step, if it did not turn and no row acted.
KILN_INLINE Vec6 free_momentum(const Node& node, double h) {
  return node.inertia.times(damped(node, node.now.velocity, h)) + node.external * (0.5 * h);
}

/// What turning adds to the angular part of that.
KILN_INLINE Vec3d gyroscopic_impulse(const Node& node, const Vec3d& cayley, double h) {
  return cross(node.external.angular() * (0.5 * h) + node.inertia.angular * node.velocity.angular(),
               cayley);
}

/// Sets the body's metric and momentum, for the mean velocity that it has so far.
KILN_INLINE void linearise_body(Node& node, double h) {
  node.velocity = without_locked(node, node.velocity);
  node.momentum = free_momentum(node, h);
  if (!node.is_jointed && !node.is_gyroscopic) return;
  node.cayley = cayley_of(node, h);
  node.mean_turn = mean_rotation(node.cayley);
  if (!node.is_gyroscopic) return;
  node.metric.angular = rotated(node.inertia.angular, node.mean_turn);
  node.momentum =
      joined(node.momentum.linear(),
             node.mean_turn * (node.momentum.angular() + gyroscopic_impulse(node, node.cayley, h)));
}

/// Euler's equations, by fixed-point iteration. Each pass gains about a digit.
KILN_ROUTINE void move_freely(Node& node, double h) {
  const Vec6 momentum = free_momentum(node, h);
  for (int pass = 0; pass < 40 && node.is_gyroscopic; ++pass) {
    const Vec3d before = node.velocity.angular();
    const Vec3d gyroscopic = gyroscopic_impulse(node, cayley_of(node, h), h);
    node.velocity =
        without_locked(node, inverse_mass_of(node).times(momentum + joined({}, gyroscopic)));
    const Vec3d spin = node.velocity.angular();
    if (length_squared(spin - before) <= 1e-17 * length_squared(spin)) break;
  }
  if (!node.is_gyroscopic)
    node.velocity = without_locked(node, inverse_mass_of(node).times(momentum));
  place_at_end(node, h);
}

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
  for_pairs(s, c, [&](std::int32_t slot, PairWork& pair) {
    write_contact_rows(out, slot, pair);
    ++c.pair_count;
  });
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
  if (has_joints || !solve_by_sweeps(s, c, problem, 8 + min(c.node_count / 2, 32),
                                     48 + min(4 * c.node_count, 200))) {
    if (c.has_links || plan_factor(s, c)) {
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
