#pragma once

#include "simulate/systems/articulation/link_pair.h"

namespace kiln::articulation {

/// The inverse effective mass J M^-1 J^T of a contact at its friction centre. One walk up each
/// link's path gives it, where LinkPair::response takes one for each row.
template <class F>
struct ContactCompliance {
  const BodyPair<F>& rigid;
  Vec3<F> arm_b;
  Symmetric3<F> linear, angular;
  Mat3<F> angular_from_linear;

  KILN_INLINE ContactCompliance(const LinkPair<F>& pair, const Vec3<F>& to_a, const Vec3<F>& to_b)
      : rigid(pair), arm_b(to_b), linear{}, angular{}, angular_from_linear{} {
    const RobotLanes<F> r(*pair.w, *pair.own, pair.env);
    const auto column = [&](const RobotLink& link, std::int32_t depth, const Vec3<F>& arm) {
      const LinkBasis<F> basis = r.get(r.bases[link.basis + depth]);
      return LinkBasis<F>{basis.linear + cross(basis.angular, arm), basis.angular};
    };
    for (int side = 0; side < 2; ++side) {
      (side == 0 ? pair.end_a : pair.end_b).for_links([&](std::int32_t index, auto mask) {
        const RobotLink& link = r.own.robots.links[index];
        r.for_path(link.last_dof, [&](std::int32_t depth, const RobotDofWork& dof) {
          const LinkBasis<F> own = column(link, depth, side == 0 ? to_a : to_b);
          add_product(own, own, select(mask, r.get(dof.inverse_pivot), F(0.0F)));
        });
      });
    }
    // Two links of one robot share the first part of their paths.
    pair.end_a.for_links([&](std::int32_t index_a, auto mask_a) {
      pair.end_b.for_links([&](std::int32_t index_b, auto mask_b) {
        const RobotLink& a = r.own.robots.links[index_a];
        const RobotLink& b = r.own.robots.links[index_b];
        if (!any(mask_a && mask_b)) return;
        const RobotDof last = r.own.robots.dofs[b.last_dof];
        r.for_path(a.last_dof, [&](std::int32_t depth, const RobotDofWork& dof) {
          if (depth > last.depth || &dof != r.dofs + r.own.robots.columns[last.row + depth]) return;
          const F weight = select(mask_a && mask_b, -r.get(dof.inverse_pivot), F(0.0F));
          const LinkBasis<F> on_a = column(a, depth, to_a);
          const LinkBasis<F> on_b = column(b, depth, to_b);
          add_product(on_a, on_b, weight);
          add_product(on_b, on_a, weight);
        });
      });
    });
  }

  KILN_INLINE void add_product(const LinkBasis<F>& x, const LinkBasis<F>& y, F weight) {
    const Vec3<F> weighted = y.linear * weight;
    linear = linear + to_symmetric(outer(x.linear, weighted));
    angular = angular + to_symmetric(outer(x.angular, y.angular * weight));
    angular_from_linear = angular_from_linear + outer(x.angular, weighted);
  }

  /// As BodyPair::response, for a linear impulse at the friction centre.
  KILN_INLINE Jacobian<F> response(const Jacobian<F>& row) const {
    const Vec3<F> spin = angular_from_linear * row.linear;
    Jacobian<F> sum = rigid.response(row);
    sum.linear += linear * row.linear - cross(spin, arm_b);
    sum.angular_b += spin;
    return sum;
  }

  KILN_INLINE Symmetric3<F> angular_inverse_mass() const {
    return rigid.angular_inverse_mass() + angular;
  }
};

}  // namespace kiln::articulation
