#include "simulate/systems/elastic/algebra/cholesky.h"

#include <gtest/gtest.h>

#include <random>

namespace kiln::elastic {
namespace {

/// Springs of random stiffness on a square of nodes, and a few between any two.
class SpringNet : public testing::TestWithParam<std::int32_t> {
 protected:
  SpringNet() {
    const std::int32_t side = GetParam();
    const std::int32_t count = side * side;
    matrix.reset(count);
    for (std::int32_t i = 0; i < count; ++i) {
      const std::int32_t row = i / side;
      places.push_back({static_cast<double>(i % side), static_cast<double>(row), 0});
      solution.push_back(draw());
      matrix.add(i, i, Mat3d::identity());
      if (i % side > 0) add_spring(i, i - 1);
      if (i >= side) add_spring(i, i - side);
      if (i % 17 == 16) add_spring(i, static_cast<std::int32_t>(random_() % i));
    }
    const Range all{0, count};
    const std::span<const Vec3d> layout = places;
    Ordering ordering;
    dissect(matrix, {&all, 1}, {&layout, 1}, ordering);
    cholesky.analyse(matrix, ordering);
  }

  std::vector<Vec3d> solve(const FrontKernels& kernels) {
    std::vector<Vec3d> values;
    values.reserve(solution.size());
    for (std::int32_t i = 0; i < matrix.size(); ++i)
      values.push_back(matrix.diagonal[i] * solution[i]);
    for (std::size_t i = 0; i < matrix.entries.size(); ++i) {
      const BlockMatrix::Entry& at = matrix.entries[i];
      values[at.row] += matrix.values[i] * solution[at.column];
      values[at.column] += transposed_times(matrix.values[i], solution[at.row]);
    }
    EXPECT_TRUE(cholesky.factor(matrix, kernels, Crew()));
    cholesky.solve(values, kernels);
    return values;
  }

  BlockMatrix matrix;
  std::vector<Vec3d> places, solution;
  Cholesky cholesky;

 private:
  Vec3d draw() { return {uniform_(random_), uniform_(random_), uniform_(random_)}; }

  void add_spring(std::int32_t a, std::int32_t b) {
    const Vec3d at_a = draw() * 100;
    const Vec3d at_b = draw() * 100;
    matrix.add(a, a, outer(at_a, at_a));
    matrix.add(b, b, outer(at_b, at_b));
    matrix.add(a, b, outer(at_a, at_b));
  }

  std::mt19937 random_{static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed())};
  std::uniform_real_distribution<double> uniform_{-1, 1};
};

TEST_P(SpringNet, IsSolvedWithTheSameBitsAtEachWidth) {
  const std::vector<Vec3d> found = solve(front_kernels<1>());
  for (std::size_t i = 0; i < found.size(); ++i) ASSERT_LT(length(found[i] - solution[i]), 1e-8);
  EXPECT_TRUE(solve(front_kernels<4>()) == found);
}

TEST_P(SpringNet, IsRefusedIfItIsIndefinite) {
  matrix.diagonal[matrix.size() / 2].y.y = -1;
  EXPECT_FALSE(cholesky.factor(matrix, front_kernels<4>(), Crew()));
}

INSTANTIATE_TEST_SUITE_P(, SpringNet, testing::Values(1, 2, 7, 30));

}  // namespace
}  // namespace kiln::elastic
