// SIMD lanes of doubles, for the direct solves of a kernel whose lanes are floats. They are as many
// as its floats and share their masks, and each lane gets the bits that a plain double would.
#pragma once

#include <utility>

#include "core/lanes.h"

namespace kiln {

KILN_INLINE double widened(float x) { return x; }
KILN_INLINE float rounded_to_float(double x) { return static_cast<float>(x); }

#ifndef __CUDACC__

/// Half as many doubles as there are floats in the same register.
template <int Width>
struct NativeDoubles;

template <>
struct NativeDoubles<4> {
  using Half = double __attribute__((vector_size(16)));
  using Bits = std::int64_t __attribute__((vector_size(16)));

  KILN_INLINE static Half sqrt(Half x) { return Half{::sqrt(x[0]), ::sqrt(x[1])}; }
};

#ifdef __AVX2__
template <>
struct NativeDoubles<8> {
  using Half = double __attribute__((vector_size(32)));
  using Bits = std::int64_t __attribute__((vector_size(32)));

  KILN_INLINE static Half sqrt(Half x) { return _mm256_sqrt_pd(x); }
};
#endif

template <int Width>
struct Doubles {
  using Half = typename NativeDoubles<Width>::Half;
  using Bits = typename NativeDoubles<Width>::Bits;
  static constexpr int half = Width / 2;

  Half low, high;

  Doubles() = default;
  /// Subtracting zero fills the lanes, and keeps the sign of a zero.
  KILN_INLINE Doubles(double value) : low(value - Half{}), high(low) {}
  KILN_INLINE Doubles(Half first, Half second) : low(first), high(second) {}

  KILN_INLINE double operator[](int lane) const {
    return lane < half ? low[lane] : high[lane - half];
  }

  friend KILN_INLINE Doubles operator+(Doubles a, Doubles b) {
    return {a.low + b.low, a.high + b.high};
  }
  friend KILN_INLINE Doubles operator-(Doubles a, Doubles b) {
    return {a.low - b.low, a.high - b.high};
  }
  friend KILN_INLINE Doubles operator*(Doubles a, Doubles b) {
    return {a.low * b.low, a.high * b.high};
  }
  friend KILN_INLINE Doubles operator/(Doubles a, Doubles b) {
    return {a.low / b.low, a.high / b.high};
  }
  friend KILN_INLINE Doubles operator-(Doubles a) { return {-a.low, -a.high}; }
  friend KILN_INLINE Doubles& operator+=(Doubles& a, Doubles b) { return a = a + b; }
  friend KILN_INLINE Doubles& operator-=(Doubles& a, Doubles b) { return a = a - b; }

  friend KILN_INLINE Mask<Width> operator<(Doubles a, Doubles b) {
    return mask(a.low < b.low, a.high < b.high);
  }
  friend KILN_INLINE Mask<Width> operator>(Doubles a, Doubles b) {
    return mask(a.low > b.low, a.high > b.high);
  }
  friend KILN_INLINE Mask<Width> operator<=(Doubles a, Doubles b) {
    return mask(a.low <= b.low, a.high <= b.high);
  }
  friend KILN_INLINE Mask<Width> operator==(Doubles a, Doubles b) {
    return mask(a.low == b.low, a.high == b.high);
  }

  friend KILN_INLINE Doubles select(Mask<Width> condition, Doubles if_true, Doubles if_false) {
    Bits first{};
    Bits second{};
    KILN_UNROLL
    for (int lane = 0; lane < half; ++lane) {
      first[lane] = condition.lanes[lane];
      second[lane] = condition.lanes[half + lane];
    }
    return {first < 0 ? if_true.low : if_false.low, second < 0 ? if_true.high : if_false.high};
  }
  friend KILN_INLINE Doubles min(Doubles a, Doubles b) {
    return {a.low < b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
  }
  friend KILN_INLINE Doubles max(Doubles a, Doubles b) {
    return {b.low < a.low ? a.low : b.low, b.high < a.high ? a.high : b.high};
  }
  friend KILN_INLINE Doubles abs(Doubles a) {
    return {(Half)((Bits)a.low & INT64_MAX), (Half)((Bits)a.high & INT64_MAX)};
  }
  friend KILN_INLINE Doubles sqrt(Doubles a) {
    return {NativeDoubles<Width>::sqrt(a.low), NativeDoubles<Width>::sqrt(a.high)};
  }

 private:
  template <class Signs>
  KILN_INLINE static Mask<Width> mask(Signs first, Signs second) {
    Mask<Width> both{};
    KILN_UNROLL
    for (int lane = 0; lane < half; ++lane) {
      both.lanes[lane] = static_cast<std::int32_t>(first[lane]);
      both.lanes[half + lane] = static_cast<std::int32_t>(second[lane]);
    }
    return both;
  }
};

template <int Width>
KILN_INLINE Doubles<Width> widened(Floats<Width> x) {
  Doubles<Width> wide = 0.0;
  KILN_UNROLL
  for (int lane = 0; lane < Width / 2; ++lane) {
    wide.low[lane] = x.lanes[lane];
    wide.high[lane] = x.lanes[Width / 2 + lane];
  }
  return wide;
}

template <int Width>
KILN_INLINE Floats<Width> rounded_to_float(Doubles<Width> x) {
  Floats<Width> narrow = 0.0F;
  KILN_UNROLL
  for (int lane = 0; lane < Width; ++lane) narrow.lanes[lane] = static_cast<float>(x[lane]);
  return narrow;
}

#endif

/// `double` for `float`, and Doubles for Floats.
template <class F>
using DoublesFor = decltype(widened(std::declval<F>()));

}  // namespace kiln
