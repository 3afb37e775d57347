#pragma once

#include <vector>

#include "core/scalar.h"

namespace kiln::liquid {

/// Preconditioned conjugate gradients. All sums run in index order.
class ConjugateGradients {
 public:
  /// Adds to `x` until `error(residual)` is at most 1, and returns that error. `residual` follows.
  /// `multiply(v, out)` gives A v. Where `precondition(r, out)` gives 0, `x` stays as it is.
  template <class Multiply, class Precondition, class Error>
  double solve(std::vector<double>& x, std::vector<double>& residual, int most_iterations,
               Multiply multiply, Precondition precondition, Error error) {
    const std::size_t size = x.size();
    direction_.assign(size, 0);
    work_.resize(size);
    double previous = 1;
    for (int iteration = 0;; ++iteration) {
      const double left = error(residual);
      if (!(left > 1) || iteration == most_iterations) return left;
      precondition(residual, work_);
      const double product = inner(residual, work_);
      const double kept = product / previous;
      for (std::size_t i = 0; i < size; ++i) direction_[i] = work_[i] + kept * direction_[i];
      multiply(direction_, work_);
      const double curvature = inner(direction_, work_);
      if (!(product > 0 && curvature > 0)) return left;
      const double step = product / curvature;
      for (std::size_t i = 0; i < size; ++i) {
        x[i] += step * direction_[i];
        residual[i] -= step * work_[i];
      }
      previous = product;
    }
  }

 private:
  static double inner(const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  }

  std::vector<double> direction_, work_;
};

}  // namespace kiln::liquid
