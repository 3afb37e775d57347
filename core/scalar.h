// Scalar operations that give the same bits on every compiler and device.
//
// The library's min and max disagree about signed zeros and NaN, so these are compare and select.
// core/lanes.h has the same functions for 4 and 8 lanes.
#pragma once

#include <cmath>
#include <concepts>

#include "core/portable.h"

namespace kiln {

inline constexpr double pi = 3.14159265358979323846;

template <class T>
KILN_INLINE T select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

#ifdef __CUDA_ARCH__
// nvcc would turn a compare and select into min.f32, which orders -0 below +0.
__device__ inline float less_select(float a, float b, float if_less, float otherwise) {
  float result;
  asm("{.reg .pred p; setp.lt.f32 p, %1, %2; selp.f32 %0, %3, %4, p;}"
      : "=f"(result)
      : "f"(a), "f"(b), "f"(if_less), "f"(otherwise));
  return result;
}
__device__ inline double less_select(double a, double b, double if_less, double otherwise) {
  double result;
  asm("{.reg .pred p; setp.lt.f64 p, %1, %2; selp.f64 %0, %3, %4, p;}"
      : "=d"(result)
      : "d"(a), "d"(b), "d"(if_less), "d"(otherwise));
  return result;
}
#endif

template <class T>
KILN_INLINE T less_select(T a, T b, T if_less, T otherwise) {
  return a < b ? if_less : otherwise;
}

/// `b` when the two are equal or unordered.
template <class T>
KILN_INLINE T min(T a, T b) {
  return less_select(a, b, a, b);
}

/// `b` when the two are equal or unordered.
template <class T>
KILN_INLINE T max(T a, T b) {
  return less_select(b, a, a, b);
}

template <class T>
KILN_INLINE T clamp(T value, T low, T high) {
  return min(max(value, low), high);
}

KILN_INLINE float abs(float x) { return __builtin_fabsf(x); }
KILN_INLINE double abs(double x) { return __builtin_fabs(x); }
KILN_INLINE float sqrt(float x) { return ::sqrtf(x); }
KILN_INLINE double sqrt(double x) { return ::sqrt(x); }

template <std::floating_point T>
KILN_INLINE bool is_finite(T x) {
  return x - x == T(0);
}

}  // namespace kiln
