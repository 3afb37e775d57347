// Turns contacts into rows at the start of a step, and keeps their warm start at its end.
//
// With the normal n, the tangents t_1 and t_2, and a point at d from the friction centre:
//
//   K = J M^-1 J^T,   for the Jacobian J of the gap and the two tilts at the friction centre
//   l = (1, d . t_2, -d . t_1),   effective mass m = 1 / (l . K l)
//   mu = sqrt(mu_a mu_b),   restitution and rolling friction: the larger of the two
//
// World frame; d [m], m [kg]. The Jacobians stay fixed through the step.
#pragma once

#include <cstddef>

#include "simulate/engine/body_pair.h"
#include "simulate/engine/contact_graph.h"
#include "simulate/solvers/tgs/arrays.h"

namespace kiln::tgs {

/// A contact that slides faster than this has dynamic friction, not static [m/s].
inline constexpr float sliding_speed = 0.01F;

template <class F>
KILN_INLINE int most_points(const RowEnds* ends) {
  std::int16_t points = 1;
  for (int lane = 0; lane < lane_count<F>; ++lane) points = max(points, ends[lane].points);
  return points;
}

/// Contacts lie in no order that the hardware could foresee. Fetches those of a later block.
template <class F>
KILN_INLINE void prefetch_contacts(const View& w, std::int32_t row, std::size_t first_byte) {
  const std::int32_t ahead = row + 2 * block_lanes;
  if (lane_count<F> == 1 || ahead >= w.row_counters[RowCounter::all_rows]) return;
  for (int lane = 0; lane < lane_count<F>; ++lane) {
    const auto* contact =
        reinterpret_cast<const char*>(&w.contacts[slot_of(w.row_ends[ahead + lane].contact)]);
    for (std::size_t byte = first_byte; byte < sizeof(Contact); byte += 64)
      KILN_PREFETCH(contact + byte);
  }
}

/// Fetches the rows and the bodies of the next block.
template <class F>
KILN_INLINE void prefetch_rows(const Motions& bodies, const Arrays& w, std::int32_t row,
                               bool with_poses) {
  const std::int32_t ahead = row + block_lanes;
  if (lane_count<F> == 1 || ahead >= w.row_counters[RowCounter::all_rows]) return;
  const RowEnds* ends = &w.row_ends[ahead];
  for (int lane = 0; lane < lane_count<F>; ++lane) {
    for (int side = 0; side < 2; ++side) {
      const BodyEnd end = side == 0 ? ends[lane].body_a : ends[lane].body_b;
      KILN_PREFETCH(&bodies.solver_bodies[slot_of(end)]);
      if (with_poses) KILN_PREFETCH(&bodies.delta_poses[slot_of(end)]);
    }
  }
  const auto* rows = reinterpret_cast<const char*>(&w.contact_rows[ahead / block_lanes]);
  const std::size_t used = offsetof(ContactRows, points) + ends[0].points * sizeof(PointRows);
  for (std::size_t byte = 0; byte < used; byte += 64) KILN_PREFETCH(rows + byte);
}

template <class F>
KILN_INLINE ContactFrame<F> load_frame(const ContactRows& rows, BlockAccess<F> at) {
  const Vec3<F> n = at(rows.normal);
  const Vec3<F> t = at(rows.tangent);
  return {n, t, cross(n, t), at(rows.arm_a), at(rows.arm_b)};
}

KILN_INLINE void read_impulse(const Arrays& w, std::int32_t row, ContactImpulse& out) {
  const ContactRows& rows = w.contact_rows[row / block_lanes];
  const BlockAccess<float> at{row % block_lanes};
  out.count = w.row_ends[row].points;
  out.frame = load_frame(rows, at);
  out.friction = at(rows.total_friction);
  const Vec3f delta = at(rows.delta);
  for (int i = 0; i < out.count; ++i) {
    const PointRows& point = rows.points[i];
    const Vec3f lever{1, at(point.lever_1), at(point.lever_2)};
    const float gap = at(point.separation);
    out.points[i] = {lever.y, lever.z,          gap, gap + dot(lever, delta), at(point.total),
                     {},      at(point.impulse)};
  }
  out.sum_points();
}

template <class F>
KILN_INLINE void scale_impulses(PatchImpulses<F>& impulses, float scale) {
  if (scale == 1) return;
  for (F& normal : impulses.normal) normal = normal * scale;
  impulses.friction = impulses.friction * F(scale);
  impulses.twist = impulses.twist * scale;
  impulses.rolling = impulses.rolling * F(scale);
}

struct PrepareContacts {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t row) const {
    prefetch_contacts<F>(w, row, 0);
    prefetch_rows<F>(w, w, row, false);
    RowEnds* ends = &w.row_ends[row];
    ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<F> at{row % block_lanes};
    const auto contact = [&](int lane) -> auto& { return w.contacts[slot_of(ends[lane].contact)]; };
    const auto patch = gather<F, Patch>([&](int lane) -> auto& { return contact(lane).patch; });
    auto warm = gather<F, PatchImpulses>([&](int lane) -> auto& { return contact(lane).impulses; });
    scale_impulses(warm, w.settings.stored_scale);
    const auto a = gather<F, ColliderFrame>(
        [&](int lane) -> auto& { return contact_frame(w, slot_of(ends[lane].contact), 0); });
    const auto b = gather<F, ColliderFrame>(
        [&](int lane) -> auto& { return contact_frame(w, slot_of(ends[lane].contact), 1); });
    const auto bodies = BodyPair<F>::load(w, [&](int lane) -> auto& { return ends[lane]; });
    const int points = most_points<F>(ends);

    ContactFrame<F> frame;
    frame.normal = patch.normal;
    frame.tangent_1 = perpendicular(frame.normal);
    frame.tangent_2 = cross(frame.normal, frame.tangent_1);
    Points<F> placed = place_points(patch);
    const Vec3<F> center = weigh_points(patch, warm, points, placed);
    frame.arm_a = a.arm + patch.offset + center;
    frame.arm_b = b.arm + center;
    at.store(rows.normal, frame.normal);
    at.store(rows.tangent, frame.tangent_1);
    at.store(rows.arm_a, frame.arm_a);
    at.store(rows.arm_b, frame.arm_b);

    const Symmetric3<F> angular_inverse = bodies.angular_inverse_mass();
    const Symmetric3<F> inverse_mass = normal_inverse_mass(frame, bodies, angular_inverse);
    const Vec3<F> zero{0.0F, 0.0F, 0.0F};
    at.store(rows.inverse_mass, inverse_mass);
    at.store(rows.delta, zero);
    F twist_radius = 0.0F;
    for (int i = 0; i < points; ++i) {
      const Vec3<F> from_center = placed.position[i] - center;
      const Vec3<F> lever{1.0F, dot(from_center, frame.tangent_2),
                          -dot(from_center, frame.tangent_1)};
      const F mass = reciprocal_above(dot(lever, inverse_mass * lever), 1e-30F);
      PointRows& point = rows.points[i];
      at.store(point.lever_1, lever.y);
      at.store(point.lever_2, lever.z);
      at.store(point.mass, select(patch.count > static_cast<float>(i), mass, F(0.0F)));
      at.store(point.separation, placed.separation[i]);
      at.store(point.impulse, warm.normal[i]);
      at.store(point.total, 0.0F);
      twist_radius += placed.weight[i] * sqrt(lever.y * lever.y + lever.z * lever.z);
    }

    const Vec3<F> surface_velocity = b.surface_velocity - a.surface_velocity;
    const Vec3<F> slip = frame.slip(bodies.a, bodies.b) + surface_velocity;
    const F slip_1 = dot(slip, frame.tangent_1);
    const F slip_2 = dot(slip, frame.tangent_2);
    const F slip_twist = dot(bodies.b.angular - bodies.a.angular, frame.normal) * twist_radius;
    const auto sliding =
        slip_1 * slip_1 + slip_2 * slip_2 + slip_twist * slip_twist > sliding_speed * sliding_speed;
    at.store(rows.friction_coefficient,
             sqrt(select(sliding, a.dynamic_friction * b.dynamic_friction,
                         a.static_friction * b.static_friction)));
    at.store(rows.twist_radius, twist_radius);
    at.store(rows.friction, Vec3<F>{dot(warm.friction, frame.tangent_1),
                                    dot(warm.friction, frame.tangent_2), warm.twist});
    at.store(rows.total_friction, zero);
    store_friction_masses(frame, bodies, angular_inverse, rows, at);

    const F rolling = max(a.rolling_friction, b.rolling_friction);
    const F restitution = max(a.restitution, b.restitution);
    const bool has_extras = any(rolling + restitution + length_squared(surface_velocity) > 0.0F);
    for (int lane = 0; lane < lane_count<F>; ++lane) ends[lane].has_extras = has_extras ? 1 : 0;
    if (!has_extras) return;
    ExtraRows& extra = w.extra_rows[row / block_lanes];
    at.store(extra.surface_velocity_1, dot(surface_velocity, frame.tangent_1));
    at.store(extra.surface_velocity_2, dot(surface_velocity, frame.tangent_2));
    at.store(extra.rolling_length, rolling);
    at.store(extra.rolling_1, dot(warm.rolling, frame.tangent_1));
    at.store(extra.rolling_2, dot(warm.rolling, frame.tangent_2));
    at.store(extra.restitution, restitution);
    if (any(restitution > 0.0F)) store_impact_speeds(w, row, frame, bodies, points);
  }

 private:
  /// From B's centre, in the world frame.
  template <class F>
  struct Points {
    Vec3<F> position[max_manifold_points];
    F separation[max_manifold_points];
    F weight[max_manifold_points];
  };

  template <class F>
  KILN_INLINE static Points<F> place_points(const Patch<F>& patch) {
    Points<F> placed;
    for (int i = 0; i < max_manifold_points; ++i) {
      placed.position[i] = patch.points[i].position;
      placed.separation[i] =
          patch.points[i].separation + (patch.shift + dot(patch.tilt, placed.position[i]));
    }
    return placed;
  }

  /// Returns the friction centre: the last step's centre of pressure, or for a new contact the
  /// middle of the nearest points.
  template <class F>
  KILN_INLINE static Vec3<F> weigh_points(const Patch<F>& patch, const PatchImpulses<F>& warm,
                                          int points, Points<F>& placed) {
    F nearest = placed.separation[0];
    F pressure = warm.normal[0];
    for (int i = 1; i < points; ++i) {
      const auto present = patch.count > static_cast<float>(i);
      nearest = select(present, min(nearest, placed.separation[i]), nearest);
      pressure += warm.normal[i];
    }
    const F near = nearest + 0.02F * length(placed.position[0]);
    F sum = 0.0F;
    for (int i = 0; i < points; ++i) {
      const auto touching = patch.count > static_cast<float>(i) && placed.separation[i] <= near;
      placed.weight[i] =
          select(pressure > 1e-20F, warm.normal[i], select(touching, F(1.0F), F(0.0F)));
      sum += placed.weight[i];
    }
    const F share = reciprocal_above(sum, 0.0F);
    Vec3<F> center = placed.position[0];
    for (int i = 0; i < points; ++i) {
      placed.weight[i] = placed.weight[i] * share;
      center += (placed.position[i] - placed.position[0]) * placed.weight[i];
    }
    return center;
  }

  friend class ArticulatedContacts;

  template <class F, class Pair>
  KILN_INLINE static Symmetric3<F> normal_inverse_mass(const ContactFrame<F>& frame,
                                                       const Pair& bodies,
                                                       const Symmetric3<F>& angular_inverse) {
    const Jacobian<F> gap{frame.normal, cross(frame.arm_a, frame.normal),
                          cross(frame.arm_b, frame.normal)};
    const Jacobian<F> change = bodies.response(gap);
    const Vec3<F> spun = change.angular_a + change.angular_b;
    const Vec3<F> tilted = angular_inverse * frame.tangent_1;
    return {.xx = dot(gap, change),
            .yy = dot(frame.tangent_1, tilted),
            .zz = dot(frame.tangent_2, angular_inverse * frame.tangent_2),
            .xy = dot(frame.tangent_1, spun),
            .xz = dot(frame.tangent_2, spun),
            .yz = dot(frame.tangent_2, tilted)};
  }

  template <class F, class Pair>
  KILN_INLINE static void store_friction_masses(const ContactFrame<F>& frame, const Pair& bodies,
                                                const Symmetric3<F>& angular_inverse,
                                                ContactRows& rows, BlockAccess<F> at) {
    const auto slide = [&](const Vec3<F>& t) {
      return Jacobian<F>{t, cross(frame.arm_a, t), cross(frame.arm_b, t)};
    };
    const Jacobian<F> slide_1 = slide(frame.tangent_1);
    const Jacobian<F> slide_2 = slide(frame.tangent_2);
    const Jacobian<F> moved_1 = bodies.response(slide_1);
    const Jacobian<F> moved_2 = bodies.response(slide_2);
    const F raw_11 = dot(slide_1, moved_1);
    const F raw_22 = dot(slide_2, moved_2);
    // Scaled to unit trace, so that no mass overflows. A locked axis would make it singular.
    const F scale = reciprocal_above(raw_11 + raw_22, 1e-30F);
    const F k_11 = raw_11 * scale + 1e-5F;
    const F k_22 = raw_22 * scale + 1e-5F;
    const F k_12 = dot(slide_1, moved_2) * scale;
    const F inverse = scale / (k_11 * k_22 - k_12 * k_12);
    const F half_gap = 0.5F * (k_11 - k_22);
    at.store(rows.slide_mass_11, k_22 * inverse);
    at.store(rows.slide_mass_22, k_11 * inverse);
    at.store(rows.slide_mass_12, -k_12 * inverse);
    at.store(rows.slipping_mass, scale / (0.5F + sqrt(half_gap * half_gap + k_12 * k_12)));
    at.store(rows.twist_from_1, dot(frame.normal, moved_1.angular_a + moved_1.angular_b));
    at.store(rows.twist_from_2, dot(frame.normal, moved_2.angular_a + moved_2.angular_b));
    at.store(rows.twist_mass,
             reciprocal_above(dot(frame.normal, angular_inverse * frame.normal), 1e-30F));
  }

  /// The speed at which each point will arrive, having fallen through its gap: v^2 + 2 a s.
  template <class F>
  KILN_INLINE static void store_impact_speeds(const View& w, std::int32_t row,
                                              const ContactFrame<F>& frame,
                                              const BodyPair<F>& bodies, int points) {
    const ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<F> at{row % block_lanes};
    const auto edge = [&](int lane) {
      return w.contact_edges[slot_of(w.row_ends[row + lane].contact)];
    };
    const auto external_a = gather<F, Twist>(
        [&](int lane) -> auto& { return w.external_delta_v[slot_of(edge(lane).body_a)]; });
    const auto external_b = gather<F, Twist>(
        [&](int lane) -> auto& { return w.external_delta_v[slot_of(edge(lane).body_b)]; });
    const F closing = dot(frame.normal, external_a.linear - external_b.linear) / w.settings.h;
    const Vec3<F> velocity = frame.normal_motion(bodies.a, bodies.b);
    for (int i = 0; i < points; ++i) {
      const PointRows& point = rows.points[i];
      const F speed = max(
          -(velocity.x + velocity.y * at(point.lever_1) + velocity.z * at(point.lever_2)), F(0.0F));
      const F squared = speed * speed + 2.0F * closing * max(at(point.separation), F(0.0F));
      at.store(w.extra_rows[row / block_lanes].impact_speed[i], sqrt(max(squared, F(0.0F))));
    }
    atomic_set(w.row_counters[RowCounter::has_restitution], 1);
  }
};

struct KeepContactImpulses {
  template <class F>
  KILN_INLINE void run(const View& w, std::int32_t row) const {
    prefetch_contacts<F>(w, row, offsetof(Contact, impulses));
    const RowEnds* ends = &w.row_ends[row];
    const ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<F> at{row % block_lanes};
    const Vec3<F> tangent_1 = at(rows.tangent);
    const Vec3<F> tangent_2 = cross(at(rows.normal), tangent_1);
    const Vec3<F> friction = at(rows.friction);
    const F zero = 0.0F;
    Block initial;
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const std::int32_t slot = ends[lane].contact;
      initial.lane[lane] = slot < 0 ? 0 : w.contacts[slot].impulses.initial_penetration;
    }
    PatchImpulses<F> kept{{zero, zero, zero, zero},
                          unsigned_zeros(tangent_1 * friction.x + tangent_2 * friction.y),
                          friction.z + zero,
                          {zero, zero, zero},
                          BlockAccess<F>{0}(initial)};
    const int points = most_points<F>(ends);
    for (int i = 0; i < points; ++i) kept.normal[i] = at(rows.points[i].impulse);
    if (ends[0].has_extras != 0) {
      const ExtraRows& extra = w.extra_rows[row / block_lanes];
      kept.rolling =
          unsigned_zeros(tangent_1 * at(extra.rolling_1) + tangent_2 * at(extra.rolling_2));
    }
    scale_impulses(kept, 1 / w.settings.stored_scale);
    scatter(kept, [&](int lane) {
      return ends[lane].contact >= 0 ? &w.contacts[ends[lane].contact].impulses : nullptr;
    });
    if (w.settings.is_controlled) keep_gaps<F>(w, row, points);
  }

 private:
  /// Makes `nearest + shift` of each patch the gap that its rows end with.
  template <class F>
  KILN_INLINE static void keep_gaps(const View& w, std::int32_t row, int points) {
    const ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<F> at{row % block_lanes};
    const Vec3<F> delta = at(rows.delta);
    F least = 1e3F;
    for (int i = 0; i < points; ++i) {
      const PointRows& point = rows.points[i];
      const F gap =
          at(point.separation) + dot(Vec3<F>{1.0F, at(point.lever_1), at(point.lever_2)}, delta);
      least = select(at(point.mass) > 0.0F, min(least, gap), least);
    }
    Block gaps;
    BlockAccess<F>{0}.store(gaps, least);
    for (int lane = 0; lane < lane_count<F>; ++lane) {
      const std::int32_t slot = w.row_ends[row + lane].contact;
      if (slot >= 0)
        w.contacts[slot].patch.shift = gaps.lane[lane] - w.contacts[slot].patch.nearest + 0.0F;
    }
  }
};

}  // namespace kiln::tgs
