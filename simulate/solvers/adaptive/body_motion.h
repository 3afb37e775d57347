// One body's part in the problem of the mean velocity. midpoint.h has its equations. Multiplied by
// T = (1 - [c])^-1, and for the unknown w' = (1 + [c]) w, the angular ones are
//
//   T I T^T w' = T (I w_0 - c x I w + (1 - [c]) h torque / 2) + the angular part of J^T p
//
// So a contact keeps its Jacobian while c changes, and T I T^T is the body's *metric*. Once the
// iteration has converged, c lies along w, and w' = w.
#pragma once

#include "simulate/solvers/adaptive/island.h"

namespace kiln::adaptive {

/// (1 - [c])^-1 takes a body-fixed vector to the mean of its two ends under the Cayley map of c.
KILN_INLINE Mat3d mean_rotation(const Vec3d& c) {
  const double k = 1 / (1 + length_squared(c));
  const Vec3d d = c * k;
  const double xy = c.x * d.y;
  const double xz = c.x * d.z;
  const double yz = c.y * d.z;
  return {{k + c.x * d.x, xy - d.z, xz + d.y},
          {xy + d.z, k + c.y * d.y, yz - d.x},
          {xz - d.y, yz + d.x, k + c.z * d.z}};
}

/// The mass matrix at the body's present orientation. A locked axis is all but infinitely heavy.
KILN_INLINE void set_mass_matrix(Node& node) {
  constexpr double heavy = 1e10;
  Symmetric3<double> j = node.is_isotropic
                             ? node.local_inertia
                             : rotated(node.local_inertia, to_matrix(node.now.orientation));
  Vec3d m{node.mass, node.mass, node.mass};
  if (node.locked_axes != 0) {
    const Vec3d ones{1, 1, 1};
    m += (ones - to_double(free_axes(node.locked_axes))) * (heavy * node.mass);
    const Vec3d added =
        (ones - to_double(free_axes(node.locked_axes >> 3))) * (heavy * (j.xx + j.yy + j.zz));
    j = j + Symmetric3<double>{added.x, added.y, added.z, 0, 0, 0};
  }
  node.inertia = {m, j};
  node.has_inverse = false;
}

KILN_INLINE Vec6 without_locked(const Node& node, const Vec6& velocity) {
  if (node.locked_axes == 0) return velocity;
  const auto kept = [&](int k) { return (node.locked_axes >> k & 1U) != 0 ? 0 : velocity[k]; };
  return joined({kept(0), kept(1), kept(2)}, {kept(3), kept(4), kept(5)});
}

/// What half a sub-step of damping leaves of a velocity.
KILN_INLINE Vec6 damped(const Node& node, const Vec6& velocity, double h) {
  if (node.linear_damping + node.angular_damping == 0) return velocity;
  return joined(velocity.linear() * kiln::exp(-0.5 * h * node.linear_damping),
                velocity.angular() * kiln::exp(-0.5 * h * node.angular_damping));
}

/// The Cayley vector of the body's turn at the mean velocity that it has so far.
KILN_INLINE Vec3d cayley_of(const Node& node, double h) {
  const Vec3d turn = node.velocity.angular() * h;
  return node.is_jointed ? turn * 0.5 : cayley_vector(turn);
}

/// Moves the body to the sub-step's end at the mean velocity that it has so far.
KILN_INLINE void place_at_end(Node& node, double h) {
  const Vec3d turn = node.velocity.angular() * h;
  const double square = length_squared(turn);
  const Vec3d c = turn * (node.is_jointed ? 0.5 : half_tangent_ratio(square));
  const Quatd rotation =
      node.is_jointed || square <= 0.25 ? Quatd{c.x, c.y, c.z, 1} : large_rotation_by(turn);
  node.next.center = node.now.center + node.velocity.linear() * h;
  node.next.orientation = normalized(rotation * node.now.orientation);
}

/// The body's momentum after half a sub-step, if it did not turn and no row acted.
KILN_INLINE Vec6 free_momentum(const Node& node, double h) {
  return node.inertia.times(damped(node, node.now.velocity, h)) + node.external * (0.5 * h);
}

/// What turning adds to the angular part of that.
KILN_INLINE Vec3d gyroscopic_impulse(const Node& node, const Vec3d& cayley, double h) {
  return cross(node.external.angular() * (0.5 * h) + node.inertia.angular * node.velocity.angular(),
               cayley);
}

/// Sets the body's metric and momentum, for the mean velocity that it has so far.
KILN_INLINE void linearise_body(Node& node, double h) {
  node.velocity = without_locked(node, node.velocity);
  node.momentum = free_momentum(node, h);
  if (!node.is_jointed && !node.is_gyroscopic) return;
  node.cayley = cayley_of(node, h);
  node.mean_turn = mean_rotation(node.cayley);
  if (!node.is_gyroscopic) return;
  node.metric.angular = rotated(node.inertia.angular, node.mean_turn);
  node.momentum =
      joined(node.momentum.linear(),
             node.mean_turn * (node.momentum.angular() + gyroscopic_impulse(node, node.cayley, h)));
}

/// Euler's equations, by fixed-point iteration. Each pass gains about a digit.
KILN_ROUTINE void move_freely(Node& node, double h) {
  const Vec6 momentum = free_momentum(node, h);
  for (int pass = 0; pass < 40 && node.is_gyroscopic; ++pass) {
    const Vec3d before = node.velocity.angular();
    const Vec3d gyroscopic = gyroscopic_impulse(node, cayley_of(node, h), h);
    node.velocity =
        without_locked(node, inverse_mass_of(node).times(momentum + joined({}, gyroscopic)));
    const Vec3d spin = node.velocity.angular();
    if (length_squared(spin - before) <= 1e-17 * length_squared(spin)) break;
  }
  if (!node.is_gyroscopic)
    node.velocity = without_locked(node, inverse_mass_of(node).times(momentum));
  place_at_end(node, h);
}

}  // namespace kiln::adaptive
