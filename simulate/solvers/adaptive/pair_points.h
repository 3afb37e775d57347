// Keeps each pair's points up to date through the sub-steps, and carries their warm start along.
#pragma once

#include "simulate/solvers/adaptive/contact_rows.h"
#include "simulate/solvers/adaptive/seams.h"

namespace kiln::adaptive {

/// Calls `visit(slot, parts)` for the first manifold of each pair. The others follow it in the
/// list.
template <class Visit>
KILN_INLINE void for_whole_pairs(const IslandSolve& s, Visit visit) {
  for (std::int32_t i = 0; i < s.pairs.size;) {
    const int parts = part_count(s.w.contacts[s.pairs[i]]);
    visit(s.pairs[i], Span<const std::int32_t>{&s.pairs[i], parts});
    i += parts;
  }
}

/// How far the pair is expected to close in an interval [m].
KILN_INLINE double expected_approach(const IslandSolve& s, const PairWork& pair,
                                     const PairPlaces& at, double h) {
  const Vec6 a = s.velocity(pair.body_a);
  const Vec6 b = s.velocity(pair.body_b);
  const Vec3d velocity = point_velocity(b, at.b.arm) - point_velocity(a, at.a.arm);
  const Vec3d acceleration =
      s.acceleration(pair.body_b).linear() - s.acceleration(pair.body_a).linear();
  const double angle_a = length(a.angular()) * h;
  const double angle_b = length(b.angular()) * h;
  const bool has_plane = pair.now.patch.count > 0 && at.is_convex_pair();
  const Vec3d path = (velocity + acceleration * (0.5 * h)) * h;
  const double swerve = 0.5 * (min(angle_a * angle_a, 4.0) * length(at.a.arm) +
                               min(angle_b * angle_b, 4.0) * length(at.b.arm));
  return (has_plane ? max(-dot(path, to_double(pair.now.patch.normal)), 0.0) : length(path)) +
         swerve + turning_approach(at, angle_a, angle_b);
}

/// A cheap bound on how far the pair closes in an interval at these velocities, which Node::swing
/// must go with [m].
KILN_INLINE double most_approach(const IslandSolve& s, const PairWork& pair, const Vec6& a,
                                 const Vec6& b, double h) {
  if (s.is_kinematic(min(pair.body_a, pair.body_b))) return unbounded;
  const auto swing = [&](BodyEnd end) { return is_writable(end) ? s.node(end).swing : 0; };
  return (length((b - a).linear()) + swing(pair.body_a) + swing(pair.body_b)) * h;
}

/// Points within this of closing are kept, however the bodies move [m].
KILN_INLINE double near_margin(const PairWork& pair) { return 3 * pair.tolerance; }

KILN_INLINE double least_clearance(const IslandSolve& s, Span<const std::int32_t> parts,
                                   const PairPlaces& at, When when) {
  double least = unbounded;
  for (const std::int32_t slot : parts) {
    const Collision& collision = collision_at(s.w.pair_work[slot], when);
    least = min(least, clearance_of(collision, drift_since(collision, at)));
  }
  return least;
}

/// Collides the pair unless its manifolds are current.
KILN_INLINE bool refresh(const IslandSolve& s, Span<const std::int32_t> parts, const PairPlaces& at,
                         double reach, When when) {
  const PairWork& first = s.w.pair_work[parts[0]];
  const Collision& latest = collision_at(first, when);
  if (is_current(s.w.contacts[parts[0]], latest, drift_since(latest, at), reach)) return false;
  // A longer look at a pair that is apart spares it the next few collisions.
  const bool was_far = at.is_convex_pair() && latest.range >= 0 && latest.patch.count == 0;
  Collision* out[max_mesh_manifolds] = {};
  for (std::int32_t i = 0; i < parts.size; ++i) {
    PairWork& pair = s.w.pair_work[parts[i]];
    if (when == When::end && !pair.has_next) pair.next = pair.now;
    pair.has_next = when == When::end;
    out[i] = when == When::end ? &pair.next : &pair.now;
  }
  collide_pair(s.w, at, was_far ? 4 * reach + 0.2 * first.size : 1.3 * reach + 0.02 * first.size,
               out);
  return true;
}

/// Gives each point the nearest of `found` as its match, if one is near enough. `turn_a` and
/// `turn_b` are the bodies' turns since the points' start, with which a corner moves.
KILN_ROUTINE void match_points(PairWork& pair, const PointGeometry* found, int found_count,
                               double radius, const Quatd& turn_a, const Quatd& turn_b) {
  for (int i = 0; i < pair.count; ++i) pair.points[i].match = -1;
  if (pair.count == 0 || found_count == 0 ||
      dot(pair.points[0].start.normal, found[0].normal) < 0.7)
    return;
  if (pair.count == 1 && found_count == 1) {
    pair.points[0].match = 0;
    return;
  }
  double distances[max_pair_points][max_manifold_points];
  for (int i = 0; i < pair.count; ++i) {
    const PointGeometry& start = pair.points[i].start;
    const Vec3d on_a = rotate(turn_a, start.arm_a);
    const Vec3d on_b = rotate(turn_b, start.arm_b);
    for (int j = 0; j < found_count; ++j) {
      distances[i][j] =
          min(min(length_squared(found[j].arm_b - on_b), length_squared(found[j].arm_a - on_a)),
              length_squared(found[j].arm_b - start.arm_b));
    }
  }
  for (std::uint32_t taken = 0;;) {
    double least = 0.16 * radius * radius;
    int best = -1;
    int best_found = 0;
    for (int i = 0; i < pair.count; ++i) {
      for (int j = 0; j < found_count && pair.points[i].match < 0; ++j) {
        if ((taken >> j & 1U) != 0 || !(distances[i][j] < least)) continue;
        least = distances[i][j];
        best = i;
        best_found = j;
      }
    }
    if (best < 0) return;
    pair.points[best].match = best_found;
    taken |= 1U << best_found;
  }
}

/// Replaces the points by `found`. Each takes the warm start of the points that matched it, or else
/// lay nearest to it.
KILN_ROUTINE void replace_points(PairWork& pair, const PointGeometry* found, int found_count) {
  double forces[max_manifold_points] = {};
  Vec3d frictions[max_manifold_points] = {};
  for (int i = 0; i < pair.count; ++i) {
    const ContactPoint& point = pair.points[i];
    if (!(point.force > 0) || found_count == 0 || dot(point.start.normal, found[0].normal) < 0.7)
      continue;
    int target = point.match;
    double least = unbounded;
    for (int j = 0; j < found_count && point.match < 0; ++j) {
      const double distance = length_squared(found[j].arm_b - point.start.arm_b);
      if (found[j].gap > pair.tolerance || !(distance < least)) continue;
      least = distance;
      target = j;
    }
    if (target < 0) continue;
    forces[target] += point.force;
    frictions[target] += point.friction;
  }
  pair.count = found_count;
  for (int j = 0; j < found_count; ++j) {
    ContactPoint& point = pair.points[j];
    point.start = found[j];
    point.force = forces[j];
    point.friction = frictions[j];
    point.is_active = false;
  }
}

/// Whether the pair's known clearance will last for `h`. If so, it becomes the sub-step's.
KILN_INLINE bool stays_apart(const IslandSolve& s, Span<const std::int32_t> parts, double h) {
  const PairWork& first = s.w.pair_work[parts[0]];
  const auto mean_of = [&](BodyEnd end) {
    return s.velocity(end) + s.acceleration(end) * (0.5 * h);
  };
  const double reach =
      most_approach(s, first, mean_of(first.body_a), mean_of(first.body_b), h) + near_margin(first);
  if (!(first.known_clearance > reach)) return false;
  for (const std::int32_t part : parts) {
    s.w.pair_work[part].clearance = first.known_clearance;
    s.w.pair_work[part].reach = reach;
  }
  return true;
}

/// Makes sure that each pair which may touch within `h` has its points, at the bodies' present
/// poses.
KILN_ROUTINE void find_near_pairs(const IslandSolve& s, double h, bool has_moved) {
  const bool may_skip = s.time > 0 && !has_moved;
  for (std::int32_t i = 0; i < s.bodies.size && may_skip; ++i) {
    Node& node = s.node(s.bodies[i]);
    node.swing = length(node.now.velocity.angular()) * node.radius;
  }
  for_whole_pairs(s, [&](std::int32_t slot, Span<const std::int32_t> parts) {
    PairWork& first = s.w.pair_work[slot];
    if (!may_skip) first.known_clearance = 0;
    if (!first.is_near && first.known_clearance > 0 && stays_apart(s, parts, h)) return;
    const PairPlaces at = places_at(s, slot, When::start);
    const double reach = expected_approach(s, first, at, h) + near_margin(first);
    double clearance = least_clearance(s, parts, at, When::start);
    const bool is_new = !(clearance > reach) && refresh(s, parts, at, reach, When::start);
    if (is_new) clearance = least_clearance(s, parts, at, When::start);
    for (const std::int32_t part : parts) {
      PairWork& pair = s.w.pair_work[part];
      pair.is_stale = is_new || has_moved || !pair.is_near;
      pair.is_near = !(clearance > reach);
      pair.clearance = clearance;
      pair.reach = reach;
      if (!pair.is_near) pair.count = 0;
    }
  });
  for (const std::int32_t slot : s.pairs) {
    PairWork& pair = s.w.pair_work[slot];
    if (!pair.is_near || !pair.is_stale) continue;
    const PairPlaces at = places_at(s, slot, When::start);
    PointGeometry found[max_manifold_points];
    const int count =
        is_on_seam(s, slot, at, When::start) ? 0 : present_points(pair.now, at, found);
    match_points(pair, found, count, at.collider_b.outer_radius, Quatd::identity(),
                 Quatd::identity());
    replace_points(pair, found, count);
  }
}

KILN_INLINE double nearest_gap(const PairWork& pair) {
  double nearest = unbounded;
  for (int i = 0; i < pair.count; ++i) nearest = min(nearest, pair.points[i].start.gap);
  return nearest;
}

/// The rate at which a point's gap opens [m/s].
KILN_INLINE double opening_speed(const IslandSolve& s, const PairWork& pair,
                                 const ContactPoint& point) {
  return dot(point.start.normal,
             relative_at(point.start, s.velocity(pair.body_a), s.velocity(pair.body_b)));
}

/// Adds a point's impulse to the step's, at the nearest place that the pair has recorded.
KILN_ROUTINE void add_to_totals(const IslandSolve& s, std::int32_t slot, const PointGeometry& at,
                                When when, double normal, const Vec3d& friction) {
  PairWork& pair = s.w.pair_work[slot];
  if (!s.w.keeps_impulses || (normal == 0 && friction == Vec3d{})) return;
  pair.total_impulse += at.normal * normal + friction;
  pair.total_normal += at.normal * normal;
  const Contact& contact = s.w.contacts[slot];
  int best = -1;
  float least = pair.total_count < max_manifold_points && normal > 0
                    ? 0.0025F * contact.radius_b * contact.radius_b
                    : unlimited;
  for (int i = 0; i < pair.total_count; ++i) {
    const float distance = length_squared(pair.totals[i].arm_b - to_float(at.arm_b));
    if (!(distance < least)) continue;
    least = distance;
    best = i;
  }
  if (best >= 0) {
    pair.totals[best].impulse += normal;
  } else if (normal > 0 && pair.total_count < max_manifold_points) {
    const Vec3d position =
        s.state(pair.body_a, when).center + at.arm_a - s.w.placed[contact.collider_a].position;
    pair.totals[pair.total_count++] = {normal, to_float(position), to_float(at.arm_b),
                                       static_cast<float>(at.gap)};
  }
}

}  // namespace kiln::adaptive
