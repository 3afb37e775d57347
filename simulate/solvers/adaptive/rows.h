// Writes the rows of a cluster, and the operations on one row.
#pragma once

#include "simulate/solvers/adaptive/clusters.h"

namespace kiln::adaptive {

/// The problems that a cluster solves. midpoint.h, impacts.h and depenetration.h state them.
enum class Problem : std::uint8_t {
  mean_velocity,
  end_velocity,
  compression,
  restitution,
  displacement
};

/// What a row asks for. The defaults are those of an equality.
struct RowLaw {
  RowKind kind = RowKind::hard;
  double target = 0;
  double low = -unbounded, high = unbounded;
  double multiplier = 0;
  double applied = 0;
  /// A soft row's gain. A hard row starts with no less than this [kg or kg m^2].
  double penalty = 0;
  double lever = 1;
  double* result = nullptr;
  bool does_work = false;
};

/// A hard row starts as stiff as this many times its effective mass.
inline constexpr double first_penalty_ratio = 1e3;

/// Of a row on two bodies.
template <class Field>
KILN_INLINE double rate_of(const IslandSolve& s, const Row& row, Field field) {
  return (is_writable(row.body_a) ? dot(row.on_a, s.node(row.body_a).*field) : 0) +
         (is_writable(row.body_b) ? dot(row.on_b, s.node(row.body_b).*field) : 0);
}

/// Of any row, without its bias.
KILN_INLINE double present_rate(const IslandSolve& s, const Row& row) {
  return row.freedom != nullptr ? row.freedom->rate : rate_of(s, row, &Node::velocity);
}

template <class Field>
KILN_INLINE void add_impulse(const IslandSolve& s, const Row& row, Field field, double impulse) {
  if (is_writable(row.body_a)) s.node(row.body_a).*field += row.on_a * impulse;
  if (is_writable(row.body_b)) s.node(row.body_b).*field += row.on_b * impulse;
}

/// What rows and links must give the body for it to have its present velocity.
KILN_INLINE Vec6 inertial_impulse(const Node& node) {
  const Vec6 own = node.metric.times(node.velocity) - node.momentum;
  if (!node.has_stiffness) return own;
  return own + joined({}, node.stiffness * (node.velocity - node.linearised_at).angular());
}

KILN_INLINE bool is_unbounded(const Row& row) {
  return row.low == -unbounded && row.high == unbounded;
}

/// Whether a row begins the disc of a contact point, whose normal row is the one before it.
KILN_INLINE bool is_point_friction(const IslandSolve& s, std::int32_t index) {
  return s.rows[index].kind == RowKind::disc && s.rows[index].normals.first == index - 1;
}

/// The bound that Coulomb's law gives a tied row or a disc.
KILN_INLINE double friction_bound(const IslandSolve& s, const Row& row) {
  const Row* normals = s.rows + row.normals.first;
  double load = max(normals->multiplier, 0.0);
  for (std::int32_t i = 1; i < row.normals.count; ++i) load += max(normals[3 * i].multiplier, 0.0);
  return row.friction * load;
}

/// Whether an error of a row's impulse stands for more than `speed`. A massless link would make
/// any error endless, so a row has at least a part of the cluster's mass.
KILN_INLINE bool is_beyond(const Cluster& c, const Row& row, double impulse, double speed) {
  return impulse * row.inverse_mass * row.lever > speed &&
         impulse * 1e4 > speed * c.mass * row.lever;
}

/// Whether friction of this size is too far from the bound that it should have reached.
KILN_INLINE bool misses_bound(const Cluster& c, const Row& row, double size, double bound) {
  const double excess = abs(bound - size);
  return excess > 1e-3 * bound && is_beyond(c, row, excess, c.precision);
}

/// The first pass over a cluster makes its rows: those of joints on two bodies, those of contacts,
/// and those on the freedoms of links. Later passes replace the Jacobians of the first kind.
class RowWriter {
 public:
  KILN_INLINE RowWriter(const IslandSolve& island, const Cluster& c, Problem kind, bool creates)
      : s(island), cluster(c), problem(kind), is_first(creates) {}

  KILN_INLINE Row& add(BodyEnd a, BodyEnd b, const Jacobian<double>& jacobian, const RowLaw& law) {
    return add(a, joined(-jacobian.linear, -jacobian.angular_a), b,
               joined(jacobian.linear, jacobian.angular_b), law);
  }

  /// A row with any Jacobian for each body.
  KILN_INLINE Row& add(BodyEnd a, const Vec6& on_a, BodyEnd b, const Vec6& on_b,
                       const RowLaw& law) {
    Row& row = is_first ? add_law(a, b, law) : s.rows[count++];
    row.on_a = on_a;
    row.on_b = on_b;
    row.bias = prescribed_rate(a, on_a) + prescribed_rate(b, on_b);
    return row;
  }

  /// A row whose Jacobians and bias the caller sets.
  KILN_INLINE Row& add_law(BodyEnd a, BodyEnd b, const RowLaw& law) {
    Row& row = s.rows[count++];
    row.body_a = a;
    row.body_b = b;
    row.freedom = nullptr;
    set_law(row, law);
    return row;
  }

  KILN_INLINE Row& add(Freedom& freedom, double inverse_mass, const RowLaw& law) {
    Row& row = s.rows[count++];
    row.freedom = &freedom;
    row.bias = 0;
    row.violation = unbounded;
    row.first_rate = freedom.rate;
    row.inverse_mass = inverse_mass;
    set_law(row, law);
    return row;
  }

  const IslandSolve& s;
  const Cluster& cluster;
  const Problem problem;
  const bool is_first;
  std::int32_t count = 0;

 private:
  KILN_INLINE double prescribed_rate(BodyEnd end, const Vec6& on) const {
    return s.is_kinematic(end) && problem != Problem::displacement ? dot(on, s.velocity(end)) : 0;
  }

  KILN_INLINE static void set_law(Row& row, const RowLaw& law) {
    row.kind = law.kind;
    row.does_work = law.does_work;
    row.target = law.target;
    row.low = law.low;
    row.high = law.high;
    row.multiplier = row.impulse = law.multiplier;
    row.applied = law.applied;
    row.lever = law.lever;
    row.result = law.result;
    row.penalty = law.penalty;
  }
};

/// Finds how an impulse along each row on two bodies moves them, by `inverse(node)` of their
/// masses.
template <class Inverse>
KILN_INLINE void weigh_rows(const IslandSolve& s, const Cluster& c, Inverse inverse) {
  for (std::int32_t i = 0; i < c.body_row_count; ++i) {
    Row& row = s.rows[i];
    double sum = 0;
    if (is_writable(row.body_a)) {
      row.moves_a = inverse(s.node(row.body_a)).times(row.on_a);
      sum = dot(row.on_a, row.moves_a);
    }
    if (is_writable(row.body_b)) {
      row.moves_b = inverse(s.node(row.body_b)).times(row.on_b);
      sum += dot(row.on_b, row.moves_b);
    }
    row.inverse_mass = sum;
    if (sum * c.mass * row.lever * row.lever < 1e-7 && row.kind != RowKind::soft &&
        row.kind != RowKind::second && row.kind != RowKind::disc) {
      // Locked axes keep the bodies from moving along it.
      row.low = row.high = row.multiplier = row.impulse = row.applied = 0;
    }
  }
}

}  // namespace kiln::adaptive
