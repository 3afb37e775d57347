// A multigrid preconditioner for the Laplacian of a graph whose vertices lie on a lattice.
#pragma once

#include <span>
#include <vector>

#include "simulate/systems/liquid/grid.h"

namespace kiln::liquid {

/// (A x)_i = diagonal_i x_i - the sum of weight x_to over the edges of i.
struct Laplacian {
  struct Edge {
    std::int32_t to;
    float weight;
  };

  std::int32_t size() const { return count_of(diagonal); }
  std::span<const Edge> edges_of(std::int32_t i) const {
    return {edges.data() + first[i], edges.data() + first[i + 1]};
  }
  double row_times(std::int32_t i, const double* x) const {
    double sum = diagonal[i] * x[i];
    for (const Edge& edge : edges_of(i)) sum -= edge.weight * x[edge.to];
    return sum;
  }

  std::vector<std::int32_t> first;  ///< [vertices + 1]
  std::vector<Edge> edges;          ///< Each is there from both its ends.
  std::vector<double> diagonal;
  std::vector<Index3> places;
};

class Multigrid {
 public:
  /// A vertex that `is_held` keeps the value 0. The span may be empty, or longer than the matrix.
  void build(const Laplacian& matrix, std::span<const std::int8_t> is_held);
  /// One symmetric cycle from zero, which comes near to A^-1 `right`.
  void apply(const double* right, double* solution);

 private:
  struct Level {
    Laplacian matrix;                   ///< Each row has its edges to earlier vertices first.
    std::vector<std::int32_t> middle;   ///< Where the others begin.
    std::vector<std::int32_t> parents;  ///< In the next level, or -1.
    std::vector<float> inverse, right, solution;
  };

  static void prepare(Level& level);
  void coarsen(Level& fine, Level& coarse);
  void cycle(std::size_t depth);

  std::vector<Level> levels_;
  std::size_t depth_ = 0;
  std::vector<std::int32_t> first_child_, children_, slots_;
};

}  // namespace kiln::liquid
