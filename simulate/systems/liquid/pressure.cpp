// The pressures of the wet nodes and the impulses of the movers' rows, in one solve.
//
//   u_f = u_f* - (x_high - x_low) / (density length),       V = V* + M^-1 (B^T x + J^T y) cell^3
//   outflow = sum of area u_f + B V >= 0,   x >= -cohesion,   and one of the two is an equality
//
// x is pressure x h / cell, y an impulse over cell^3, and B the links. A row's rate J V has the
// same form, within its own bounds. The matrix is symmetric and definite, and holds the movers'
// inverse masses, so the lightest body is stable. Conjugate gradients solve it within an active
// set, with multigrid on the nodes. row_solver.h has the rows' part.
#include <algorithm>

#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/row_solver.h"

namespace kiln::liquid {
namespace {

/// Of the largest residual that a solve starts with.
constexpr double relative_tolerance = 1e-3;
/// A node's compliance, as a share of a face's mobility. A closed container needs some.
constexpr double compressibility = 1e-7;
/// At which liquid that is crowded in a bag regains its volume [1/s].
constexpr double expansion_rate = 5;

std::int32_t unknown_at(const Grid& grid, std::int32_t node) {
  return node < 0 ? -1 : grid.contents[node].unknown;
}

void assemble_matrix(Pool& pool) {
  const Grid& grid = pool.grid;
  Projection& p = pool.projection;
  Laplacian& matrix = p.matrix;
  const std::int32_t size = count_of(p.nodes);
  matrix.first.assign(size + 2, 0);
  matrix.diagonal.assign(p.compliances.begin(), p.compliances.begin() + size);
  for (std::int32_t i = 0; i < count_of(p.stand_ins); ++i) matrix.diagonal[i] += p.stand_ins[i];
  matrix.places.resize(size);
  for (std::int32_t i = 0; i < size; ++i) matrix.places[i] = grid.nodes[p.nodes[i]].at;
  const auto for_ends = [&](auto visit) {
    for (std::size_t i = 0; i < grid.faces.size(); ++i) {
      if (grid.flows[i].mobility == 0) continue;
      const Face& face = grid.faces[i];
      const std::int32_t low = unknown_at(grid, face.nodes[0]);
      const std::int32_t high = unknown_at(grid, face.nodes[1]);
      if (low >= 0) visit(low, high, face.area * grid.flows[i].mobility);
      if (high >= 0) visit(high, low, face.area * grid.flows[i].mobility);
    }
  };
  for_ends([&](std::int32_t own, std::int32_t other, float weight) {
    matrix.diagonal[own] += weight;
    if (other >= 0) ++matrix.first[own + 2];
  });
  for (std::int32_t i = 0; i < size; ++i) matrix.first[i + 2] += matrix.first[i + 1];
  matrix.edges.resize(matrix.first.back());
  for_ends([&](std::int32_t own, std::int32_t other, float weight) {
    if (other >= 0) matrix.edges[matrix.first[own + 1]++] = {other, weight};
  });
  matrix.first.pop_back();
}

class Projector {
 public:
  explicit Projector(Pool& pool)
      : pool_(pool),
        p_(pool.projection),
        movers_(pool.movers.all),
        rows_(pool),
        nodes_(count_of(p_.nodes)) {}

  bool run() {
    constexpr int most_iterations = 300;
    constexpr int most_node_rounds = 3;
    update_soft_walls(pool_);
    rows_.choose_free();
    find_residuals();
    tolerance_ =
        relative_tolerance * max(largest(p_.residuals), length(pool_.gravity) * pool_.h) + 1e-9;
    // A heap of bodies gets less work for each row: the rows only predict.
    const bool is_heap = rows_.free_count() > 100;
    const int rounds = is_heap ? 4 : 10;
    bool is_done = false;
    int node_rounds = 0;
    for (int round = 1; round <= rounds; ++round) {
      solve(rows_.free_count() == 0 ? most_iterations : is_heap ? 12 : 40);
      const bool is_solved = largest(p_.residuals) <= tolerance_;
      const bool nodes_changed = largest(p_.residuals) < 30 * tolerance_ &&
                                 node_rounds++ < most_node_rounds && update_bounds();
      const bool rows_hold = rows_.are_met(10 * tolerance_);
      is_done = is_solved && rows_hold && !nodes_changed;
      if (is_done) break;
      if (!rows_hold) rows_.sweep(tolerance_);
      if (round < rounds) rows_.choose_free();
      if (round == rounds) rows_.hold_all();
      find_residuals();
    }
    if (!is_done) solve(most_iterations);
    const bool is_solved = largest(p_.residuals) < 100 * tolerance_;
    expand();
    rows_.note_held_movers();
    for (std::int32_t i = 0; i < nodes_; ++i)
      pool_.grid.contents[p_.nodes[i]].pressure =
          static_cast<float>(p_.values[i] * pool_.cell / pool_.h);
    return is_solved && !is_crushed();
  }

 private:
  /// Lets crowded liquid in a bag regain its volume. That may add only so much to the pressure: the
  /// forecast can hold fast what the true step sets free.
  void expand() {
    constexpr double most_share = 0.5;
    if (std::ranges::count(p_.mean_excesses, 0.0) == count_of(p_.mean_excesses)) return;
    std::ranges::fill(p_.residuals, 0);
    for (std::int32_t i = 0; i < nodes_; ++i)
      p_.residuals[i] = expansion_rate * pool_.cell * p_.mean_excesses[i];
    find_changes(40);
    const double most = most_share * std::ranges::max(p_.values) +
                        pool_.heaviest * max(length(pool_.gravity), 1.0) * pool_.h;
    const double share = most / max(std::ranges::max(std::span(p_.changes).first(nodes_)), most);
    for (double& change : p_.changes) change *= share;
    apply_changes();
    rows_.apply(std::span(p_.changes).subspan(nodes_));
  }

  void find_residuals() {
    const Grid& grid = pool_.grid;
    p_.residuals.resize(nodes_ + rows_.free_count());
    for (std::int32_t i = 0; i < nodes_; ++i) p_.residuals[i] = -p_.compliances[i] * p_.values[i];
    for (std::size_t i = 0; i < grid.faces.size(); ++i) {
      if (grid.flows[i].mobility == 0) continue;
      const double flux = grid.faces[i].area * grid.flows[i].velocity;
      for (int end = 0; end < 2; ++end) {
        const std::int32_t unknown = unknown_at(grid, grid.faces[i].nodes[end]);
        if (unknown >= 0) p_.residuals[unknown] += end == 0 ? -flux : flux;
      }
    }
    for (const Link& link : p_.links)
      p_.residuals[link.unknown] -= dot(link.row, movers_[link.mover].velocity);
    for (const PointLink& link : p_.point_links)
      p_.residuals[link.unknown] -= dot(link.row, pool_.soft.velocities[link.point]);
    rows_.find_residuals(std::span(p_.residuals).subspan(nodes_));
  }

  /// Among the unknowns that are free. NaN counts as large.
  double largest(const std::vector<double>& residuals) const {
    double most = 0;
    double sum = 0;
    for (std::int32_t i = 0; i < count_of(residuals); ++i) {
      if (i >= nodes_ || p_.bounds[i] == 0) most = max(most, abs(residuals[i]));
      sum += residuals[i];
    }
    return is_finite(sum) ? most : 1e300;
  }

  void multiply(std::span<const double> x, std::span<double> out) const {
    pool_.crew.each(nodes_, Cost::tiny,
                    [&](std::int32_t i) { out[i] = p_.matrix.row_times(i, x.data()); });
    if (p_.dynamic_links == 0 && rows_.free_count() == 0 && p_.point_links.empty()) return;
    const auto links = std::span(p_.links).first(p_.dynamic_links);
    std::vector<Spatial>& twists = p_.twists;
    twists.assign(movers_.size(), {});
    for (const Link& link : links) twists[link.mover] += link.row * x[link.unknown];
    rows_.add_wrenches(x.subspan(nodes_), twists);
    if (pool_.soft.forecast != nullptr) multiply_forecast(x, out);
    for (std::size_t k = 0; k < movers_.size(); ++k) {
      if (movers_[k].is_forecast()) continue;
      twists[k] =
          movers_[k].is_dynamic ? movers_[k].inverse * twists[k] * pool_.cell_volume() : Spatial{};
    }
    for (const Link& link : links) out[link.unknown] += dot(link.row, twists[link.mover]);
    rows_.find_rates(x.subspan(nodes_), twists, out.subspan(nodes_));
  }

  /// Also turns the wrenches on the forecast's bodies into twists.
  void multiply_forecast(std::span<const double> x, std::span<double> out) const {
    const elastic::Forecast& forecast = *pool_.soft.forecast;
    std::vector<Vec3d>& values = pool_.soft.work;
    const double volume = pool_.cell_volume();
    values.assign(forecast.points.size(), {});
    for (const PointLink& link : p_.point_links)
      values[link.point] += link.row * (x[link.unknown] * volume);
    for (const auto& [column, point] : forecast.bodies) {
      const Spatial wrench = p_.twists[pool_.movers.of_column[column]] * volume;
      values[point] = wrench.linear;
      values[point + 1] = wrench.angular;
    }
    pool_.soft.forecast->respond(values);
    for (const PointLink& link : p_.point_links)
      out[link.unknown] += dot(link.row, values[link.point]);
    for (const auto& [column, point] : forecast.bodies)
      p_.twists[pool_.movers.of_column[column]] = {values[point], values[point + 1]};
    for (std::int32_t i = 0; i < count_of(p_.stand_ins); ++i) out[i] -= p_.stand_ins[i] * x[i];
  }

  void find_changes(int iterations) {
    p_.changes.assign(p_.residuals.size(), 0);
    p_.solver.solve(
        p_.changes, p_.residuals, iterations, [&](const auto& x, auto& out) { multiply(x, out); },
        [&](const auto& right, auto& out) {
          (p_.is_partial ? p_.partial : p_.whole).apply(right.data(), out.data());
          rows_.precondition(std::span(right).subspan(nodes_), std::span(out).subspan(nodes_),
                             p_.twists);
        },
        [&](const auto& residuals) { return largest(residuals) / tolerance_; });
  }

  void solve(int iterations) {
    find_changes(iterations);
    // Rows that are at odds would ask for huge impulses, which their bounds then cut on one side.
    const double most = 3 * tolerance_ / relative_tolerance;
    const double overshoot = rows_.overshoot(std::span(p_.changes).subspan(nodes_));
    if (overshoot > most) {
      for (double& change : p_.changes) change *= most / overshoot;
    }
    apply_changes();
    rows_.apply(std::span(p_.changes).subspan(nodes_));
    if (overshoot > most) find_residuals();
  }

  void apply_changes() {
    Grid& grid = pool_.grid;
    const auto change = [&](std::int32_t node) {
      return unknown_at(grid, node) < 0 ? 0 : p_.changes[unknown_at(grid, node)];
    };
    pool_.crew.each(count_of(grid.faces), Cost::tiny, [&](std::int32_t i) {
      Flow& flow = grid.flows[i];
      if (flow.mobility > 0)
        flow.velocity -=
            flow.mobility * (change(grid.faces[i].nodes[1]) - change(grid.faces[i].nodes[0]));
    });
    for (std::int32_t i = 0; i < nodes_; ++i) p_.values[i] += p_.changes[i];
    p_.twists.assign(movers_.size(), {});
    for (const Link& link : p_.links) p_.twists[link.mover] += link.row * p_.changes[link.unknown];
    for (std::size_t k = 0; k < movers_.size(); ++k) {
      if (dot(p_.twists[k], p_.twists[k]) > 0) movers_[k].push(p_.twists[k] * pool_.cell_volume());
    }
    for (const PointLink& link : p_.point_links)
      pool_.soft.pending[link.point] += link.row * (p_.changes[link.unknown] * pool_.cell_volume());
    update_soft_walls(pool_);
  }

  /// Parts the liquid where it pulls too hard, and joins it where it closes. Returns whether it
  /// did.
  bool update_bounds() {
    const double slack = 10 * tolerance_;
    bool has_changed = false;
    for (std::int32_t i = 0; i < nodes_; ++i) {
      const double lack = p_.lows[i] - p_.values[i];
      const bool flips =
          p_.bounds[i] == 0 ? lack * p_.matrix.diagonal[i] > slack : p_.residuals[i] > slack;
      p_.changes[i] = flips && p_.bounds[i] == 0 ? lack : 0;
      if (flips) p_.bounds[i] ^= 1;
      has_changed = has_changed || flips;
    }
    if (!has_changed) return false;
    apply_changes();
    p_.partial.build(p_.matrix, p_.bounds);
    p_.is_partial = true;
    return true;
  }

  /// Whether several cells have lost a tenth of their volume, under a pressure that no flow makes.
  bool is_crushed() const {
    constexpr double speed_of_sound = 1500;  // m/s
    double volume = 0;
    for (std::int32_t i = 0; i < nodes_; ++i) {
      const Content& content = pool_.grid.contents[p_.nodes[i]];
      if (content.fill > 1.1 && p_.values[i] > speed_of_sound * content.density)
        volume += pool_.grid.nodes[p_.nodes[i]].volume;
    }
    return volume > 4;
  }

  Pool& pool_;
  Projection& p_;
  std::vector<Mover>& movers_;
  RowSolver rows_;
  std::int32_t nodes_;
  double tolerance_ = 0;  ///< [m/s]
};

}  // namespace

void begin_projection(Pool& pool) {
  Grid& grid = pool.grid;
  Projection& p = pool.projection;
  const std::int32_t nodes = count_of(p.nodes);
  for (auto* values : {&p.values, &p.lows, &p.compliances}) values->assign(nodes, 0);
  p.bounds.assign(nodes, 0);
  for (std::int32_t i = 0; i < nodes; ++i) {
    const Content& content = grid.contents[p.nodes[i]];
    // The bound holds at the centroid, and a hollow surface with tension sucks.
    const double head = content.density * max(dot(pool.gravity, to_double(content.centroid)), 0.0);
    p.lows[i] =
        -(content.cohesion / pool.cell + head + 4 * pool.tension / (pool.cell * pool.cell)) *
        pool.h;
    p.compliances[i] = compressibility / content.density;
  }
  // A pocket that bodies shut in has no faces, and would leave the multigrid nothing to go by.
  for (const Link& link : std::span(p.links).first(p.dynamic_links)) {
    const Spatial response = pool.movers.all[link.mover].inverse * link.row;
    p.compliances[link.unknown] += 1e-4 * dot(link.row, response) * pool.cell_volume();
  }
  assemble_matrix(pool);
  find_mean_excesses(pool);
  p.whole.build(p.matrix, {});
  p.is_partial = false;
  begin_rows(pool);
  for (Flow& flow : grid.flows) flow.velocity += flow.mobility * flow.jump * (pool.h / pool.cell);
}

bool project(Pool& pool) { return Projector(pool).run(); }

}  // namespace kiln::liquid
