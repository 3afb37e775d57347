// Elementary functions built from exactly rounded operations, so that they give the same bits on
// every compiler, C library and device. Each reduces its argument and sums a Taylor series.
// They are within a few units in the last place.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/scalar.h"

namespace kiln {
namespace elementary {

/// first + x (second + x (third + ...)).
template <class... Rest>
KILN_INLINE double polynomial([[maybe_unused]] double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

/// 1/n + x/(n + 2) + x^2/(n + 4) + ... up to the denominator `last`.
template <int n, int last>
KILN_INLINE double odd_reciprocal_series([[maybe_unused]] double x) {
  if constexpr (n == last) {
    return 1.0 / n;
  } else {
    return 1.0 / n + x * odd_reciprocal_series<n + 2, last>(x);
  }
}

/// For |x| below 2^51.
KILN_INLINE double nearest_integer(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

KILN_INLINE double from_bits(std::uint64_t bits) {
  double x = 0;
  memcpy(&x, &bits, sizeof x);
  return x;
}
KILN_INLINE std::uint64_t to_bits(double x) {
  std::uint64_t bits = 0;
  memcpy(&bits, &x, sizeof x);
  return bits;
}
KILN_INLINE double infinity() { return from_bits(0x7ffULL << 52); }
KILN_INLINE double not_a_number() { return from_bits(0xfffULL << 51); }
KILN_INLINE double power_of_two(int exponent) {
  return from_bits(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

// The high part has few bits, so that its product with an exponent is exact.
inline constexpr double ln2_high = 0x1.62e42ffp-1;
inline constexpr double ln2_low = -0x1.718432a1b0e26p-35;

/// sin(x + quarter_turns pi / 2).
KILN_INLINE double shifted_sine(double x, int quarter_turns) {
  if (!(abs(x) < 0x1p50)) return not_a_number();
  // Cody and Waite's reduction: pi / 2 in three parts, the first two of 30 bits.
  const double k = nearest_integer(x * (2 / pi));
  const double r = x - k * 0x1.921fb548p+0 + k * 0x1.de973dc8p-31 + k * 0x1.9d9cceba3f91fp-62;
  const double z = r * r;
  const std::int64_t quadrant = static_cast<std::int64_t>(k) + quarter_turns;
  const double value =
      (quadrant & 1) != 0
          ? polynomial(z, 1, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
                       1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000)
          : r + r * z *
                    polynomial(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
                               1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000);
  return (quadrant & 2) != 0 ? -value : value;
}

/// atan(t) for t in [0, 1].
KILN_INLINE double unit_arctangent(double t) {
  const bool folded = t > 0.4142135623730950;  // tan(pi / 8)
  const double u = folded ? (t - 1) / (t + 1) : t;
  const double z = -(u * u);
  const double angle = u + u * z * odd_reciprocal_series<3, 41>(z);
  return folded ? pi / 4 + angle : angle;
}

}  // namespace elementary

/// Accurate for |x| up to 10^7; beyond, the error grows as that of x itself.
KILN_INLINE double sin(double x) { return elementary::shifted_sine(x, 0); }
KILN_INLINE double cos(double x) { return elementary::shifted_sine(x, 1); }

/// In [-pi, pi], for finite arguments. The sign of a zero is ignored, and atan2(0, 0) is 0.
KILN_INLINE double atan2(double y, double x) {
  if (x == 0 && y == 0) return 0;
  const bool steep = abs(y) > abs(x);
  double angle = elementary::unit_arctangent(steep ? abs(x / y) : abs(y / x));
  if (steep) angle = pi / 2 - angle;
  if (x < 0) angle = pi - angle;
  return y < 0 ? -angle : angle;
}

KILN_INLINE double exp(double x) {
  if (x > 710) return elementary::infinity();
  if (!(x > -746)) return x < 0 ? 0 : x;
  const double k = elementary::nearest_integer(x * 1.4426950408889634);
  const double r = x - k * elementary::ln2_high - k * elementary::ln2_low;
  const double value = elementary::polynomial(
      r, 1, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
      1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
  // In two factors, because 2^k alone may overflow or be subnormal.
  const int exponent = static_cast<int>(k);
  return value * elementary::power_of_two(exponent / 2) *
         elementary::power_of_two(exponent - exponent / 2);
}

KILN_INLINE double log(double x) {
  if (x == 0) return -elementary::infinity();
  if (x < 0) return elementary::not_a_number();
  if (!is_finite(x)) return x;
  const bool subnormal = x < 0x1p-1022;
  const std::uint64_t bits = elementary::to_bits(subnormal ? x * 0x1p54 : x);
  int exponent = static_cast<int>(bits >> 52) - (subnormal ? 1023 + 54 : 1023);
  double mantissa = elementary::from_bits((bits & ((1ULL << 52) - 1)) | 1023ULL << 52);
  if (mantissa > 1.4142135623730951) {
    mantissa *= 0.5;
    ++exponent;
  }
  // log m = 2 atanh((m - 1) / (m + 1)).
  const double s = (mantissa - 1) / (mantissa + 1);
  const double z = s * s;
  const double series = 2 * (s + s * z * elementary::odd_reciprocal_series<3, 21>(z));
  return exponent * elementary::ln2_high + (series + exponent * elementary::ln2_low);
}

/// For base >= 0. The error is about |log(result)| units in the last place.
KILN_INLINE double pow(double base, double exponent) {
  return exponent == 0 ? 1 : exp(exponent * log(base));
}

KILN_INLINE double cbrt(double x) {
  if (x == 0 || !is_finite(x)) return x;
  const double guess = exp(log(abs(x)) / 3);
  const double root = guess - (guess - abs(x) / (guess * guess)) / 3;  // One step of Newton's.
  return x < 0 ? -root : root;
}

}  // namespace kiln
