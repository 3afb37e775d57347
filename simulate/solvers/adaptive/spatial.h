// Six-vectors and 6 x 6 blocks: the linear part, then the angular.
#pragma once

#include "core/symmetric.h"
#include "core/vector.h"

namespace kiln::adaptive {

// Two doubles in one register, which every 64-bit CPU has. Each gets the bits of a plain double.
#ifdef __CUDACC__
struct alignas(16) TwoDoubles {
  double low, high;

  KILN_INLINE double operator[](int i) const { return i == 0 ? low : high; }
  KILN_INLINE TwoDoubles operator+(TwoDoubles b) const { return {low + b.low, high + b.high}; }
  KILN_INLINE TwoDoubles operator-(TwoDoubles b) const { return {low - b.low, high - b.high}; }
  KILN_INLINE TwoDoubles operator*(TwoDoubles b) const { return {low * b.low, high * b.high}; }
  KILN_INLINE TwoDoubles operator*(double b) const { return {low * b, high * b}; }
};
#else
using TwoDoubles = double __attribute__((vector_size(16)));
#endif

struct Vec6 {
  TwoDoubles pairs[3];

  KILN_INLINE double operator[](int i) const { return pairs[i / 2][i % 2]; }
  KILN_INLINE Vec3d linear() const { return {pairs[0][0], pairs[0][1], pairs[1][0]}; }
  KILN_INLINE Vec3d angular() const { return {pairs[1][1], pairs[2][0], pairs[2][1]}; }

  friend KILN_INLINE Vec6 operator+(const Vec6& a, const Vec6& b) {
    return {{a.pairs[0] + b.pairs[0], a.pairs[1] + b.pairs[1], a.pairs[2] + b.pairs[2]}};
  }
  friend KILN_INLINE Vec6 operator-(const Vec6& a, const Vec6& b) {
    return {{a.pairs[0] - b.pairs[0], a.pairs[1] - b.pairs[1], a.pairs[2] - b.pairs[2]}};
  }
  friend KILN_INLINE Vec6 operator*(const Vec6& a, double b) {
    return {{a.pairs[0] * b, a.pairs[1] * b, a.pairs[2] * b}};
  }
  friend KILN_INLINE Vec6& operator+=(Vec6& a, const Vec6& b) { return a = a + b; }
  friend KILN_INLINE Vec6& operator-=(Vec6& a, const Vec6& b) { return a = a - b; }
};

struct Mat6 {
  Vec6 rows[6];
};

KILN_INLINE Vec6 joined(const Vec3d& linear, const Vec3d& angular) {
  return {{TwoDoubles{linear.x, linear.y}, TwoDoubles{linear.z, angular.x},
           TwoDoubles{angular.y, angular.z}}};
}

KILN_INLINE double dot(const Vec6& a, const Vec6& b) {
  const TwoDoubles sums =
      a.pairs[0] * b.pairs[0] + a.pairs[1] * b.pairs[1] + a.pairs[2] * b.pairs[2];
  return sums[0] + sums[1];
}
using kiln::dot;

/// block^T v
KILN_INLINE Vec6 transposed_times(const Mat6& block, const Vec6& v) {
  const Vec6* rows = block.rows;
  return (rows[0] * v[0] + rows[1] * v[1]) + (rows[2] * v[2] + rows[3] * v[3]) +
         (rows[4] * v[4] + rows[5] * v[5]);
}
using kiln::transposed_times;

/// block += a b^T. The vectors are copies, since they may be rows of the block.
KILN_INLINE void add_outer(Mat6& block, Vec6 a, Vec6 b) {
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) block.rows[i] += b * a[i];
}

/// block += other
KILN_INLINE void add_block(Mat6& block, const Mat6& other) {
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) block.rows[i] += other.rows[i];
}

/// block += other^T
KILN_INLINE void add_transposed(Mat6& block, const Mat6& other) {
  const Vec6* rows = other.rows;
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    block.rows[i] +=
        joined({rows[0][i], rows[1][i], rows[2][i]}, {rows[3][i], rows[4][i], rows[5][i]});
  }
}

/// X v: the same motion, at a point that lies `shift` further on.
KILN_INLINE Vec6 shifted_motion(const Vec6& v, const Vec3d& shift) {
  return joined(v.linear() + cross(v.angular(), shift), v.angular());
}

/// X^T p: the same impulse, about a point that lies `shift` further back.
KILN_INLINE Vec6 shifted_impulse(const Vec6& p, const Vec3d& shift) {
  return joined(p.linear(), p.angular() + cross(shift, p.linear()));
}

/// X^T block
KILN_INLINE Mat6 shifted_impulses(const Mat6& block, const Vec3d& shift) {
  const Vec6* rows = block.rows;
  return {{rows[0], rows[1], rows[2], rows[3] + (rows[2] * shift.y - rows[1] * shift.z),
           rows[4] + (rows[0] * shift.z - rows[2] * shift.x),
           rows[5] + (rows[1] * shift.x - rows[0] * shift.y)}};
}

/// sum += X^T block X, for a symmetric block.
KILN_INLINE void add_shifted(Mat6& sum, const Mat6& block, const Vec3d& shift) {
  const Mat6 half = shifted_impulses(block, shift);
  const Vec6* rows = half.rows;
  KILN_UNROLL
  for (int i = 0; i < 3; ++i) {
    sum.rows[i] += joined(rows[i].linear(), {rows[3][i], rows[4][i], rows[5][i]});
    sum.rows[3 + i] += shifted_impulse(rows[3 + i], shift);
  }
}

/// sum += X^T block X, for a block that has only this symmetric linear part.
KILN_INLINE void add_shifted(Mat6& sum, const Mat3d& linear, const Vec3d& shift) {
  const Mat3d mixed{cross(shift, linear.x), cross(shift, linear.y), cross(shift, linear.z)};
  const Mat3d columns = transposed(mixed);
  KILN_UNROLL
  for (int i = 0; i < 3; ++i) {
    sum.rows[i] += joined(linear[i], mixed[i]);
    sum.rows[3 + i] += joined(columns[i], cross(shift, columns[i]));
  }
}

/// The mass matrix of a rigid body, or its inverse. World frame.
struct SpatialMass {
  Vec3d linear;
  Symmetric3<double> angular;

  KILN_INLINE Vec6 times(const Vec6& v) const {
    return joined(scaled(linear, v.linear()), angular * v.angular());
  }
  KILN_INLINE Mat6 block() const {
    const Symmetric3<double>& j = angular;
    return {{joined({linear.x, 0, 0}, {}), joined({0, linear.y, 0}, {}),
             joined({0, 0, linear.z}, {}), joined({}, {j.xx, j.xy, j.xz}),
             joined({}, {j.xy, j.yy, j.yz}), joined({}, {j.xz, j.yz, j.zz})}};
  }
};

}  // namespace kiln::adaptive
