#pragma once

#include "core/vector.h"

namespace kiln {

/// A 3x3 matrix, stored as its rows.
template <class T>
struct Mat3 {
  Vec3<T> x, y, z;

  KILN_INLINE Vec3<T>& operator[](int row) { return row == 0 ? x : (row == 1 ? y : z); }
  KILN_INLINE const Vec3<T>& operator[](int row) const { return row == 0 ? x : (row == 1 ? y : z); }

  KILN_INLINE static Mat3 diagonal(const Vec3<T>& d) {
    return {{d.x, T(0), T(0)}, {T(0), d.y, T(0)}, {T(0), T(0), d.z}};
  }
  KILN_INLINE static Mat3 identity() { return diagonal({T(1), T(1), T(1)}); }
};

using Mat3f = Mat3<float>;
using Mat3d = Mat3<double>;

template <class T>
KILN_INLINE Mat3<T> operator+(const Mat3<T>& a, const Mat3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class T>
KILN_INLINE Mat3<T> operator-(const Mat3<T>& a, const Mat3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class T>
KILN_INLINE Mat3<T> operator*(const Mat3<T>& a, std::type_identity_t<T> s) {
  return {a.x * s, a.y * s, a.z * s};
}
template <class T>
KILN_INLINE Vec3<T> operator*(const Mat3<T>& a, const Vec3<T>& v) {
  return {dot(a.x, v), dot(a.y, v), dot(a.z, v)};
}

/// transposed(a) * v.
template <class T>
KILN_INLINE Vec3<T> transposed_times(const Mat3<T>& a, const Vec3<T>& v) {
  return a.x * v.x + a.y * v.y + a.z * v.z;
}
template <class T>
KILN_INLINE Mat3<T> operator*(const Mat3<T>& a, const Mat3<T>& b) {
  return {transposed_times(b, a.x), transposed_times(b, a.y), transposed_times(b, a.z)};
}
template <class T>
KILN_INLINE Mat3<T> transposed(const Mat3<T>& a) {
  return {{a.x.x, a.y.x, a.z.x}, {a.x.y, a.y.y, a.z.y}, {a.x.z, a.y.z, a.z.z}};
}
template <class T>
KILN_INLINE Mat3<T> outer(const Vec3<T>& a, const Vec3<T>& b) {
  return {b * a.x, b * a.y, b * a.z};
}

/// The matrix for which skew(a) * v = cross(a, v).
template <class T>
KILN_INLINE Mat3<T> skew(const Vec3<T>& a) {
  return {{T(0), -a.z, a.y}, {a.z, T(0), -a.x}, {-a.y, a.x, T(0)}};
}
template <class T>
KILN_INLINE T trace(const Mat3<T>& a) {
  return a.x.x + a.y.y + a.z.z;
}
template <class T>
KILN_INLINE T determinant(const Mat3<T>& a) {
  return dot(a.x, cross(a.y, a.z));
}

/// `a` must not be singular.
template <class T>
KILN_INLINE Mat3<T> inverse(const Mat3<T>& a) {
  const Mat3<T> cofactors{cross(a.y, a.z), cross(a.z, a.x), cross(a.x, a.y)};
  return transposed(cofactors) * (T(1) / dot(a.x, cofactors.x));
}

/// The inertia of a unit mass at `offset`, which the parallel-axis theorem adds.
template <class T>
KILN_INLINE Mat3<T> point_inertia(const Vec3<T>& offset) {
  return Mat3<T>::identity() * dot(offset, offset) - outer(offset, offset);
}

template <class T>
KILN_INLINE Mat3f to_float(const Mat3<T>& a) {
  return {to_float(a.x), to_float(a.y), to_float(a.z)};
}
template <class T>
KILN_INLINE Mat3d to_double(const Mat3<T>& a) {
  return {to_double(a.x), to_double(a.y), to_double(a.z)};
}

}  // namespace kiln
