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

template <class Field>
KILN_INLINE double rate_of(const IslandSolve& s, const Row& row, Field field) {
  return (is_writable(row.body_a) ? dot(row.on_a, s.node(row.body_a).*field) : 0) +
         (is_writable(row.body_b) ? dot(row.on_b, s.node(row.body_b).*field) : 0);
}

template <class Field>
KILN_INLINE void add_impulse(const IslandSolve& s, const Row& row, Field field, double impulse) {
  if (is_writable(row.body_a)) add_multiple(s.node(row.body_a).*field, row.on_a, impulse);
  if (is_writable(row.body_b)) add_multiple(s.node(row.body_b).*field, row.on_b, impulse);
}

KILN_INLINE bool is_equality(const Row& row) {
  return row.kind == RowKind::hard && row.low == -unbounded && row.high == unbounded;
}

/// The bound that Coulomb's law gives a tied row or a disc.
KILN_INLINE double friction_bound(const IslandSolve& s, const Row& row) {
  double load = 0;
  for (std::int32_t i = 0; i < row.normals.count; ++i) {
    const Row& normal = s.rows[row.normals.first + 3 * i];
    load += max(normal.multiplier, 0.0);
  }
  return row.friction * load;
}

/// The first pass over a cluster makes its rows. Later ones, in the same order, replace only their
/// Jacobians.
class RowWriter {
 public:
  KILN_INLINE RowWriter(const IslandSolve& island, const Cluster& c, Problem kind, bool creates)
      : s(island), cluster(c), problem(kind), is_first(creates) {}

  KILN_INLINE Row& add(BodyEnd a, BodyEnd b, const Jacobian<double>& jacobian, const RowLaw& law) {
    Row& row = s.rows[count++];
    row.bias = 0;
    set_side(a, -jacobian.linear, -jacobian.angular_a, row.on_a, row.bias);
    set_side(b, jacobian.linear, jacobian.angular_b, row.on_b, row.bias);
    row.moves_a = response(a, row.on_a);
    row.moves_b = response(b, row.on_b);
    if (!is_first) return row;
    row.body_a = a;
    row.body_b = b;
    row.kind = law.kind;
    row.does_work = law.does_work;
    row.target = law.target;
    row.low = law.low;
    row.high = law.high;
    row.multiplier = row.impulse = law.multiplier;
    row.applied = law.applied;
    row.lever = law.lever;
    row.result = law.result;
    row.violation = unbounded;
    row.gain = -1;
    row.inverse_mass = dot(row.on_a, row.moves_a) + dot(row.on_b, row.moves_b);
    row.penalty = law.penalty;
    if (law.kind == RowKind::soft) return row;
    const double heaviest = cluster.mass * law.lever * law.lever;
    if (row.inverse_mass * heaviest < 1e-7 && law.kind != RowKind::second &&
        law.kind != RowKind::disc) {
      // Locked axes keep the bodies from moving along it.
      row.low = row.high = row.multiplier = row.applied = 0;
    }
    const double mass = 1 / max(row.inverse_mass, 1e-3 / heaviest);
    row.penalty = max(law.penalty, first_penalty_ratio * mass);
    return row;
  }

  /// A hard row starts as stiff as this many times its effective mass.
  static constexpr double first_penalty_ratio = 1e3;

  const IslandSolve& s;
  const Cluster& cluster;
  const Problem problem;
  const bool is_first;
  std::int32_t count = 0;

 private:
  /// An angular impulse L adds (1 - [cayley]) L to the momentum that midpoint.h solves for.
  KILN_INLINE void set_side(BodyEnd end, const Vec3d& linear, const Vec3d& angular, Vec6& out,
                            double& bias) const {
    if (!is_writable(end)) {
      out = {};
      if (problem != Problem::displacement) bias += dot(joined(linear, angular), s.velocity(end));
      return;
    }
    const Node& node = s.node(end);
    const bool turns = problem == Problem::mean_velocity && node.is_gyroscopic;
    out = joined(linear, turns ? angular - cross(node.cayley, angular) : angular);
  }

  KILN_INLINE Vec6 response(BodyEnd end, const Vec6& row) const {
    return is_writable(end) ? s.node(end).inverse.times(row) : Vec6{};
  }
};

}  // namespace kiln::adaptive
