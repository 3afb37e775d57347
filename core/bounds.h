#pragma once

#include "core/vector.h"

namespace kiln {

/// An axis-aligned bounding box (AABB).
template <class T>
struct Bounds {
  Vec3<T> low, high;

  /// The box that any point or box replaces when merged into it.
  KILN_INLINE static Bounds empty() {
    const T far = T(3e38);
    return {{far, far, far}, {-far, -far, -far}};
  }
  KILN_INLINE Vec3<T> center() const { return (low + high) * T(0.5); }
  KILN_INLINE Vec3<T> size() const { return high - low; }
};

using Boundsf = Bounds<float>;
using Boundsd = Bounds<double>;

template <class T>
KILN_INLINE Bounds<T> merged(const Bounds<T>& a, const Bounds<T>& b) {
  return {min(a.low, b.low), max(a.high, b.high)};
}
template <class T>
KILN_INLINE Bounds<T> merged(const Bounds<T>& a, const Vec3<T>& point) {
  return {min(a.low, point), max(a.high, point)};
}
template <class T>
KILN_INLINE Bounds<T> inflated(const Bounds<T>& a, std::type_identity_t<T> margin) {
  const Vec3<T> m{margin, margin, margin};
  return {a.low - m, a.high + m};
}

/// Boxes that only touch overlap.
template <class T>
KILN_INLINE bool overlaps(const Bounds<T>& a, const Bounds<T>& b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y &&
         a.low.z <= b.high.z && b.low.z <= a.high.z;
}
template <class T>
KILN_INLINE bool contains(const Bounds<T>& outside, const Bounds<T>& inside) {
  return outside.low.x <= inside.low.x && outside.low.y <= inside.low.y &&
         outside.low.z <= inside.low.z && inside.high.x <= outside.high.x &&
         inside.high.y <= outside.high.y && inside.high.z <= outside.high.z;
}

}  // namespace kiln
