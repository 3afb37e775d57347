// SIMD lanes that behave as so many floats. A kernel written over a type F gives each lane the
// bits that it gives with F = float.
#pragma once

#include <cstdint>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "core/vector.h"

namespace kiln {

/// The widest F. Data laid out for lanes comes in blocks of this many, whatever the width in use.
inline constexpr int block_lanes = 8;

template <class F>
inline constexpr int lane_count = static_cast<int>(sizeof(F)) / 4;

KILN_INLINE bool any(bool condition) { return condition; }
/// Bit i is lane i.
KILN_INLINE std::uint32_t lane_bits(bool condition) { return condition ? 1U : 0U; }

#ifndef __CUDACC__

template <int Width>
struct NativeLanes;

template <>
struct NativeLanes<4> {
  using Floats = float __attribute__((vector_size(16)));
  using Ints = std::int32_t __attribute__((vector_size(16)));

  KILN_INLINE static Floats splat(float x) { return Floats{x, x, x, x}; }
#ifdef __SSE__
  KILN_INLINE static Floats sqrt(Floats x) { return __builtin_ia32_sqrtps(x); }
  KILN_INLINE static int signs(Ints x) { return __builtin_ia32_movmskps((Floats)x); }
#else
  KILN_INLINE static Floats sqrt(Floats x) {
    return Floats{::sqrtf(x[0]), ::sqrtf(x[1]), ::sqrtf(x[2]), ::sqrtf(x[3])};
  }
  KILN_INLINE static int signs(Ints x) { return (x[0] & 1) | (x[1] & 2) | (x[2] & 4) | (x[3] & 8); }
#endif
};

#ifdef __AVX2__
template <>
struct NativeLanes<8> {
  using Floats = float __attribute__((vector_size(32)));
  using Ints = std::int32_t __attribute__((vector_size(32)));

  KILN_INLINE static Floats splat(float x) { return Floats{x, x, x, x, x, x, x, x}; }
  KILN_INLINE static Floats join(NativeLanes<4>::Floats low, NativeLanes<4>::Floats high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1);
  }
  KILN_INLINE static Floats sqrt(Floats x) { return __builtin_ia32_sqrtps256(x); }
  KILN_INLINE static int signs(Ints x) { return __builtin_ia32_movmskps256((Floats)x); }
};
#endif

template <int Width>
struct Mask {
  typename NativeLanes<Width>::Ints lanes;

  friend KILN_INLINE Mask operator&&(Mask a, Mask b) { return {a.lanes & b.lanes}; }
  friend KILN_INLINE Mask operator||(Mask a, Mask b) { return {a.lanes | b.lanes}; }
  friend KILN_INLINE Mask operator!(Mask a) { return {~a.lanes}; }
  friend KILN_INLINE std::uint32_t lane_bits(Mask a) {
    return static_cast<std::uint32_t>(NativeLanes<Width>::signs(a.lanes));
  }
  friend KILN_INLINE bool any(Mask a) { return lane_bits(a) != 0; }
};

template <int Width>
struct Floats {
  using Native = typename NativeLanes<Width>::Floats;
  using Ints = typename NativeLanes<Width>::Ints;

  Native lanes;

  Floats() = default;
  KILN_INLINE Floats(float value) : lanes(NativeLanes<Width>::splat(value)) {}
  KILN_INLINE Floats(Native values) : lanes(values) {}

  friend KILN_INLINE Floats operator+(Floats a, Floats b) { return a.lanes + b.lanes; }
  friend KILN_INLINE Floats operator-(Floats a, Floats b) { return a.lanes - b.lanes; }
  friend KILN_INLINE Floats operator*(Floats a, Floats b) { return a.lanes * b.lanes; }
  friend KILN_INLINE Floats operator/(Floats a, Floats b) { return a.lanes / b.lanes; }
  friend KILN_INLINE Floats operator-(Floats a) { return -a.lanes; }
  friend KILN_INLINE Floats& operator+=(Floats& a, Floats b) { return a = a + b; }
  friend KILN_INLINE Floats& operator-=(Floats& a, Floats b) { return a = a - b; }

  friend KILN_INLINE Mask<Width> operator<(Floats a, Floats b) { return {a.lanes < b.lanes}; }
  friend KILN_INLINE Mask<Width> operator>(Floats a, Floats b) { return {a.lanes > b.lanes}; }
  friend KILN_INLINE Mask<Width> operator<=(Floats a, Floats b) { return {a.lanes <= b.lanes}; }
  friend KILN_INLINE Mask<Width> operator==(Floats a, Floats b) { return {a.lanes == b.lanes}; }

  friend KILN_INLINE Floats select(Mask<Width> condition, Floats if_true, Floats if_false) {
    return condition.lanes < 0 ? if_true.lanes : if_false.lanes;
  }
  friend KILN_INLINE Floats min(Floats a, Floats b) {
    return a.lanes < b.lanes ? a.lanes : b.lanes;
  }
  friend KILN_INLINE Floats max(Floats a, Floats b) {
    return b.lanes < a.lanes ? a.lanes : b.lanes;
  }
  friend KILN_INLINE Floats abs(Floats a) { return (Native)((Ints)a.lanes & 0x7fffffff); }
  friend KILN_INLINE Floats sqrt(Floats a) { return NativeLanes<Width>::sqrt(a.lanes); }
};

template <int Width>
KILN_INLINE Vec3<Floats<Width>> select(Mask<Width> condition, const Vec3<Floats<Width>>& if_true,
                                       const Vec3<Floats<Width>>& if_false) {
  return {select(condition, if_true.x, if_false.x), select(condition, if_true.y, if_false.y),
          select(condition, if_true.z, if_false.z)};
}

#endif

/// 1 / x, or 0 where x is at most `floor`.
template <class F>
KILN_INLINE F reciprocal_above(F x, std::type_identity_t<F> floor) {
  const auto large = x > floor;
  return select(large, F(1) / select(large, x, F(1)), F(0));
}

/// The angle of (x, y) for x >= 0, within 3e-7 rad. The half-angle formula, applied twice, brings
/// the tangent under 0.42, where seven terms of the series are enough.
template <class F>
KILN_INLINE F right_half_angle(F y, F x) {
  const F half = y * reciprocal_above(x + sqrt(x * x + y * y), 1e-30F);
  const F t = half / (1.0F + sqrt(1.0F + half * half));
  const F s = t * t;
  F series = 1.0F / 15;
  for (int odd = 13; odd > 0; odd -= 2) series = 1.0F / static_cast<float>(odd) - s * series;
  return 4.0F * t * series;
}

}  // namespace kiln
