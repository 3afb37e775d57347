#pragma once

#include "simulate/engine/bodies.h"
#include "simulate/engine/phase.h"

namespace kiln {

/// The two bodies of a constraint, for each lane.
template <class F>
struct BodyPair {
  SolverBody<F> a, b;

  /// `ends(lane)` has the members `body_a` and `body_b`.
  template <class Ends>
  KILN_INLINE static BodyPair load(const Motions& w, Ends ends) {
    return {gather<F, SolverBody>(
                [&](int lane) -> auto& { return w.solver_bodies[slot_of(ends(lane).body_a)]; }),
            gather<F, SolverBody>(
                [&](int lane) -> auto& { return w.solver_bodies[slot_of(ends(lane).body_b)]; })};
  }

  template <class Ends>
  KILN_INLINE void store(const Motions& w, Ends ends) const {
    const auto target = [&](BodyEnd end) {
      return is_writable(end) ? w.solver_bodies.data + end : nullptr;
    };
    scatter<8>(a, [&](int lane) { return target(ends(lane).body_a); });
    scatter<8>(b, [&](int lane) { return target(ends(lane).body_b); });
  }

  /// B takes the impulse and A its opposite. Each angular part is about the body's own centre.
  KILN_INLINE void apply(const Jacobian<F>& impulse) {
    a.linear -= scaled(a.inverse_mass, impulse.linear);
    a.angular -= a.inverse_inertia * impulse.angular_a;
    b.linear += scaled(b.inverse_mass, impulse.linear);
    b.angular += b.inverse_inertia * impulse.angular_b;
  }

  /// The constraint velocity J v.
  KILN_INLINE F rate(const Jacobian<F>& row) const {
    return dot(row.linear, b.linear - a.linear) + dot(row.angular_b, b.angular) -
           dot(row.angular_a, a.angular);
  }

  /// An inverse effective mass J M^-1 J^T below this is only rounding, as when axes are locked.
  KILN_INLINE F negligible_inverse_mass(const Jacobian<F>& row) const {
    const Vec3<F> linear = a.inverse_mass + b.inverse_mass;
    const auto turning = [](const Symmetric3<F>& m) { return m.xx + m.yy + m.zz; };
    return 1e-30F + 1e-9F * (length_squared(row.linear) * (linear.x + linear.y + linear.z) +
                             length_squared(row.angular_a) * turning(a.inverse_inertia) +
                             length_squared(row.angular_b) * turning(b.inverse_inertia));
  }

  /// M^-1 J^T: the change of velocity for a unit impulse along a row, in the form of a row.
  KILN_INLINE Jacobian<F> response(const Jacobian<F>& row) const {
    return {scaled(a.inverse_mass + b.inverse_mass, row.linear), a.inverse_inertia * row.angular_a,
            b.inverse_inertia * row.angular_b};
  }

  /// The change of relative angular velocity for a unit angular impulse [1/(kg m^2)].
  KILN_INLINE Symmetric3<F> angular_inverse_mass() const {
    return a.inverse_inertia + b.inverse_inertia;
  }

  /// The Softness::mass_scale that contacts of such a pair take.
  KILN_INLINE static F contact_mass_scale(F scale) { return scale; }
};

template <class F>
KILN_INLINE F dot(const Jacobian<F>& a, const Jacobian<F>& b) {
  return dot(a.linear, b.linear) + dot(a.angular_a, b.angular_a) + dot(a.angular_b, b.angular_b);
}

template <class F>
KILN_INLINE void add_scaled(Jacobian<F>& sum, const Jacobian<F>& row,
                            std::type_identity_t<F> scale) {
  sum.linear += row.linear * scale;
  sum.angular_a += row.angular_a * scale;
  sum.angular_b += row.angular_b * scale;
}

}  // namespace kiln
