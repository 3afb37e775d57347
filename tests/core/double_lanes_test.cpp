#include <gtest/gtest.h>
#include <bit>
#include <random>

#include "core/double_lanes.h"

namespace kiln {

namespace {

/// Uses every operation, in a way that needs more digits than a float has.
template <class F>
F through_doubles(F x, F y) {
  using D = DoublesFor<F>;
  const D a = widened(x);
  const D b = widened(y);
  D sum = (a + 1e9) - 1e9;
  sum += sqrt(abs(a * b)) / max(abs(b), D(0.5));
  sum -= select(a < b || a == D(0.0), -min(a, b), select(x > 0.0F && b <= a, b, D(-0.0)));
  return rounded_to_float(select(sum > D(100.0), a, sum));
}

TEST(DoubleLanes, EachGivesTheBitsOfAPlainDouble) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> any_of(-80, 80);
  for (int trial = 0; trial < 1000; ++trial) {
    Floats<4> x = 0.0F;
    Floats<4> y = -0.0F;
    for (int lane = trial % 2; lane < 4; ++lane) {
      x.lanes[lane] = any_of(random);
      y.lanes[lane] = any_of(random);
    }
    const Floats<4> wide = through_doubles(x, y);
    for (int lane = 0; lane < 4; ++lane) {
      const float plain = through_doubles<float>(x.lanes[lane], y.lanes[lane]);
      ASSERT_EQ(std::bit_cast<std::uint32_t>(float{wide.lanes[lane]}),
                std::bit_cast<std::uint32_t>(plain));
    }
  }
}

}  // namespace

}  // namespace kiln
