// Six-vectors and 6 x 6 blocks: the linear part, then the angular.
#pragma once

#include "core/symmetric.h"
#include "core/vector.h"

namespace kiln::adaptive {

struct Vec6 {
  double at[6];

  KILN_INLINE Vec3d linear() const { return {at[0], at[1], at[2]}; }
  KILN_INLINE Vec3d angular() const { return {at[3], at[4], at[5]}; }
};

struct Mat6 {
  Vec6 rows[6];
};

KILN_INLINE Vec6 joined(const Vec3d& linear, const Vec3d& angular) {
  return {{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z}};
}

KILN_INLINE double dot(const Vec6& a, const Vec6& b) {
  return (a.at[0] * b.at[0] + a.at[2] * b.at[2] + a.at[4] * b.at[4]) +
         (a.at[1] * b.at[1] + a.at[3] * b.at[3] + a.at[5] * b.at[5]);
}
using kiln::dot;

KILN_INLINE void add_multiple(Vec6& sum, const Vec6& v, double factor) {
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) sum.at[i] += v.at[i] * factor;
}

/// a + factor b
KILN_INLINE Vec6 combined(Vec6 a, const Vec6& b, double factor) {
  add_multiple(a, b, factor);
  return a;
}

/// block += factor a b^T
KILN_INLINE void add_outer(Mat6& block, const Vec6& a, const Vec6& b, double factor) {
  const Vec6 right = b;
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) add_multiple(block.rows[i], right, a.at[i] * factor);
}

/// The lower triangle of block += factor a a^T.
KILN_INLINE void add_square(Mat6& block, const Vec6& a, double factor) {
  const Vec6 v = a;
  KILN_UNROLL
  for (int i = 0; i < 6; ++i) {
    const double scaled = v.at[i] * factor;
    KILN_UNROLL
    for (int j = 0; j <= i; ++j) block.rows[i].at[j] += scaled * v.at[j];
  }
}

/// The mass matrix of a rigid body, or its inverse. World frame.
struct SpatialMass {
  Vec3d linear;
  Symmetric3<double> angular;

  KILN_INLINE Vec6 times(const Vec6& v) const {
    return joined(scaled(linear, v.linear()), angular * v.angular());
  }
};

}  // namespace kiln::adaptive
