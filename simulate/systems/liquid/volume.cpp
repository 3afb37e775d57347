// A flow without divergence on the grid still lets particles crowd and thin out. A second Poisson
// solve moves them, without changing their velocities, so that
//
//   div shift = rate (fill - 1)
//
// Kugelstadt et al. 2019, "Implicit Density Projection for Volume Conserving Liquids".
#include <algorithm>

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

constexpr double restoring_rate = 0.3;  ///< In each sub-step.
constexpr double small_error = 0.1;

/// Near the surface, and where the liquid has parted, a low fill is no error.
double excess_of(const Pool& pool, std::int32_t unknown) {
  const Grid& grid = pool.grid;
  const std::int32_t index = pool.projection.nodes[unknown];
  const Node& node = grid.nodes[index];
  const double error = clamp(grid.contents[index].fill - 1.0, -0.5, 1.0);
  // Only motion makes small errors, and to chase them in still liquid would keep it moving.
  const double excess = error - clamp(error, -small_error, small_error) * pool.calm;
  const auto is_whole = [&](std::int32_t other) {
    const Content& content = grid.contents[other];
    return content.is_wet() && pool.projection.bounds[content.unknown] == 0;
  };
  return excess > 0 || (is_whole(index) && std::ranges::all_of(node.next, is_whole)) ? excess : 0;
}

}  // namespace

void keep_volume(Pool& pool) {
  constexpr int most_iterations = 10;
  constexpr double longest_shift = 0.5;
  Grid& grid = pool.grid;
  Projection& p = pool.projection;
  const std::int32_t size = count_of(p.nodes);
  std::vector<double> residuals(size);
  for (std::int32_t i = 0; i < size; ++i)
    residuals[i] = restoring_rate * grid.nodes[p.nodes[i]].volume * excess_of(pool, i);
  const auto largest = [](const std::vector<double>& values) {
    double most = 0;
    for (const double value : values) most = max(most, abs(value));
    return most;
  };
  const double tolerance = max(0.1 * largest(residuals), 1e-5);
  std::vector<double> potentials(size);
  p.solver.solve(
      potentials, residuals, most_iterations,
      [&](const auto& x, auto& out) {
        pool.crew.each(size, Cost::tiny,
                       [&](std::int32_t i) { out[i] = p.matrix.row_times(i, x.data()); });
      },
      [&](const auto& right, auto& out) { p.whole.apply(right.data(), out.data()); },
      [&](const auto& left) { return largest(left) / tolerance; });
  const auto potential = [&](std::int32_t node) {
    return node >= 0 && grid.contents[node].is_wet() ? potentials[grid.contents[node].unknown] : 0;
  };
  pool.crew.each(count_of(grid.faces), Cost::tiny, [&](std::int32_t i) {
    Flow& flow = grid.flows[i];
    if (flow.mobility == 0) return;
    const double fall = potential(grid.faces[i].nodes[0]) - potential(grid.faces[i].nodes[1]);
    flow.shift = static_cast<float>(clamp(flow.mobility * fall, -longest_shift, longest_shift));
  });
}

}  // namespace kiln::liquid
