#pragma once

#include "core/matrix.h"

namespace kiln {

/// A symmetric 3x3 matrix, such as an inertia.
template <class T>
struct Symmetric3 {
  T xx, yy, zz, xy, xz, yz;
};

template <class T>
KILN_INLINE Vec3<T> operator*(const Symmetric3<T>& a, const Vec3<T>& v) {
  return {a.xx * v.x + a.xy * v.y + a.xz * v.z, a.xy * v.x + a.yy * v.y + a.yz * v.z,
          a.xz * v.x + a.yz * v.y + a.zz * v.z};
}
template <class T>
KILN_INLINE Symmetric3<T> operator*(const Symmetric3<T>& a, std::type_identity_t<T> s) {
  return {a.xx * s, a.yy * s, a.zz * s, a.xy * s, a.xz * s, a.yz * s};
}
template <class T>
KILN_INLINE Symmetric3<T> operator+(const Symmetric3<T>& a, const Symmetric3<T>& b) {
  return {a.xx + b.xx, a.yy + b.yy, a.zz + b.zz, a.xy + b.xy, a.xz + b.xz, a.yz + b.yz};
}
template <class T>
KILN_INLINE Mat3<T> to_matrix(const Symmetric3<T>& a) {
  return {{a.xx, a.xy, a.xz}, {a.xy, a.yy, a.yz}, {a.xz, a.yz, a.zz}};
}

/// Reads the upper triangle.
template <class T>
KILN_INLINE Symmetric3<T> to_symmetric(const Mat3<T>& a) {
  return {a.x.x, a.y.y, a.z.z, a.x.y, a.x.z, a.y.z};
}

/// rotation * a * transposed(rotation).
template <class T>
KILN_INLINE Symmetric3<T> rotated(const Symmetric3<T>& a, const Mat3<T>& rotation) {
  const Vec3<T> x = a * rotation.x;
  const Vec3<T> y = a * rotation.y;
  return {dot(rotation.x, x), dot(rotation.y, y), dot(rotation.z, a * rotation.z),
          dot(rotation.y, x), dot(rotation.z, x), dot(rotation.z, y)};
}

/// `a` must not be singular.
template <class T>
KILN_INLINE Symmetric3<T> inverse(const Symmetric3<T>& a) {
  const Symmetric3<T> cofactors{a.yy * a.zz - a.yz * a.yz, a.xx * a.zz - a.xz * a.xz,
                                a.xx * a.yy - a.xy * a.xy, a.xz * a.yz - a.xy * a.zz,
                                a.xy * a.yz - a.xz * a.yy, a.xy * a.xz - a.xx * a.yz};
  return cofactors * (T(1) / (a.xx * cofactors.xx + a.xy * cofactors.xy + a.xz * cofactors.xz));
}

}  // namespace kiln
