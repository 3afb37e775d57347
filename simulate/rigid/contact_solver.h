// One pass over contacts, one manifold to a lane. contact_rows.h describes the coordinates.
//
// Soft constraints (Catto 2011) in small steps (Macklin et al. 2019). A point that is still apart
// may close its gap in one sub-step, and no more. Contacts of one colour share no dynamic body, so
// any order gives the same bits.
#pragma once

#include "simulate/rigid/contact_setup.h"

namespace kiln {

/// `Pair` is BodyPair, or what stands in for it on a robot.
template <Pass Kind, template <class> class Pair = BodyPair>
struct SolveContacts {
  bool ends_substep;  ///< Then the pass adds the sub-step's impulses to the step's.

  template <class F>
  KILN_INLINE void run(const Arrays& w, std::int32_t row) const {
    const RowEnds* ends = &w.row_ends[row];
    if (Kind == Pass::bounce && ends[0].has_extras == 0) return;
    prefetch_rows<F>(w, row, Kind == Pass::relax);
    const auto end = [&](int lane) -> auto& { return ends[lane]; };
    Lanes<F> lanes = load<F>(w, row);
    if constexpr (Kind == Pass::warm_start) {
      lanes.warm_start();
    } else if constexpr (Kind == Pass::bounce) {
      lanes.bounce();
    } else {
      if constexpr (Kind != Pass::solve) {
        const auto a = gather<F, Twist>(
            [&](int lane) -> auto& { return w.travels[slot_of(ends[lane].body_a)]; });
        const auto b = gather<F, Twist>(
            [&](int lane) -> auto& { return w.travels[slot_of(ends[lane].body_b)]; });
        lanes.at.store(lanes.rows.travel, lanes.frame.opening(a, b));
      }
      lanes.grip(lanes.push());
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
      Vec3<F> push{0.0F, 0.0F, 0.0F};
      for (int i = 0; i < points; ++i) push += lever(i) * at(rows.points[i].impulse);
      if (extra != nullptr) push += Vec3<F>{0.0F, at(extra->rolling_1), at(extra->rolling_2)};
      Jacobian<F> impulse = frame.pushing(push);
      add_scaled(impulse, frame.gripping(at(rows.grip)), 1.0F);
      bodies.apply(impulse);
    }

    /// Solves the points, and returns the sum of their impulses.
    KILN_INLINE F push() {
      const Symmetric3<F> compliance = at(rows.compliance);
      const Vec3<F> travel = at(rows.travel);
      const F inverse_h = 1 / settings.h;
      const auto loose = bodies.a.dynamic * bodies.b.dynamic > 0.0F;
      const F rate = select(loose, F(settings.contact.rate), F(settings.fixed_contact.rate));
      const F scale = Pair<F>::contact_mass_scale(
          select(loose, F(settings.contact.mass_scale), F(settings.fixed_contact.mass_scale)));

      // Each visit to a point sets its impulse to max(keep impulse - gain . opening - bias, 0).
      struct Point {
        Vec3<F> gain, response;
        F keep, bias, impulse;
      } solved[max_manifold_points];
      Vec3<F> opening = frame.opening(bodies.a, bodies.b);
      const auto visit = [&](Point& point) {
        const F next =
            max((point.keep * point.impulse - point.bias) - dot(point.gain, opening), F(0.0F));
        opening += point.response * (next - point.impulse);
        point.impulse = next;
      };
      for (int i = 0; i < points; ++i) {
        const PointRows& point = rows.points[i];
        const Vec3<F> row = lever(i);
        const F separation = at(point.separation) + dot(row, travel);
        const auto apart = separation > 0.0F;
        F mass = at(point.mass);
        F keep = 1.0F;
        F target = max(separation, F(0.0F)) * inverse_h;
        if constexpr (Kind == Pass::solve) {
          target = select(apart, target, max(separation * rate, F(-max_push_out_speed)));
          mass = select(apart, mass, mass * scale);
          keep = select(apart, keep, scale);
        }
        solved[i] = {row * mass, compliance * row, keep, mass * target, at(point.impulse)};
        visit(solved[i]);
      }
      // Coming back the other way cancels the lean that one order gives a box that lands flat.
      for (int i = points - 1; i >= 0; --i) visit(solved[i]);

      Vec3<F> pushed{0.0F, 0.0F, 0.0F};
      F load = 0.0F;
      for (int i = 0; i < points; ++i) {
        PointRows& point = rows.points[i];
        pushed += lever(i) * (solved[i].impulse - at(point.impulse));
        load += solved[i].impulse;
        at.store(point.impulse, solved[i].impulse);
        if (Kind == Pass::relax && ends_substep) {
          at.store(point.total, at(point.total) + solved[i].impulse);
        }
      }
      if (extra != nullptr) pushed += resist_rolling(opening, compliance, load);
      bodies.apply(frame.pushing(pushed));
      return load;
    }

    /// The factor that brings a vector of this squared length within `limit`.
    KILN_INLINE static F shrink(F squared, F limit) {
      const auto over = squared > limit * limit;
      return select(over, limit / sqrt(select(over, squared, F(1.0F))), F(1.0F));
    }

    KILN_INLINE Vec3<F> resist_rolling(const Vec3<F>& opening, const Symmetric3<F>& compliance,
                                       F load) {
      const F mass =
          reciprocal_above(max(compliance.yy, compliance.zz) + abs(compliance.yz), 1e-30F);
      const Vec3<F> before{0.0F, at(extra->rolling_1), at(extra->rolling_2)};
      const Vec3<F> wanted = before - Vec3<F>{0.0F, opening.y, opening.z} * mass;
      const F limit = at(extra->rolling_length) * load;
      const Vec3<F> next =
          wanted * select(limit > 0.0F, shrink(length_squared(wanted), limit), F(0.0F));
      at.store(extra->rolling_1, next.y);
      at.store(extra->rolling_2, next.z);
      return next - before;
    }

    /// Coulomb friction. A sticking contact is solved exactly. A slipping one takes a scalar mass,
    /// with which the impulse settles exactly against the slide.
    KILN_INLINE void grip(F load) {
      const Vec3<F> slip = frame.slip(bodies.a, bodies.b);
      F slide_1 = dot(slip, frame.tangent_1);
      F slide_2 = dot(slip, frame.tangent_2);
      const F limit = at(rows.friction) * load;
      F twist_limit = limit * at(rows.twist_radius);
      if (extra != nullptr) {
        slide_1 += at(extra->belt_1);
        slide_2 += at(extra->belt_2);
        twist_limit += at(extra->rolling_length) * load;
      }
      const Vec3<F> before = at(rows.grip);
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
      at.store(rows.grip, next);
      if (Kind == Pass::relax && ends_substep)
        at.store(rows.total_grip, at(rows.total_grip) + next);
      bodies.apply(frame.gripping(next - before));
    }

    /// Newton's restitution, for the points that arrived fast and were stopped in this step.
    KILN_INLINE void bounce() {
      constexpr int sweeps = 8;
      const F restitution = at(extra->restitution);
      if (!any(restitution > 0.0F)) return;
      const Symmetric3<F> compliance = at(rows.compliance);
      Vec3<F> opening = frame.opening(bodies.a, bodies.b);
      Vec3<F> pushed{0.0F, 0.0F, 0.0F};
      F added[max_manifold_points] = {0.0F, 0.0F, 0.0F, 0.0F};
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (int i = 0; i < points; ++i) {
          const PointRows& point = rows.points[i];
          const F speed = at(extra->impact_speed[i]);
          const auto hit = restitution > 0.0F && speed > settings.restitution_threshold &&
                           at(point.total) > 0.0F;
          const Vec3<F> row = lever(i);
          const F wanted = added[i] - at(point.mass) * (dot(row, opening) - restitution * speed);
          const F change = select(hit, max(wanted, -at(point.total)) - added[i], F(0.0F));
          added[i] += change;
          opening += (compliance * row) * change;
          pushed += row * change;
        }
      }
      for (int i = 0; i < points; ++i) {
        at.store(rows.points[i].total, at(rows.points[i].total) + added[i]);
      }
      bodies.apply(frame.pushing(pushed));
    }
  };

  template <class F>
  KILN_INLINE Lanes<F> load(const Arrays& w, std::int32_t row) const {
    const RowEnds* ends = &w.row_ends[row];
    ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<F> at{row % block_lanes};
    return {w.settings,
            ends_substep,
            rows,
            ends[0].has_extras != 0 ? &w.extra_rows[row / block_lanes] : nullptr,
            at,
            most_points<F>(ends),
            ContactFrame<F>::load(rows, at),
            Pair<F>::load(w, [&](int lane) -> auto& { return ends[lane]; })};
  }
};

}  // namespace kiln
