#pragma once

#include "core/matrix.h"

namespace kiln {

/// The integrals of 1, r and r r^T over a surface, with r measured from `origin`. Keeping the
/// origin on the surface keeps them accurate far from the asset's own.
struct AreaMoments {
  Vec3d origin{};
  double area = 0;
  Vec3d first{};
  Mat3d second{};

  /// `signed_area` is the triangle's; a negative one takes it away.
  void add_triangle(const Vec3d& a, const Vec3d& b, const Vec3d& c, double signed_area) {
    const Vec3d p = a - origin;
    const Vec3d q = b - origin;
    const Vec3d r = c - origin;
    const Vec3d sum = p + q + r;
    area += signed_area;
    first += sum * (signed_area / 3);
    second =
        second + (outer(p, p) + outer(q, q) + outer(r, r) + outer(sum, sum)) * (signed_area / 12);
  }

  void add(const AreaMoments& other) {
    const Vec3d shift = other.origin - origin;
    area += other.area;
    first += other.first + shift * other.area;
    second = second + other.second + (outer(shift, other.first) + outer(other.first, shift)) +
             outer(shift, shift) * other.area;
  }

  [[nodiscard]] Vec3d centroid() const { return origin + first / area; }
  [[nodiscard]] Mat3d about_centroid() const { return second - outer(first, first) * (1 / area); }
};

}  // namespace kiln
