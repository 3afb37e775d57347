// One pass of projected Gauss-Seidel over contacts, one manifold to a lane.
//
// For each point, with gap s, normal velocity v, effective mass m and accumulated impulse p:
//
//   apart (s > 0):      p <- max(p - m (v + s / h), 0)
//   overlapping, solve: p <- max(k p - k m (v + max(r s, -v_max)), 0)
//   overlapping, relax: p <- max(p - m v, 0)
//   friction:           |p_t| <= mu sum(p),   |p_twist| <= (mu radius + c) sum(p)
//   rolling:            |p_roll| <= c sum(p)
//   restitution:        v -> e v_impact, once after the last sub-step, with friction
//
// k and r are Softness::mass_scale and Softness::rate, and h is the sub-step: Catto 2011, "Soft
// Constraints", with the sub-steps of Macklin et al. 2019, "Small Steps in Physics Simulation".
// mu, c and e are the friction, the rolling friction [m] and the restitution. A point that is still
// apart is a speculative contact, which may close its gap in one sub-step and no more.
// World frame; s [m], v [m/s], p [N s]. contact_rows.h has the layout.
// Contacts of one colour share no dynamic body, so any order gives the same bits.
#pragma once

#include "simulate/solvers/tgs/contact_setup.h"

namespace kiln::tgs {

/// The change of the gap and the tilts since the rows were made.
template <class F>
KILN_INLINE Vec3<F> present_delta(const Motions& w, const RowEnds* ends,
                                  const ContactFrame<F>& frame) {
  const auto a = gather<F, Twist>(
      [&](int lane) -> auto& { return w.delta_poses[slot_of(ends[lane].body_a)]; });
  const auto b = gather<F, Twist>(
      [&](int lane) -> auto& { return w.delta_poses[slot_of(ends[lane].body_b)]; });
  return frame.normal_motion(a, b);
}

/// `Pair` is BodyPair, or what stands in for it on an articulation. `Data` holds the solver's
/// arrays and those that the pair needs.
template <Pass Kind, template <class> class Pair = BodyPair>
struct SolveContacts {
  bool ends_substep;  ///< Then the pass adds the sub-step's impulses to the step's.

  template <class F, class Data>
  KILN_INLINE void run(const Data& w, std::int32_t row) const {
    const RowEnds* ends = &w.row_ends[row];
    if (Kind == Pass::restitution && ends[0].has_extras == 0) return;
    prefetch_rows<F>(w, w, row, Kind == Pass::relax);
    const auto end = [&](int lane) -> auto& { return ends[lane]; };
    Lanes<F> lanes = load<F>(w, row);
    if constexpr (Kind == Pass::warm_start) {
      lanes.warm_start();
    } else if constexpr (Kind == Pass::restitution) {
      lanes.apply_restitution();
    } else {
      if constexpr (Kind != Pass::solve)
        lanes.at.store(lanes.rows.delta, present_delta(w, ends, lanes.frame));
      lanes.solve_friction(lanes.solve_normals());
    }
    lanes.bodies.store(w, end);
  }

  template <class F>
  struct Lanes {
    const StepSettings& settings;
    bool ends_substep;
    ContactRows& rows;
    ExtraRows* extra;
    BlockAccess<F> at;
    int points;
    ContactFrame<F> frame;
    Pair<F> bodies;

    KILN_INLINE Vec3<F> lever(int i) const {
      return {1.0F, at(rows.points[i].lever_1), at(rows.points[i].lever_2)};
    }

    KILN_INLINE void warm_start() {
      Vec3<F> impulses{0.0F, 0.0F, 0.0F};
      for (int i = 0; i < points; ++i) impulses += lever(i) * at(rows.points[i].impulse);
      if (extra != nullptr) impulses += Vec3<F>{0.0F, at(extra->rolling_1), at(extra->rolling_2)};
      Jacobian<F> impulse = frame.normal_row(impulses);
      add_scaled(impulse, frame.friction_row(at(rows.friction)), 1.0F);
      bodies.apply(impulse);
    }

    /// Solves the points, and returns the sum of their impulses.
    KILN_INLINE F solve_normals() {
      const Symmetric3<F> inverse_mass = at(rows.inverse_mass);
      const Vec3<F> delta = at(rows.delta);
      const F inverse_h = 1 / settings.h;
      const auto both_dynamic = bodies.a.dynamic * bodies.b.dynamic > 0.0F;
      const F rate = select(both_dynamic, F(settings.contact.rate), F(settings.fixed_contact.rate));
      const F scale = Pair<F>::contact_mass_scale(select(
          both_dynamic, F(settings.contact.mass_scale), F(settings.fixed_contact.mass_scale)));

      // Each visit to a point sets its impulse to max(keep impulse - gain . velocity - bias, 0).
      struct Point {
        Vec3<F> gain, response;
        F keep, bias, impulse;
      } solved[max_manifold_points];
      Vec3<F> velocity = frame.normal_motion(bodies.a, bodies.b);
      const auto visit = [&](Point& point) {
        const F next =
            max((point.keep * point.impulse - point.bias) - dot(point.gain, velocity), F(0.0F));
        velocity += point.response * (next - point.impulse);
        point.impulse = next;
      };
      for (int i = 0; i < points; ++i) {
        const PointRows& point = rows.points[i];
        const Vec3<F> row = lever(i);
        const F separation = at(point.separation) + dot(row, delta);
        const auto apart = separation > 0.0F;
        F mass = at(point.mass);
        F keep = 1.0F;
        F target = max(separation, F(0.0F)) * inverse_h;
        if constexpr (Kind == Pass::solve) {
          target = select(apart, target, max(separation * rate, F(-max_depenetration_speed)));
          mass = select(apart, mass, mass * scale);
          keep = select(apart, keep, scale);
        }
        solved[i] = {row * mass, inverse_mass * row, keep, mass * target, at(point.impulse)};
        visit(solved[i]);
      }
      // Coming back the other way cancels the lean that one order gives a box that lands flat.
      for (int i = points - 1; i >= 0; --i) visit(solved[i]);

      Vec3<F> change{0.0F, 0.0F, 0.0F};
      F load = 0.0F;
      for (int i = 0; i < points; ++i) {
        PointRows& point = rows.points[i];
        change += lever(i) * (solved[i].impulse - at(point.impulse));
        load += solved[i].impulse;
        at.store(point.impulse, solved[i].impulse);
        if (Kind == Pass::relax && ends_substep) {
          at.store(point.total, at(point.total) + solved[i].impulse);
        }
      }
      if (extra != nullptr) change += resist_rolling(velocity, inverse_mass, load);
      bodies.apply(frame.normal_row(change));
      return load;
    }

    /// The factor that brings a vector of this squared length within `limit`.
    KILN_INLINE static F shrink(F squared, F limit) {
      const auto over = squared > limit * limit;
      return select(over, limit / sqrt(select(over, squared, F(1.0F))), F(1.0F));
    }

    KILN_INLINE Vec3<F> resist_rolling(const Vec3<F>& velocity, const Symmetric3<F>& inverse_mass,
                                       F load) {
      const F mass =
          reciprocal_above(max(inverse_mass.yy, inverse_mass.zz) + abs(inverse_mass.yz), 1e-30F);
      const Vec3<F> before{0.0F, at(extra->rolling_1), at(extra->rolling_2)};
      const Vec3<F> wanted = before - Vec3<F>{0.0F, velocity.y, velocity.z} * mass;
      const F limit = at(extra->rolling_length) * load;
      const Vec3<F> next =
          wanted * select(limit > 0.0F, shrink(length_squared(wanted), limit), F(0.0F));
      at.store(extra->rolling_1, next.y);
      at.store(extra->rolling_2, next.z);
      return next - before;
    }

    KILN_INLINE void solve_friction(F load) {
      const Vec3<F> next = apply_friction(at(rows.friction), load);
      at.store(rows.friction, next);
      if (Kind == Pass::relax && ends_substep)
        at.store(rows.total_friction, at(rows.total_friction) + next);
    }

    /// The friction that goes with a rebound's normal impulse. It is no part of the warm start.
    KILN_INLINE void apply_rebound_friction(F load) {
      const Vec3<F> added = apply_friction({0.0F, 0.0F, 0.0F}, load);
      at.store(rows.total_friction, at(rows.total_friction) + added);
    }

    /// Coulomb friction, from the impulses `before` to those that it returns. A sticking contact is
    /// solved exactly. A slipping one takes a scalar mass, with which the impulse settles exactly
    /// against the slide.
    KILN_INLINE Vec3<F> apply_friction(const Vec3<F>& before, F load) {
      const Vec3<F> slip = frame.slip(bodies.a, bodies.b);
      F slide_1 = dot(slip, frame.tangent_1);
      F slide_2 = dot(slip, frame.tangent_2);
      const F limit = at(rows.friction_coefficient) * load;
      F twist_limit = limit * at(rows.twist_radius);
      if (extra != nullptr) {
        slide_1 += at(extra->surface_velocity_1);
        slide_2 += at(extra->surface_velocity_2);
        twist_limit += at(extra->rolling_length) * load;
      }
      const F coupling = at(rows.slide_mass_12);
      const F stuck_1 = before.x - (at(rows.slide_mass_11) * slide_1 + coupling * slide_2);
      const F stuck_2 = before.y - (coupling * slide_1 + at(rows.slide_mass_22) * slide_2);
      const auto sticks = stuck_1 * stuck_1 + stuck_2 * stuck_2 <= limit * limit;
      const F slipping_1 = before.x - at(rows.slipping_mass) * slide_1;
      const F slipping_2 = before.y - at(rows.slipping_mass) * slide_2;
      const F share = shrink(slipping_1 * slipping_1 + slipping_2 * slipping_2, limit);

      Vec3<F> next;
      next.x = select(sticks, stuck_1, slipping_1 * share);
      next.y = select(sticks, stuck_2, slipping_2 * share);
      const F twist = dot(bodies.b.angular - bodies.a.angular, frame.normal) +
                      at(rows.twist_from_1) * (next.x - before.x) +
                      at(rows.twist_from_2) * (next.y - before.y);
      next.z = clamp(before.z - at(rows.twist_mass) * twist, -twist_limit, twist_limit);
      bodies.apply(frame.friction_row(next - before));
      return next;
    }

    /// Newton's restitution, for the points that arrived fast and were stopped in this step.
    KILN_INLINE void apply_restitution() {
      constexpr int sweeps = 8;
      const F restitution = at(extra->restitution);
      if (!any(restitution > 0.0F)) return;
      const Symmetric3<F> inverse_mass = at(rows.inverse_mass);
      Vec3<F> velocity = frame.normal_motion(bodies.a, bodies.b);
      Vec3<F> change{0.0F, 0.0F, 0.0F};
      F added[max_manifold_points] = {0.0F, 0.0F, 0.0F, 0.0F};
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (int i = 0; i < points; ++i) {
          const PointRows& point = rows.points[i];
          const F speed = at(extra->impact_speed[i]);
          const auto hit = restitution > 0.0F && speed > settings.restitution_threshold &&
                           at(point.total) > 0.0F;
          const Vec3<F> row = lever(i);
          const F wanted = added[i] - at(point.mass) * (dot(row, velocity) - restitution * speed);
          const F step = select(hit, max(wanted, -at(point.total)) - added[i], F(0.0F));
          added[i] += step;
          velocity += (inverse_mass * row) * step;
          change += row * step;
        }
      }
      for (int i = 0; i < points; ++i) {
        at.store(rows.points[i].total, at(rows.points[i].total) + added[i]);
      }
      bodies.apply(frame.normal_row(change));
      apply_rebound_friction(max(change.x, F(0.0F)));
    }
  };

  template <class F, class Data>
  KILN_INLINE Lanes<F> load(const Data& w, std::int32_t row) const {
    const RowEnds* ends = &w.row_ends[row];
    ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<F> at{row % block_lanes};
    return {w.settings,
            ends_substep,
            rows,
            ends[0].has_extras != 0 ? &w.extra_rows[row / block_lanes] : nullptr,
            at,
            most_points<F>(ends),
            load_frame(rows, at),
            Pair<F>::load(w, [&](int lane) -> auto& { return ends[lane]; })};
  }
};

}  // namespace kiln::tgs
