// Rotations as unit quaternions, and rigid transforms.
#pragma once

#include "core/matrix.h"

namespace kiln {

template <class T>
struct Quat {
  T x, y, z, w;

  KILN_INLINE Vec3<T> vector() const { return {x, y, z}; }
  KILN_INLINE static Quat identity() { return {T(0), T(0), T(0), T(1)}; }
};

using Quatf = Quat<float>;
using Quatd = Quat<double>;

/// The rotation `b`, then `a`.
template <class T>
KILN_INLINE Quat<T> operator*(const Quat<T>& a, const Quat<T>& b) {
  const Vec3<T> v = b.vector() * a.w + a.vector() * b.w + cross(a.vector(), b.vector());
  return {v.x, v.y, v.z, a.w * b.w - dot(a.vector(), b.vector())};
}
template <class T>
KILN_INLINE Quat<T> conjugate(const Quat<T>& q) {
  return {-q.x, -q.y, -q.z, q.w};
}
template <class T>
KILN_INLINE T dot(const Quat<T>& a, const Quat<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
template <class T>
KILN_INLINE Quat<T> normalized(const Quat<T>& q) {
  const T s = T(1) / sqrt(dot(q, q));
  return {q.x * s, q.y * s, q.z * s, q.w * s};
}
template <class T>
KILN_INLINE Vec3<T> rotate(const Quat<T>& q, const Vec3<T>& v) {
  const Vec3<T> half = cross(q.vector(), v);
  const Vec3<T> t = half + half;
  return v + t * q.w + cross(q.vector(), t);
}
template <class T>
KILN_INLINE Vec3<T> unrotate(const Quat<T>& q, const Vec3<T>& v) {
  return rotate(conjugate(q), v);
}
template <class T>
KILN_INLINE Mat3<T> to_matrix(const Quat<T>& q) {
  const T x = q.x + q.x;
  const T y = q.y + q.y;
  const T z = q.z + q.z;
  return {{T(1) - (q.y * y + q.z * z), q.x * y - q.w * z, q.x * z + q.w * y},
          {q.x * y + q.w * z, T(1) - (q.x * x + q.z * z), q.y * z - q.w * x},
          {q.x * z - q.w * y, q.y * z + q.w * x, T(1) - (q.x * x + q.y * y)}};
}
template <class T>
KILN_INLINE Quatf to_float(const Quat<T>& q) {
  return {static_cast<float>(q.x), static_cast<float>(q.y), static_cast<float>(q.z),
          static_cast<float>(q.w)};
}
template <class T>
KILN_INLINE Quatd to_double(const Quat<T>& q) {
  return {static_cast<double>(q.x), static_cast<double>(q.y), static_cast<double>(q.z),
          static_cast<double>(q.w)};
}

/// Takes points from an inner frame to an outer one: rotates, then translates.
template <class T>
struct Pose {
  Vec3<T> position;
  Quat<T> orientation;

  KILN_INLINE static Pose identity() { return {{T(0), T(0), T(0)}, Quat<T>::identity()}; }
};

using Posef = Pose<float>;
using Posed = Pose<double>;

template <class T>
KILN_INLINE Vec3<T> transform(const Pose<T>& pose, const Vec3<T>& point) {
  return rotate(pose.orientation, point) + pose.position;
}
template <class T>
KILN_INLINE Vec3<T> untransform(const Pose<T>& pose, const Vec3<T>& point) {
  return unrotate(pose.orientation, point - pose.position);
}
template <class T>
KILN_INLINE Pose<T> operator*(const Pose<T>& outer_pose, const Pose<T>& inner) {
  return {transform(outer_pose, inner.position), outer_pose.orientation * inner.orientation};
}
template <class T>
KILN_INLINE Pose<T> inverse(const Pose<T>& pose) {
  return {unrotate(pose.orientation, -pose.position), conjugate(pose.orientation)};
}

}  // namespace kiln
