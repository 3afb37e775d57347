#include "simulate/systems/liquid/row_solver.h"

#include <algorithm>

namespace kiln::liquid {
namespace {

constexpr double unbounded = 1e300;
/// Rows may be redundant or at odds, so each round gives them a compliance about the impulses that
/// it starts with: the proximal point method. This is its share of a row's own mobility.
constexpr double proximal_share = 3e-4;

double rate_of(const Row& row, const auto& twist_of) {
  double rate = 0;
  for (int end = 0; end < 2; ++end) {
    if (row.movers[end] >= 0) rate += dot(row.jacobians[end], twist_of(row.movers[end]));
  }
  return rate;
}

void set_law(const Pool& pool, Row& row) {
  row.mobility = row.compliance = 0;
  for (int end = 0; end < 2; ++end) {
    if (row.movers[end] < 0) continue;
    row.responses[end] = pool.movers.all[row.movers[end]].inverse * row.jacobians[end];
    row.mobility += dot(row.jacobians[end], row.responses[end]);
  }
  row.target = row.law == Row::Law::stop ? -max(row.position, 0.0) / pool.h : row.speed;
  row.high = row.stops.count > 0 ? 0 : row.limit * pool.h;
  if (row.law == Row::Law::lock || row.law == Row::Law::stop) row.high = unbounded;
  row.low = row.law == Row::Law::stop ? 0 : -row.high;
  if (row.law != Row::Law::drive) return;
  const double gain = row.damping + pool.h * row.stiffness;
  row.target = (row.damping * row.speed - row.stiffness * row.position) / gain;
  row.compliance = 1 / (pool.h * gain);
}

/// Turns the first tangent to the direction (x, y), if that is longer than `least`. Returns its
/// length.
double turn_tangents(std::span<Row> friction, double x, double y, double least) {
  const double size = sqrt(x * x + y * y);
  if (!(size > least)) return size;
  Row& a = friction[0];
  Row& b = friction[1];
  const auto turn = [&](auto& first, auto& second) {
    const auto along = first * (x / size) + second * (y / size);
    second = second * (x / size) - first * (y / size);
    first = along;
  };
  for (int end = 0; end < 2; ++end) {
    turn(a.jacobians[end], b.jacobians[end]);
    turn(a.responses[end], b.responses[end]);
  }
  turn(a.speed, b.speed);
  turn(a.target, b.target);
  turn(a.impulse, b.impulse);
  for (Row* row : {&a, &b})
    row->mobility =
        dot(row->jacobians[0], row->responses[0]) + dot(row->jacobians[1], row->responses[1]);
  return size;
}

}  // namespace

void begin_rows(Pool& pool) {
  std::vector<Row>& rows = pool.movers.rows;
  const double slow = 0.1 * length(pool.gravity) * pool.h;
  for (Row& row : rows) {
    set_law(pool, row);
    const double lack = row.target - rate_of(row, [&](std::int32_t k) {
                          return pool.movers.all[k].first_velocity;
                        });
    if (row.law == Row::Law::stop) {
      row.is_free = row.was_solved ? row.impulse > 0 : lack > -slow;
    } else if (row.stops.count > 0) {
      const auto stops = std::span(rows).subspan(row.stops.first, row.stops.count);
      row.is_free = std::ranges::any_of(stops, &Row::is_free);
    } else {
      row.is_free = abs(lack) < row.high * (row.mobility + row.compliance);
    }
    row.impulse = 0;
    row.was_solved = true;
  }
  for (Row& first : rows) {
    if (first.followers == 0) continue;
    const std::span friction(&first, first.followers + 1);
    const auto lack = [&](const Row& row) {
      return row.target -
             rate_of(row, [&](std::int32_t k) { return pool.movers.all[k].first_velocity; });
    };
    first.slides = turn_tangents(friction, lack(friction[0]), lack(friction[1]), slow) > slow;
    for (Row& row : friction) row.is_free = row.is_free && !first.slides;
  }
}

void RowSolver::choose_free() {
  free_.clear();
  for (std::int32_t i = 0; i < count_of(rows_); ++i) {
    if (rows_[i].is_free && rows_[i].mobility > 0) free_.push_back(i);
  }
}

double RowSolver::residual_of(const Row& row) const {
  return row.target - row.compliance * row.impulse -
         rate_of(row, [&](std::int32_t k) -> const Spatial& { return movers_[k].velocity; });
}

void RowSolver::find_residuals(std::span<double> residuals) const {
  for (std::size_t i = 0; i < free_.size(); ++i) residuals[i] = residual_of(rows_[free_[i]]);
}

void RowSolver::add_wrenches(std::span<const double> x, std::span<Spatial> wrenches) const {
  for (std::size_t i = 0; i < free_.size(); ++i) {
    const Row& row = rows_[free_[i]];
    for (int end = 0; end < 2; ++end) {
      if (row.movers[end] >= 0) wrenches[row.movers[end]] += row.jacobians[end] * x[i];
    }
  }
}

void RowSolver::find_rates(std::span<const double> x, std::span<const Spatial> twists,
                           std::span<double> rates) const {
  for (std::size_t i = 0; i < free_.size(); ++i) {
    const Row& row = rows_[free_[i]];
    rates[i] = (row.compliance + proximal_share * row.mobility) * scale_ * x[i] +
               rate_of(row, [&](std::int32_t k) -> const Spatial& { return twists[k]; });
  }
}

void RowSolver::precondition(std::span<const double> right, std::span<double> x,
                             std::vector<Spatial>& twists) const {
  if (free_.empty()) return;
  twists.assign(movers_.size(), {});
  std::ranges::fill(x, 0.0);
  const auto relax = [&](std::int32_t i) {
    const Row& row = rows_[free_[i]];
    const double compliance = row.compliance + proximal_share * row.mobility;
    const double rate = rate_of(row, [&](std::int32_t k) -> const Spatial& { return twists[k]; });
    const double impulse =
        (right[i] - rate - compliance * scale_ * x[i]) / (row.mobility + compliance);
    x[i] += impulse / scale_;
    for (int end = 0; end < 2; ++end) {
      if (row.movers[end] >= 0) twists[row.movers[end]] += row.responses[end] * impulse;
    }
  };
  for (std::int32_t i = 0; i < free_count(); ++i) relax(i);
  for (std::int32_t i = free_count() - 1; i >= 0; --i) relax(i);
}

void RowSolver::add_impulse(Row& row, double impulse) {
  row.impulse += impulse;
  for (int end = 0; end < 2; ++end) {
    if (row.movers[end] >= 0) movers_[row.movers[end]].velocity += row.responses[end] * impulse;
  }
}

double RowSolver::overshoot(std::span<const double> changes) const {
  std::vector<double> impulses;
  impulses.reserve(rows_.size());
  for (const Row& row : rows_) impulses.push_back(row.impulse);
  for (std::size_t i = 0; i < free_.size(); ++i) impulses[free_[i]] += changes[i] * scale_;
  double most = 0;
  for (const std::int32_t i : free_) {
    const Row& row = rows_[i];
    double load = 0;
    for (std::int32_t k = row.stops.first; k < row.stops.end(); ++k) load += max(impulses[k], 0.0);
    const double excess = row.stops.count > 0 ? abs(impulses[i]) - row.limit * load
                                              : max(row.low - impulses[i], impulses[i] - row.high);
    most = max(most, excess * row.mobility);
  }
  return most;
}

void RowSolver::apply(std::span<const double> changes) {
  for (std::size_t i = 0; i < free_.size(); ++i) add_impulse(rows_[free_[i]], changes[i] * scale_);
}

double RowSolver::best_impulse(Row& row) const {
  if (row.stops.count > 0) {
    double load = 0;
    for (std::int32_t k = row.stops.first; k < row.stops.end(); ++k) load += rows_[k].impulse;
    row.high = row.limit * max(load, 0.0);
    row.low = -row.high;
  }
  if (row.mobility == 0 || (row.high == 0 && row.impulse == 0)) return 0;
  // It could stop a light body alone, but not with the liquid that the next round adds to that.
  if (row.slides) return row.high;
  return clamp(row.impulse + residual_of(row) / (row.mobility + row.compliance), row.low, row.high);
}

/// The first tangent lies along the slip, and bears all of Coulomb's limit. The cone's slope is
/// then a compliance of the others.
void RowSolver::follow_cone(std::span<Row> friction) const {
  Row& first = friction[0];
  for (Row& row : friction) row.compliance = 0;
  best_impulse(first);
  const double lack = residual_of(first);
  first.slides = first.slides && lack > 0;
  if (!first.slides) {
    turn_tangents(friction, first.impulse, friction[1].impulse, first.high);
    return;
  }
  const double slip = turn_tangents(friction, lack, residual_of(friction[1]), 0);
  for (Row& row : friction.subspan(1)) {
    const double radius = row.limit / first.limit;
    row.compliance = slip / (first.high * radius * radius + 1e-30);
  }
}

bool RowSolver::are_met(double tolerance) {
  for (Row& row : rows_) {
    if (row.followers > 0) follow_cone(std::span(&row, row.followers + 1));
  }
  return std::ranges::all_of(rows_, [&](Row& row) {
    return abs(best_impulse(row) - row.impulse) * row.mobility <= tolerance;
  });
}

void RowSolver::sweep(double tolerance) {
  constexpr int most_sweeps = 12;
  double largest = unbounded;
  for (int pass = 0; pass < most_sweeps && largest > tolerance; ++pass) {
    largest = 0;
    for (Row& row : rows_) {
      const double impulse = best_impulse(row);
      row.is_free = impulse > row.low && impulse < row.high;
      if (impulse == row.impulse) continue;
      largest = max(largest, abs(impulse - row.impulse) * row.mobility);
      add_impulse(row, impulse - row.impulse);
      row.impulse = impulse;
    }
  }
}

void RowSolver::note_held_movers() {
  for (const Row& row : rows_) {
    for (const std::int32_t mover : row.movers) {
      if (mover >= 0 && row.impulse != 0) movers_[mover].is_held = true;
    }
  }
}

}  // namespace kiln::liquid
