// Four floats that belong to one item, such as the corners of a face.
//
// Kernels spread items over lanes (core/lanes.h), one to a thread on the GPU. Here the width is
// part of the algorithm: one SIMD register on the CPU and four scalars on the GPU, with the same
// bits.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/vector.h"

namespace kiln::collide {

#ifdef __CUDACC__

struct alignas(16) Quad {
  float lanes[4];

  Quad() = default;
  KILN_INLINE Quad(float a, float b, float c, float d) : lanes{a, b, c, d} {}
  KILN_INLINE Quad(float all) : lanes{all, all, all, all} {}
  KILN_INLINE float operator[](int lane) const { return lanes[lane]; }
};

KILN_INLINE Quad operator+(Quad a, Quad b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}
KILN_INLINE Quad operator-(Quad a, Quad b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}
KILN_INLINE Quad operator*(Quad a, Quad b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
}
KILN_INLINE Quad operator/(Quad a, Quad b) {
  return {a[0] / b[0], a[1] / b[1], a[2] / b[2], a[3] / b[3]};
}
KILN_INLINE Quad abs(Quad a) {
  return {kiln::abs(a[0]), kiln::abs(a[1]), kiln::abs(a[2]), kiln::abs(a[3])};
}
KILN_INLINE Quad sqrt(Quad a) {
  return {kiln::sqrt(a[0]), kiln::sqrt(a[1]), kiln::sqrt(a[2]), kiln::sqrt(a[3])};
}

KILN_INLINE Quad less_select(Quad a, Quad b, Quad if_less, Quad otherwise) {
  Quad result;
  for (int i = 0; i < 4; ++i)
    result.lanes[i] = kiln::less_select(a[i], b[i], if_less[i], otherwise[i]);
  return result;
}

KILN_INLINE int less_bits(Quad a, Quad b) {
  return int{a[0] < b[0]} | int{a[1] < b[1]} << 1 | int{a[2] < b[2]} << 2 | int{a[3] < b[3]} << 3;
}

template <int... lane>
KILN_INLINE Quad shuffled(Quad a, Quad b) {
  return {(lane < 4 ? a : b)[lane % 4]...};
}

#else

struct Quad {
  using Native = float __attribute__((vector_size(16)));
  using Bits = std::int32_t __attribute__((vector_size(16)));
  Native lanes;

  Quad() = default;
  KILN_INLINE Quad(float a, float b, float c, float d) : lanes{a, b, c, d} {}
  KILN_INLINE Quad(float all) : lanes{all, all, all, all} {}
  KILN_INLINE Quad(Native values) : lanes(values) {}
  KILN_INLINE float operator[](int lane) const { return lanes[lane]; }
};

KILN_INLINE Quad operator+(Quad a, Quad b) { return a.lanes + b.lanes; }
KILN_INLINE Quad operator-(Quad a, Quad b) { return a.lanes - b.lanes; }
KILN_INLINE Quad operator*(Quad a, Quad b) { return a.lanes * b.lanes; }
KILN_INLINE Quad operator/(Quad a, Quad b) { return a.lanes / b.lanes; }
KILN_INLINE Quad abs(Quad a) { return (Quad::Native)((Quad::Bits)a.lanes & 0x7fffffff); }

KILN_INLINE Quad sqrt(Quad a) {
#ifdef __SSE__
  return __builtin_ia32_sqrtps(a.lanes);
#else
  return {kiln::sqrt(a[0]), kiln::sqrt(a[1]), kiln::sqrt(a[2]), kiln::sqrt(a[3])};
#endif
}

KILN_INLINE Quad less_select(Quad a, Quad b, Quad if_less, Quad otherwise) {
  return a.lanes < b.lanes ? if_less.lanes : otherwise.lanes;
}

/// Bit i says whether a < b in lane i.
KILN_INLINE int less_bits(Quad a, Quad b) {
  const Quad::Bits less = a.lanes < b.lanes;
#ifdef __SSE__
  return __builtin_ia32_movmskps((Quad::Native)less);
#else
  return (less[0] & 1) | (less[1] & 2) | (less[2] & 4) | (less[3] & 8);
#endif
}

/// Lanes 0 to 3 are those of `a`, and 4 to 7 those of `b`.
template <int... lane>
KILN_INLINE Quad shuffled(Quad a, Quad b) {
  return __builtin_shufflevector(a.lanes, b.lanes, lane...);
}

#endif

#if defined(__SSE__) && !defined(__CUDACC__)
// g++ 12 does not see these in a compare and select of vectors.
KILN_INLINE Quad min(Quad a, Quad b) { return __builtin_ia32_minps(a.lanes, b.lanes); }
KILN_INLINE Quad max(Quad a, Quad b) { return __builtin_ia32_maxps(a.lanes, b.lanes); }
#else
KILN_INLINE Quad min(Quad a, Quad b) { return less_select(a, b, a, b); }
KILN_INLINE Quad max(Quad a, Quad b) { return less_select(b, a, a, b); }
#endif

using kiln::abs;
using kiln::less_select;
using kiln::max;
using kiln::min;
using kiln::sqrt;
using kiln::operator+;
using kiln::operator-;
using kiln::operator*;
using kiln::operator/;

using QuadPoints = Vec3<Quad>;

/// From four floats in a row.
KILN_INLINE Quad load_quad(const void* floats) {
  Quad quad;
  memcpy(&quad.lanes, floats, sizeof quad);
  return quad;
}
KILN_INLINE void store_quad(void* floats, Quad quad) { memcpy(floats, &quad.lanes, sizeof quad); }

/// The last lane is zero.
KILN_INLINE Quad to_quad(const Vec3f& v) { return {v.x, v.y, v.z, 0}; }
KILN_INLINE Vec3f first_three(Quad q) { return {q[0], q[1], q[2]}; }
KILN_INLINE QuadPoints spread(const Vec3f& v) { return {v.x, v.y, v.z}; }

template <int... lane>
KILN_INLINE Quad shuffled(Quad a) {
  return shuffled<lane...>(a, a);
}

/// The largest lane, in every lane.
KILN_INLINE Quad max_lane(Quad a) {
  a = max(a, shuffled<2, 3, 0, 1>(a));
  return max(a, shuffled<1, 0, 3, 2>(a));
}
KILN_INLINE Quad min_lane(Quad a) {
  a = min(a, shuffled<2, 3, 0, 1>(a));
  return min(a, shuffled<1, 0, 3, 2>(a));
}

KILN_INLINE void transpose(Quad (&rows)[4]) {
  const Quad a = shuffled<0, 4, 1, 5>(rows[0], rows[1]);
  const Quad b = shuffled<0, 4, 1, 5>(rows[2], rows[3]);
  const Quad c = shuffled<2, 6, 3, 7>(rows[0], rows[1]);
  const Quad d = shuffled<2, 6, 3, 7>(rows[2], rows[3]);
  rows[0] = shuffled<0, 1, 4, 5>(a, b);
  rows[1] = shuffled<2, 3, 6, 7>(a, b);
  rows[2] = shuffled<0, 1, 4, 5>(c, d);
  rows[3] = shuffled<2, 3, 6, 7>(c, d);
}

/// The first of the highest scores, which come four at a time.
class HighestScore {
 public:
  KILN_INLINE explicit HighestScore(Quad scores) : best_(scores) {}

  KILN_INLINE void add(Quad scores) {
    next_ = next_ + 4.0F;
    index_ = less_select(best_, scores, next_, index_);
    best_ = max(scores, best_);
  }

  KILN_INLINE float score() const { return max_lane(best_)[0]; }
  KILN_INLINE int index() const {
    return static_cast<int>(min_lane(less_select(best_, max_lane(best_), next_[3], index_))[0]);
  }

 private:
  Quad best_;
  Quad index_{0, 1, 2, 3};
  Quad next_{0, 1, 2, 3};
};

}  // namespace kiln::collide
