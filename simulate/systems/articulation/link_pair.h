// The two ends of a contact or joint, of which either or both may be links.
//
// It stands in for BodyPair, so the rigid solver's own rows act on robots. An impulse on a link
// moves its whole robot, and the response between two links of one robot has its cross terms.
#pragma once

#include "core/bits.h"
#include "simulate/engine/body_pair.h"
#include "simulate/systems/articulation/robot_lanes.h"

namespace kiln::articulation {

/// A link is often far lighter than the force that its drives press it on with, and a contact's
/// spring follows the mass. So contacts of links are this many times stiffer than others.
inline constexpr float link_contact_stiffening = 16;

/// The link at one end of the constraint, for each lane; -1 for another body.
template <class F>
struct LinkEnd {
  Block links;

  /// Calls `visit(link, mask)` once for each link that some lane has. Lanes mostly agree.
  template <class Visit>
  KILN_INLINE void for_links(Visit visit) const {
    const F all = BlockAccess<F>{0}(links);
    for (std::uint32_t left = lane_bits(all > -1.0F); left != 0;) {
      const float link = links.lane[lowest_bit(left)];
      const auto mask = all == link;
      left &= ~lane_bits(mask);
      visit(static_cast<std::int32_t>(link), mask);
    }
  }

  /// Adds to `speeds` the response to an impulse at the link's centre of mass.
  KILN_INLINE void apply_impulse(const RobotLanes<F>& r, Block RobotDofWork::* speeds,
                                 const Vec3<F>& linear, const Vec3<F>& angular) const {
    for_links([&](std::int32_t index, auto mask) {
      const RobotLink& link = r.own.robots.links[index];
      const LinkBasis<Block>* basis = r.bases + link.basis;
      r.for_path(link.last_dof, [&](std::int32_t depth, RobotDofWork& dof) {
        const F impulse =
            dot(r.get(basis[depth].linear), linear) + dot(r.get(basis[depth].angular), angular);
        r.add(dof.*speeds, select(mask, impulse * r.get(dof.inverse_pivot), F(0.0F)));
      });
    });
  }

  /// In the lanes that have a link, sets the twist that `speeds` give it.
  KILN_INLINE void read(const RobotLanes<F>& r, Block RobotDofWork::* speeds, Vec3<F>& linear,
                        Vec3<F>& angular) const {
    for_links([&](std::int32_t index, auto mask) {
      const RobotLink& link = r.own.robots.links[index];
      const LinkBasis<Block>* basis = r.bases + link.basis;
      LinkBasis<F> sum{{0.0F, 0.0F, 0.0F}, {0.0F, 0.0F, 0.0F}};
      r.for_path(link.last_dof, [&](std::int32_t depth, const RobotDofWork& dof) {
        const F speed = r.get(dof.*speeds);
        sum.linear += r.get(basis[depth].linear) * speed;
        sum.angular += r.get(basis[depth].angular) * speed;
      });
      linear = select(mask, sum.linear, linear);
      angular = select(mask, sum.angular, angular);
    });
  }

  KILN_INLINE void clear_probe(const RobotLanes<F>& r) const {
    for_links([&](std::int32_t link, auto /*mask*/) {
      r.for_path(r.own.robots.links[link].last_dof,
                 [&](std::int32_t /*depth*/, RobotDofWork& dof) { r.put(dof.probe, 0.0F); });
    });
  }

  /// Roughly the compliance of a row of that size along the link's most compliant direction.
  KILN_INLINE F compliance_bound(const RobotLanes<F>& r, const Vec3<F>& linear,
                                 const Vec3<F>& angular) const {
    F sum = 0.0F;
    for_links([&](std::int32_t link, auto mask) {
      sum = select(mask,
                   length_squared(linear) * r.get(r.links[link].linear_compliance_trace) +
                       length_squared(angular) * r.get(r.links[link].angular_compliance_trace),
                   sum);
    });
    return sum;
  }
};

/// Lane i must be env `env` + i. As rigid bodies, links have no inverse mass.
template <class F>
struct LinkPair : BodyPair<F> {
  using Rigid = BodyPair<F>;

  const Motions* w;
  const Arrays* own;
  std::int32_t env;
  LinkEnd<F> end_a, end_b;

  /// Some lane must have a link.
  template <class Data, class Ends>
  KILN_INLINE static LinkPair load(const Data& arrays, Ends ends) {
    LinkPair pair = load_unread(arrays, ends);
    pair.read_links();
    return pair;
  }

  /// Leaves the links' velocities unset.
  template <class Data, class Ends>
  KILN_INLINE static LinkPair load_unread(const Data& arrays, Ends ends) {
    LinkPair pair;
    static_cast<Rigid&>(pair) = Rigid::load(arrays, ends);
    int used = 0;
    while (!is_writable(max(ends(used).body_a, ends(used).body_b))) ++used;
    pair.w = &arrays;
    pair.own = &arrays;
    pair.env = max(ends(used).body_a, ends(used).body_b) / arrays.sizes.bodies - used;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      pair.end_a.links.lane[lane] =
          static_cast<float>(link_at(arrays, pair.env + lane, ends(lane).body_a));
      pair.end_b.links.lane[lane] =
          static_cast<float>(link_at(arrays, pair.env + lane, ends(lane).body_b));
    }
    return pair;
  }

  KILN_INLINE void read_links() {
    const RobotLanes<F> r(*w, *own, env);
    end_a.read(r, &RobotDofWork::speed, this->a.linear, this->a.angular);
    end_b.read(r, &RobotDofWork::speed, this->b.linear, this->b.angular);
  }

  KILN_INLINE void apply_to_links(Block RobotDofWork::* speeds, const Jacobian<F>& impulse) const {
    const RobotLanes<F> r(*w, *own, env);
    end_a.apply_impulse(r, speeds, -impulse.linear, -impulse.angular_a);
    end_b.apply_impulse(r, speeds, impulse.linear, impulse.angular_b);
  }

  KILN_OUTLINED void apply(const Jacobian<F>& impulse) {
    Rigid::apply(impulse);
    apply_to_links(&RobotDofWork::speed, impulse);
    read_links();
  }

  KILN_OUTLINED Jacobian<F> response(const Jacobian<F>& row) const {
    const RobotLanes<F> r(*w, *own, env);
    LinkBasis<F> moved_a{{0.0F, 0.0F, 0.0F}, {0.0F, 0.0F, 0.0F}};
    LinkBasis<F> moved_b = moved_a;
    apply_to_links(&RobotDofWork::probe, row);
    end_a.read(r, &RobotDofWork::probe, moved_a.linear, moved_a.angular);
    end_b.read(r, &RobotDofWork::probe, moved_b.linear, moved_b.angular);
    end_a.clear_probe(r);
    end_b.clear_probe(r);
    const Jacobian<F> rigid = Rigid::response(row);
    return {rigid.linear + (moved_b.linear - moved_a.linear), rigid.angular_a - moved_a.angular,
            rigid.angular_b + moved_b.angular};
  }

  /// The compliance below which a row is singular. A link with few joints cannot move along most.
  KILN_OUTLINED F negligible_inverse_mass(const Jacobian<F>& row) const {
    const RobotLanes<F> r(*w, *own, env);
    return Rigid::negligible_inverse_mass(row) +
           3e-7F * (end_a.compliance_bound(r, row.linear, row.angular_a) +
                    end_b.compliance_bound(r, row.linear, row.angular_b));
  }

  KILN_INLINE static F contact_mass_scale(F scale) {
    return 1.0F - (1.0F - scale) * (1 / link_contact_stiffening);
  }
};

/// A LinkPair that reads no link velocities, which a warm start does not need.
template <class F>
struct WarmStartLinkPair : LinkPair<F> {
  template <class Data, class Ends>
  KILN_INLINE static WarmStartLinkPair load(const Data& arrays, Ends ends) {
    return {LinkPair<F>::load_unread(arrays, ends)};
  }

  KILN_INLINE void apply(const Jacobian<F>& impulse) {
    BodyPair<F>::apply(impulse);
    this->apply_to_links(&RobotDofWork::speed, impulse);
  }
};

}  // namespace kiln::articulation
