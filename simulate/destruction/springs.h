// A bond as an elastic layer between rigid chunks: Kawai's rigid body-spring model.
//
// Stress does not depend on Young's modulus, so that is taken as 1. Every Screw is about one point,
// the body's origin, so the stiffnesses of parallel bonds, and the loads of chunks, simply add.
#pragma once

#include "simulate/destruction/destructible.h"

namespace kiln {

KILN_INLINE Screw operator+(const Screw& a, const Screw& b) {
  return {a.linear + b.linear, a.angular + b.angular};
}
KILN_INLINE Screw operator-(const Screw& a, const Screw& b) {
  return {a.linear - b.linear, a.angular - b.angular};
}
KILN_INLINE Screw operator*(const Screw& a, double s) { return {a.linear * s, a.angular * s}; }
KILN_INLINE double dot(const Screw& a, const Screw& b) {
  return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

/// A load that acts `arm` away from a point, taken about that point.
KILN_INLINE Screw levered(const Screw& load, const Vec3d& arm) {
  return {load.linear, load.angular + cross(arm, load.linear)};
}

KILN_INLINE Stiffness operator+(const Stiffness& a, const Stiffness& b) {
  return {a.shift + b.shift, a.coupling + b.coupling, a.turn + b.turn};
}
KILN_INLINE Screw operator*(const Stiffness& k, const Screw& motion) {
  return {k.shift * motion.linear + transposed_times(k.coupling, motion.angular),
          k.coupling * motion.linear + k.turn * motion.angular};
}

/// Block L D L^T factors for solve_factored. A stiffness of zero gives zeros.
KILN_HOST_DEVICE inline Stiffness factored(const Stiffness& k) {
  const auto safe_inverse = [](const Symmetric3<double>& m, double size) {
    const double floor = 1e-9 * abs(m.xx + m.yy + m.zz) + 1e-13 * size;
    return floor > 0 ? inverse(m + Symmetric3<double>{floor, floor, floor, 0, 0, 0}) : m;
  };
  const Symmetric3<double> shift = safe_inverse(k.shift, 0);
  const Mat3d lever = k.coupling * to_matrix(shift);
  const Mat3d turn = to_matrix(k.turn);
  return {shift, lever,
          safe_inverse(to_symmetric(turn - lever * transposed(k.coupling)), trace(turn))};
}

KILN_INLINE Screw solve_factored(const Stiffness& factors, const Screw& load) {
  const Vec3d turn = factors.turn * (load.angular - factors.coupling * load.linear);
  return {factors.shift * load.linear - transposed_times(factors.coupling, turn), turn};
}

KILN_INLINE double shear_modulus(const Destructible& d) { return 1 / (2 + 2.0 * d.params.poisson); }

KILN_HOST_DEVICE inline Stiffness bond_stiffness(const Destructible& d, const BondParams& bond) {
  const double shear = shear_modulus(d);
  const Vec3d n = to_double(bond.normal);
  const Mat3d along = outer(n, n);
  const Mat3d moment = to_double(bond.second_moment);
  const Mat3d shift =
      (along + (Mat3d::identity() - along) * shear) * (double{bond.area} * bond.inverse_length);
  const Mat3d turn =
      (skew(n) * moment * skew(-n) + along * (shear * trace(moment))) * bond.inverse_length;
  const Mat3d lever = skew(d.from_origin(bond.centroid));
  const Mat3d coupling = lever * shift;
  return {to_symmetric(shift), coupling, to_symmetric(turn - coupling * lever)};
}

/// The largest compression, tension and shear on a bond's outline, bending and torsion included,
/// when its two sides move `opening` apart.
KILN_HOST_DEVICE inline Vec3f bond_stress(const Destructible& d, const BondParams& bond,
                                          const Screw& opening) {
  const Screw strain = opening * bond.inverse_length;
  const Vec3d middle = strain.linear + cross(strain.angular, d.from_origin(bond.centroid));
  const Vec3d n = to_double(bond.normal);
  Vec3d most{};
  for (const Vec3f& corner : bond.outline) {
    const Vec3d local = middle + cross(strain.angular, to_double(corner));
    const double pull = dot(local, n);
    most = max(Vec3d{-pull, pull, length_squared(local - n * pull)}, most);
  }
  return to_float(Vec3d{most.x, most.y, sqrt(most.z) * shear_modulus(d)});
}

}  // namespace kiln
