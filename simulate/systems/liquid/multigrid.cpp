// Unsmoothed aggregation: the connected vertices of each 2 x 2 x 2 cube become one, and the coarse
// matrix is P^T A P. So no level joins what a wall keeps apart. Gauss-Seidel sweeps forwards on the
// way down and backwards on the way up. The correction is scaled up, since constant interpolation
// makes the coarse matrix twice too stiff: Braess 1995, "Towards Algebraic Multigrid for Elliptic
// Problems of Second Order".
#include "simulate/systems/liquid/multigrid.h"

#include <algorithm>
#include <utility>

#include "core/union_find.h"

namespace kiln::liquid {
namespace {

constexpr float over_correction = 1.7F;

Index3 halved(const Index3& at) { return {at.x >> 1, at.y >> 1, at.z >> 1}; }

void clear_matrix(Laplacian& matrix) {
  matrix.first.assign(1, 0);
  matrix.edges.clear();
  matrix.diagonal.clear();
  matrix.places.clear();
}

}  // namespace

void Multigrid::prepare(Level& level) {
  Laplacian& matrix = level.matrix;
  const std::int32_t size = matrix.size();
  level.middle.resize(size);
  for (auto* values : {&level.inverse, &level.right, &level.solution}) values->resize(size);
  for (std::int32_t i = 0; i < size; ++i) {
    std::int32_t middle = matrix.first[i];
    for (std::int32_t k = middle; k < matrix.first[i + 1]; ++k) {
      if (matrix.edges[k].to < i) std::swap(matrix.edges[k], matrix.edges[middle++]);
    }
    level.middle[i] = middle;
    level.inverse[i] = matrix.diagonal[i] > 0 ? static_cast<float>(1 / matrix.diagonal[i]) : 0;
  }
}

void Multigrid::coarsen(Level& fine, Level& coarse) {
  const Laplacian& matrix = fine.matrix;
  DisjointSets sets(matrix.size());
  for (std::int32_t i = 0; i < matrix.size(); ++i) {
    for (std::int32_t k = matrix.first[i]; k < fine.middle[i]; ++k) {
      const std::int32_t other = matrix.edges[k].to;
      if (halved(matrix.places[i]) == halved(matrix.places[other])) sets.join(i, other);
    }
  }
  Laplacian& out = coarse.matrix;
  clear_matrix(out);
  fine.parents = std::move(sets).roots();
  first_child_.clear();
  children_.resize(matrix.size());
  for (std::int32_t i = 0; i < matrix.size(); ++i) {
    std::int32_t& parent = fine.parents[i];
    if (matrix.edges_of(i).empty()) {
      parent = -1;  // A sweep solves it.
      continue;
    }
    if (parent == i) {
      parent = count_of(first_child_);
      first_child_.push_back(-1);
      out.places.push_back(halved(matrix.places[i]));
    } else {
      parent = fine.parents[parent];
    }
    children_[i] = std::exchange(first_child_[parent], i);
  }
  slots_.assign(first_child_.size(), -1);
  for (std::int32_t parent = 0; parent < count_of(first_child_); ++parent) {
    double diagonal = 0;
    for (std::int32_t i = first_child_[parent]; i >= 0; i = children_[i]) {
      diagonal += matrix.diagonal[i];
      for (const Laplacian::Edge& edge : matrix.edges_of(i)) {
        const std::int32_t other = fine.parents[edge.to];
        if (other == parent) {
          diagonal -= edge.weight;
        } else if (slots_[other] >= out.first.back()) {
          out.edges[slots_[other]].weight += edge.weight;
        } else {
          slots_[other] = count_of(out.edges);
          out.edges.push_back({other, edge.weight});
        }
      }
    }
    out.diagonal.push_back(diagonal);
    out.first.push_back(count_of(out.edges));
  }
}

void Multigrid::build(const Laplacian& matrix, std::span<const std::int8_t> is_held) {
  constexpr std::size_t most_levels = 32;
  levels_.resize(most_levels);
  Laplacian& top = levels_[0].matrix;
  if (is_held.empty()) {
    top = matrix;
  } else {
    clear_matrix(top);
    top.places = matrix.places;
    for (std::int32_t i = 0; i < matrix.size(); ++i) {
      for (const Laplacian::Edge& edge : matrix.edges_of(i)) {
        if (is_held[i] == 0 && is_held[edge.to] == 0) top.edges.push_back(edge);
      }
      top.first.push_back(count_of(top.edges));
      top.diagonal.push_back(is_held[i] == 0 ? matrix.diagonal[i] : 0);
    }
  }
  // Halving never brings places of two signs together.
  Index3 lowest{INT32_MAX, INT32_MAX, INT32_MAX};
  for (const Index3& at : top.places) lowest = min(lowest, at);
  for (Index3& at : top.places) at -= lowest;
  for (depth_ = 1;; ++depth_) {
    prepare(levels_[depth_ - 1]);
    if (levels_[depth_ - 1].matrix.edges.empty() || depth_ == most_levels) return;
    coarsen(levels_[depth_ - 1], levels_[depth_]);
  }
}

void Multigrid::cycle(std::size_t depth) {
  Level& level = levels_[depth];
  const std::int32_t size = level.matrix.size();
  const std::int32_t* first = level.matrix.first.data();
  const std::int32_t* middle = level.middle.data();
  const Laplacian::Edge* edges = level.matrix.edges.data();
  float* x = level.solution.data();
  const auto gather = [&](std::int32_t begin, std::int32_t end, float sum) {
    for (std::int32_t k = begin; k < end; ++k) sum += edges[k].weight * x[edges[k].to];
    return sum;
  };
  for (std::int32_t i = 0; i < size; ++i)
    x[i] = gather(first[i], middle[i], level.right[i]) * level.inverse[i];
  if (depth + 1 == depth_) return;

  // After that sweep, the residual is what the later neighbours have added.
  Level& coarse = levels_[depth + 1];
  std::ranges::fill(coarse.right, 0.0F);
  for (std::int32_t i = 0; i < size; ++i) {
    if (level.parents[i] >= 0) coarse.right[level.parents[i]] += gather(middle[i], first[i + 1], 0);
  }
  cycle(depth + 1);
  for (std::int32_t i = 0; i < size; ++i) {
    if (level.parents[i] >= 0) x[i] += over_correction * coarse.solution[level.parents[i]];
  }
  for (std::int32_t i = size - 1; i >= 0; --i)
    x[i] = gather(first[i], first[i + 1], level.right[i]) * level.inverse[i];
}

void Multigrid::apply(const double* right, double* solution) {
  Level& top = levels_[0];
  for (std::int32_t i = 0; i < top.matrix.size(); ++i) top.right[i] = static_cast<float>(right[i]);
  cycle(0);
  std::ranges::copy(top.solution, solution);
}

}  // namespace kiln::liquid
