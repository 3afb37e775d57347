// A flow without divergence on the grid still lets particles crowd and thin out. A second Poisson
// solve moves them, without changing their velocities, so that
//
//   div shift = rate (fill - 1)
//
// Kugelstadt et al. 2019, "Implicit Density Projection for Volume Conserving Liquids". That cannot
// make room in a bag, so liquid that deformables bound takes its mean excess as a slow expansion
// after the pressure solve.
#include <algorithm>

#include "core/union_find.h"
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

void find_mean_excesses(Pool& pool) {
  struct Sums {
    double excess = 0, volume = 0;
    bool meets_deformable = false;
  };
  Projection& p = pool.projection;
  p.mean_excesses.clear();
  if (p.point_links.empty()) return;
  const std::int32_t size = count_of(p.nodes);
  DisjointSets bodies(p.nodes.size());
  for (std::int32_t i = 0; i < size; ++i) {
    for (const Laplacian::Edge& edge : p.matrix.edges_of(i)) bodies.join(i, edge.to);
  }
  std::vector<Sums> sums(p.nodes.size());
  for (const PointLink& link : p.point_links)
    sums[bodies.find(link.unknown)].meets_deformable = true;
  for (std::int32_t i = 0; i < size; ++i) {
    const double volume = pool.grid.nodes[p.nodes[i]].volume;
    sums[bodies.find(i)].excess += volume * (pool.grid.contents[p.nodes[i]].fill - 1);
    sums[bodies.find(i)].volume += volume;
  }
  for (std::int32_t i = 0; i < size; ++i) {
    const Sums& own = sums[bodies.find(i)];
    const double excess =
        own.meets_deformable ? clamp(own.excess / own.volume - 0.1 * small_error, 0.0, 0.5) : 0;
    p.mean_excesses.push_back(excess * pool.grid.nodes[p.nodes[i]].volume);
  }
}

void keep_volume(Pool& pool) {
  constexpr int most_iterations = 10;
  constexpr double longest_shift = 0.5;
  Grid& grid = pool.grid;
  Projection& p = pool.projection;
  const std::int32_t size = count_of(p.nodes);
  std::vector<double> residuals(size);
  for (std::int32_t i = 0; i < size; ++i)
    residuals[i] = restoring_rate * grid.nodes[p.nodes[i]].volume * excess_of(pool, i);
  for (std::int32_t i = 0; i < count_of(p.mean_excesses); ++i)
    residuals[i] -= restoring_rate * p.mean_excesses[i];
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
        // What is left of the stand-ins keeps the matrix of a closed bag definite.
        for (std::int32_t i = 0; i < count_of(p.stand_ins); ++i)
          out[i] -= 0.99 * p.stand_ins[i] * x[i];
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
