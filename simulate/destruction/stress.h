// The stress in bonds: chunks are rigid, bonds are elastic layers, and the whole is in equilibrium.
// Kawai's rigid body-spring model, solved by preconditioned conjugate gradients.
//
// Stress does not depend on Young's modulus, so that is taken as 1. Frame: the asset's.
#pragma once

#include "simulate/destruction/islands.h"

namespace kiln {

/// A solve that has not converged by then goes on from where it was in the next step.
inline constexpr int max_stress_iterations = 400;
inline constexpr double stress_tolerance = 1e-4;

KILN_INLINE Screw operator+(const Screw& a, const Screw& b) {
  return {a.linear + b.linear, a.angular + b.angular};
}
KILN_INLINE Screw operator*(const Screw& a, double s) { return {a.linear * s, a.angular * s}; }
KILN_INLINE double dot(const Screw& a, const Screw& b) {
  return dot(a.linear, b.linear) + dot(a.angular, b.angular);
}

KILN_INLINE double shear_modulus(const Destructible& d) { return 1 / (2 + 2.0 * d.params.poisson); }

KILN_INLINE Vec3d arm_to_bond(const Destructible& d, const BondParams& bond, std::int32_t chunk) {
  return to_double(bond.centroid) - to_double(d.column(chunk).center_of_mass);
}

/// How B's side of a bond moves against A's, at its centroid. `motion(chunk)` is a Screw.
template <class Motion>
KILN_INLINE Screw bond_opening(const Destructible& d, const BondParams& bond, Motion motion) {
  const auto at_bond = [&](std::int32_t chunk) {
    const Screw& own = motion(chunk);
    return Screw{own.linear + cross(own.angular, arm_to_bond(d, bond, chunk)), own.angular};
  };
  const Screw a = at_bond(bond.body_a) * -1;
  return bond.body_b == world_body ? a : a + at_bond(bond.body_b);
}

/// Sets each bond's stiffness, and each chunk's compliance as the preconditioner.
KILN_HOST_DEVICE inline void assemble_stiffness(const Destructible& d) {
  d.for_chunks([&](std::int32_t chunk) {
    d.work(chunk).shift_compliance = {};
    d.work(chunk).turn_compliance = {};
  });
  const double shear = shear_modulus(d);
  d.for_bonds([&](const BondParams& bond, std::int32_t index) {
    const Vec3d n = to_double(bond.normal);
    const std::int32_t ends[2] = {bond.body_a, bond.body_b};
    double thickness = 0;
    for (const std::int32_t chunk : ends) {
      if (chunk != world_body) thickness += abs(dot(arm_to_bond(d, bond, chunk), n));
    }
    const double inverse_length = 1 / max(thickness, 0.1 * sqrt(double{bond.area}));
    const Mat3d along = outer(n, n);
    const Mat3d moment = to_double(bond.second_moment);
    const Mat3d shift =
        (along + (Mat3d::identity() - along) * shear) * (bond.area * inverse_length);
    const Mat3d turn =
        (skew(n) * moment * skew(-n) + along * (shear * trace(moment))) * inverse_length;
    d.w.bond_stiffness[index] = {to_symmetric(shift), to_symmetric(turn), inverse_length};
    for (const std::int32_t chunk : ends) {
      if (chunk == world_body) continue;
      const Mat3d lever = skew(arm_to_bond(d, bond, chunk));
      ChunkWork& work = d.work(chunk);
      work.shift_compliance = work.shift_compliance + to_symmetric(shift);
      work.turn_compliance =
          work.turn_compliance + to_symmetric(turn + lever * shift * transposed(lever));
    }
  });
  d.for_chunks([&](std::int32_t chunk) {
    const auto invert = [](Symmetric3<double>& m) {
      const double floor = 1e-9 * (m.xx + m.yy + m.zz);
      if (floor > 0) m = inverse(m + Symmetric3<double>{floor, floor, floor, 0, 0, 0});
    };
    invert(d.work(chunk).shift_compliance);
    invert(d.work(chunk).turn_compliance);
  });
}

/// Sets each chunk's `product` to the load that would hold it at `motion(chunk)`.
template <class Motion>
KILN_INLINE void apply_stiffness(const Destructible& d, Motion motion) {
  d.for_chunks([&](std::int32_t chunk) { d.work(chunk).product = {}; });
  d.for_bonds([&](const BondParams& bond, std::int32_t index) {
    const Screw opening = bond_opening(d, bond, motion);
    const Vec3d force = d.w.bond_stiffness[index].shift * opening.linear;
    const Vec3d torque = d.w.bond_stiffness[index].turn * opening.angular;
    const auto add = [&](std::int32_t chunk, double sign) {
      const Screw load{force, torque + cross(arm_to_bond(d, bond, chunk), force)};
      d.work(chunk).product = d.work(chunk).product + load * sign;
    };
    add(bond.body_a, -1);
    if (bond.body_b != world_body) add(bond.body_b, 1);
  });
}

KILN_INLINE Screw preconditioned(const ChunkWork& work, const Screw& load) {
  return {work.shift_compliance * load.linear, work.turn_compliance * load.angular};
}

/// Finds each chunk's `strain` under its `force`, starting from the last step's.
KILN_HOST_DEVICE inline void solve_equilibrium(const Destructible& d) {
  apply_stiffness(d, [&](std::int32_t chunk) -> auto& { return d.state(chunk).strain; });
  double load = 0;
  double error = 0;
  double negligible = 0;
  d.for_chunks([&](std::int32_t chunk) {
    ChunkWork& work = d.work(chunk);
    work.residual = work.force + work.product * -1;
    load += dot(work.force, preconditioned(work, work.force));
    error += dot(work.residual, preconditioned(work, work.residual));
  });
  d.for_bonds([&](const BondParams& bond, std::int32_t index) {
    constexpr double stress = 1;  // Pa
    negligible += stress * stress * bond.area / d.w.bond_stiffness[index].inverse_length;
  });
  const bool restart = !(error < load);
  if (restart) error = load;
  d.for_chunks([&](std::int32_t chunk) {
    ChunkWork& work = d.work(chunk);
    if (restart) d.state(chunk).strain = {};
    if (restart) work.residual = work.force;
    work.direction = preconditioned(work, work.residual);
  });

  const double goal = max(load * stress_tolerance * stress_tolerance, negligible);
  for (int iteration = 0; iteration < max_stress_iterations && error > goal; ++iteration) {
    apply_stiffness(d, [&](std::int32_t chunk) -> auto& { return d.work(chunk).direction; });
    double curvature = 0;
    d.for_chunks([&](std::int32_t chunk) {
      curvature += dot(d.work(chunk).direction, d.work(chunk).product);
    });
    if (!(curvature > 0)) return;
    const double step = error / curvature;
    double next_error = 0;
    d.for_chunks([&](std::int32_t chunk) {
      ChunkWork& work = d.work(chunk);
      d.state(chunk).strain = d.state(chunk).strain + work.direction * step;
      work.residual = work.residual + work.product * -step;
      work.product = preconditioned(work, work.residual);
      next_error += dot(work.residual, work.product);
    });
    const double carry = next_error / error;
    d.for_chunks([&](std::int32_t chunk) {
      d.work(chunk).direction = d.work(chunk).product + d.work(chunk).direction * carry;
    });
    error = next_error;
  }
}

/// The largest compression, tension and shear on a bond's outline, bending and torsion included.
KILN_HOST_DEVICE inline Vec3d bond_stress(const Destructible& d, const BondParams& bond,
                                          std::int32_t index) {
  const Screw strain =
      bond_opening(d, bond, [&](std::int32_t chunk) -> auto& { return d.state(chunk).strain; }) *
      d.w.bond_stiffness[index].inverse_length;
  const Vec3d n = to_double(bond.normal);
  Vec3d stress{};
  for (const Vec3f& corner : bond.outline) {
    const Vec3d local = strain.linear + cross(strain.angular, to_double(corner));
    const double pull = dot(local, n);
    stress = max(Vec3d{-pull, pull, length(local - n * pull) * shear_modulus(d)}, stress);
  }
  return stress;
}

}  // namespace kiln
