#include "core/elementary.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "core/random.h"

namespace kiln {
namespace {

/// The largest error over [low, high] in units in the last place, against the C library.
template <class Ours, class Reference>
double worst_ulps(double low, double high, Ours ours, Reference reference) {
  RandomStream random(1, 0, 0);
  double worst = 0;
  for (int i = 0; i < 20000; ++i) {
    const double x = random.uniform(low, high);
    const double exact = reference(x);
    const double ulp = std::nextafter(std::abs(exact), HUGE_VAL) - std::abs(exact);
    const double error = std::abs(ours(x) - exact) / ulp;
    if (!(error <= worst)) worst = error;
  }
  return worst;
}

#define EXPECT_MATCHES_LIBM(name, argument, low, high)                    \
  EXPECT_LE(worst_ulps(                                                   \
                low, high, [](double x) { return kiln::name(argument); }, \
                [](double x) { return std::name(argument); }),            \
            3.0)

TEST(Elementary, MatchesTheCLibrary) {
  for (const double reach : {1e-3, 7.0, 1e7}) {
    EXPECT_MATCHES_LIBM(sin, x, -reach, reach);
    EXPECT_MATCHES_LIBM(cos, x, -reach, reach);
  }
  EXPECT_MATCHES_LIBM(exp, x, -740, 709);
  EXPECT_MATCHES_LIBM(log, x, 0.5, 2);
  EXPECT_MATCHES_LIBM(log, std::exp(x), -740, 709);
  EXPECT_MATCHES_LIBM(cbrt, -std::exp(x), -700, 700);
}

TEST(Elementary, ArctangentCoversAllQuadrants) {
  EXPECT_LE(worst_ulps(
                -pi, pi, [](double a) { return kiln::atan2(std::sin(a), std::cos(a)); },
                [](double a) { return std::atan2(std::sin(a), std::cos(a)); }),
            3.0);
}

TEST(Elementary, PowerLosesOnlyWhatItsLogarithmDoes) {
  EXPECT_LE(worst_ulps(
                0.01, 100, [](double x) { return kiln::pow(x, 1.7); },
                [](double x) { return std::pow(x, 1.7); }),
            20.0);
}

TEST(Elementary, SpecialArguments) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_EQ(kiln::sin(0.0), 0);
  EXPECT_EQ(kiln::cos(0.0), 1);
  EXPECT_EQ(kiln::atan2(0.0, 0.0), 0);
  EXPECT_EQ(kiln::atan2(0.0, -1.0), pi);
  EXPECT_EQ(kiln::exp(0.0), 1);
  EXPECT_EQ(kiln::exp(-infinity), 0);
  EXPECT_EQ(kiln::exp(1000.0), infinity);
  EXPECT_EQ(kiln::log(1.0), 0);
  EXPECT_EQ(kiln::log(0.0), -infinity);
  EXPECT_EQ(kiln::pow(0.0, 2.0), 0);
  EXPECT_EQ(kiln::cbrt(27.0), 3);
  EXPECT_TRUE(std::isnan(kiln::log(-1.0)));
  EXPECT_TRUE(std::isnan(kiln::sin(infinity)));
}

}  // namespace
}  // namespace kiln
