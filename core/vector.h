// Three-vectors over float, double or SIMD lanes. Sums run left to right, which fixes their bits.
#pragma once

#include <type_traits>

#include "core/scalar.h"

namespace kiln {

/// Trivial, so that kernels pay for no initialisation: write `Vec3f v{}` for zero.
template <class T>
struct Vec3 {
  T x, y, z;

  KILN_INLINE T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }
  KILN_INLINE const T& operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }
};

using Vec3f = Vec3<float>;
using Vec3d = Vec3<double>;

template <class T>
KILN_INLINE bool operator==(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}
template <class T>
KILN_INLINE Vec3<T> operator+(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
template <class T>
KILN_INLINE Vec3<T> operator-(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
template <class T>
KILN_INLINE Vec3<T> operator-(const Vec3<T>& a) {
  return {-a.x, -a.y, -a.z};
}
template <class T>
KILN_INLINE Vec3<T> operator*(const Vec3<T>& a, std::type_identity_t<T> s) {
  return {a.x * s, a.y * s, a.z * s};
}
template <class T>
KILN_INLINE Vec3<T> operator*(std::type_identity_t<T> s, const Vec3<T>& a) {
  return a * s;
}
template <class T>
KILN_INLINE Vec3<T> operator/(const Vec3<T>& a, std::type_identity_t<T> s) {
  return {a.x / s, a.y / s, a.z / s};
}
template <class T>
KILN_INLINE Vec3<T>& operator+=(Vec3<T>& a, const Vec3<T>& b) {
  return a = a + b;
}
template <class T>
KILN_INLINE Vec3<T>& operator-=(Vec3<T>& a, const Vec3<T>& b) {
  return a = a - b;
}

/// The product axis by axis.
template <class T>
KILN_INLINE Vec3<T> scaled(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
template <class T>
KILN_INLINE T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class T>
KILN_INLINE Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T>
KILN_INLINE T length_squared(const Vec3<T>& a) {
  return dot(a, a);
}
template <class T>
KILN_INLINE T length(const Vec3<T>& a) {
  return sqrt(dot(a, a));
}

/// `a` must not be zero.
template <class T>
KILN_INLINE Vec3<T> normalized(const Vec3<T>& a) {
  return a * (T(1) / length(a));
}
template <class T>
KILN_INLINE Vec3<T> min(Vec3<T> a, Vec3<T> b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}
template <class T>
KILN_INLINE Vec3<T> max(Vec3<T> a, Vec3<T> b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}
template <class T>
KILN_INLINE Vec3<T> abs(const Vec3<T>& a) {
  return {abs(a.x), abs(a.y), abs(a.z)};
}
template <class T>
KILN_INLINE T min_component(const Vec3<T>& a) {
  return min(min(a.x, a.y), a.z);
}
template <class T>
KILN_INLINE T max_component(const Vec3<T>& a) {
  return max(max(a.x, a.y), a.z);
}
template <class T>
KILN_INLINE bool is_finite(const Vec3<T>& a) {
  return is_finite(a.x) && is_finite(a.y) && is_finite(a.z);
}

/// A unit vector at right angles to the unit vector `n`.
/// Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
template <class T>
KILN_INLINE Vec3<T> perpendicular(const Vec3<T>& n) {
  const T sign = select(n.z < T(0), T(-1), T(1));
  const T a = T(-1) / (sign + n.z);
  return {T(1) + sign * n.x * n.x * a, sign * n.x * n.y * a, -sign * n.x};
}

template <class T>
KILN_INLINE Vec3f to_float(const Vec3<T>& a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
}
template <class T>
KILN_INLINE Vec3d to_double(const Vec3<T>& a) {
  return {static_cast<double>(a.x), static_cast<double>(a.y), static_cast<double>(a.z)};
}

}  // namespace kiln
