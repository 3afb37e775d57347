// Finds what was inside a trigger during the latest step, though it may be at neither of its ends.
//
// No solver keeps a body's path, so it is rebuilt from the two end poses and the first velocity.
// Conservative advancement (Mirtich 1996) then walks along it. It holds from Phase::sense until
// the next step, and changes no state.
#pragma once

#include "simulate/engine/keyframes.h"
#include "simulate/engine/new_pairs.h"
#include "simulate/engine/patch_update.h"

namespace kiln {

/// A collider's path, over the fraction t of the step. Its body turns evenly. The centre of mass
/// goes straight to an impact and straight on from there, or else along a parabola. World frame.
class ColliderPath {
 public:
  KILN_HOST_DEVICE ColliderPath(const Colliders& w, std::int32_t index) : index_(index) {
    const Collider& collider = w.colliders[index];
    const Placed& placed = w.placed[index];
    slot_ = owner_slot(w, index / w.sizes.colliders, collider.column);
    const Body& body = w.bodies[slot_];
    first_orientation_ = to_double(placed.orientation);
    const Quatf first = placed.orientation * conjugate(collider.pose.orientation);
    arm_ = to_double(rotate(first, collider.pose.position - body.local_center));
    first_center_ = placed.position - arm_;
    if (body.type == BodyType::fixed) return;
    travel_ = first_velocity_ = last_velocity_ = body.center - first_center_;

    // The poses do not show whole turns, but the spin does.
    const Quatd turn = to_double(body.motion.orientation) * conjugate(to_double(first));
    const Vec3d spin = to_double(body.motion.angular_velocity) * w.settings.dt;
    const Vec3d rest = rotation_vector(turn * conjugate(from_rotation_vector(spin)));
    const bool follows_spin = length(spin) > 2 && length(rest) < 1;
    spin_ = follows_spin ? spin : Vec3d{};
    turn_ = follows_spin ? rest : rotation_vector(turn);
    const double radius = min(collider.outer_radius, 1e4F) - collider.shape.margin;
    turning_reach_ = (length(spin_) + length(turn_)) * (length(arm_) + radius);
  }

  /// Bends the path, which is straight until then, unless that moves it by less than `precision`.
  KILN_HOST_DEVICE void bend(const Colliders& w, double precision) {
    if (w.bodies[slot_].type != BodyType::dynamic) return;
    const Vec3d planned = to_double(w.placed[index_].sweep) - cross(spin_ + turn_, arm_);
    const double deviation = length(travel_ - planned);
    if (!(deviation > precision)) return;
    const double impact = first_impact(w);
    if (impact < 1) {
      impact_ = impact;
      first_velocity_ = planned;
      last_velocity_ = (travel_ - planned * impact) / (1 - impact);
    } else if (deviation < 0.6 * length(travel_)) {
      first_velocity_ = planned;
      last_velocity_ = travel_ * 2.0 - planned;
    }
  }

  /// The pose of the collider's centre.
  KILN_HOST_DEVICE Posed at(double t) const {
    const Vec3d change = last_velocity_ - first_velocity_;
    const Vec3d moved =
        first_velocity_ * t + change * (impact_ < 1 ? max(t - impact_, 0.0) : 0.5 * t * t);
    const Quatd turn = from_rotation_vector(turn_ * t) * from_rotation_vector(spin_ * t);
    return {first_center_ + moved + rotate(turn, arm_), turn * first_orientation_};
  }

  /// Bounds on the speed of any point, along a unit vector and in all [m a step].
  KILN_INLINE double speed_along(const Vec3d& direction) const {
    return max(dot(direction, first_velocity_), dot(direction, last_velocity_)) + turning_reach_;
  }
  KILN_INLINE double speed() const {
    return max(length(first_velocity_), length(last_velocity_)) + turning_reach_;
  }

 private:
  /// When the body would first have hit something, if all had gone straight on; or 1.
  KILN_HOST_DEVICE double first_impact(const Colliders& w) const {
    const std::int32_t env = index_ / w.sizes.colliders;
    const Range own = w.body_params[env * w.sizes.bodies + w.colliders[index_].column].colliders;
    float first = 1;
    for (std::int32_t i = own.first; i < own.end(); ++i) {
      const std::int32_t self = env * w.sizes.colliders + i;
      const Collider& collider = w.colliders[self];
      const Placed& placed = w.placed[self];
      if (collider.trigger || !is_convex(collider.shape)) continue;
      query_bvh<float>(w, env, w.collider_states[self].fat_aabb, [&](std::int32_t other) {
        const Collider& obstacle = w.colliders[other];
        const Placed& target = w.placed[other];
        if (obstacle.trigger || !can_collide(collider, placed.body, obstacle, target.body) ||
            are_links_ignored(w, collider.column, obstacle.column)) {
          return;
        }
        const Posef pose =
            relative_pose(target.position, target.orientation, placed.position, placed.orientation);
        Hit hit;
        if (sweep(w.geometry, obstacle.shape, collider.shape,
                  between_shapes(obstacle, collider, pose),
                  unrotate(target.orientation, placed.sweep - target.sweep),
                  {.ignore_touching = true}, hit)) {
          first = min(first, hit.fraction);
        }
      });
    }
    return first;
  }

  std::int32_t index_, slot_;
  Vec3d first_center_;  ///< Of mass.
  Quatd first_orientation_;
  Vec3d arm_;  ///< From there to the collider's centre, at the start [m].
  Vec3d travel_{}, first_velocity_{}, last_velocity_{};  ///< [m a step]
  Vec3d spin_{}, turn_{};                                ///< Applied in this order [rad a step].
  double turning_reach_ = 0;                             ///< [m]
  double impact_ = 1;
};

/// Whether two colliders overlap at the end of the step. B must be convex.
KILN_INLINE bool ends_overlapping(const Colliders& w, std::int32_t index_a, std::int32_t index_b) {
  const std::int32_t env = index_a / w.sizes.colliders;
  const Collider& a = w.colliders[index_a];
  const Collider& b = w.colliders[index_b];
  const Posed at_a = collider_pose(w.bodies[owner_slot(w, env, a.column)], a);
  const Posed at_b = collider_pose(w.bodies[owner_slot(w, env, b.column)], b);
  const Posef pose = relative_pose(at_a.position, to_float(at_a.orientation), at_b.position,
                                   to_float(at_b.orientation));
  return overlap(w.geometry, a.shape, b.shape, between_shapes(a, b, pose));
}

/// Whether Colliders::placed and the body show where a collider began and ended the latest step.
KILN_INLINE bool has_path(const Colliders& w, std::int32_t index) {
  const std::int32_t column = w.colliders[index].column;
  const std::int32_t env = index / w.sizes.colliders;
  if (column < 0 || w.placed[index].flags == 0) return false;
  const Body& body = w.bodies[owner_slot(w, env, column)];
  return body.type != BodyType::absent && body.rebuilt != teleported;
}

/// Whether two colliders overlapped within the step. B must be convex. It may miss an overlap
/// that is never as deep as a twentieth of the smaller one's inner radius.
KILN_HOST_DEVICE inline bool paths_overlap(const Colliders& w, std::int32_t index_a,
                                           std::int32_t index_b) {
  constexpr int steps_at_one_precision = 256;
  if (!has_path(w, index_a) || !has_path(w, index_b)) return false;
  const Collider& a = w.colliders[index_a];
  const Collider& b = w.colliders[index_b];
  double precision = 0.05 * min(tolerance_size(a), tolerance_size(b));
  ColliderPath path_a(w, index_a);
  ColliderPath path_b(w, index_b);
  path_a.bend(w, precision);
  path_b.bend(w, precision);
  const double speed = path_a.speed() + path_b.speed();
  if (!(speed > precision && precision > 0)) return false;
  double t = 0;
  for (int step = 1; t < 1; ++step) {
    const Posed at_a = path_a.at(t);
    const Posed at_b = path_b.at(t);
    const Posef pose = relative_pose(at_a.position, to_float(at_a.orientation), at_b.position,
                                     to_float(at_b.orientation));
    Distance gap;
    if (!distance(w.geometry, a.shape, b.shape, between_shapes(a, b, pose),
                  static_cast<float>(speed * (1 - t)), gap)) {
      return false;
    }
    // Shapes that only touch, and slide along each other, must not meet by rounding.
    if (gap.separation < -0.01 * precision) return true;
    const Vec3d normal = rotate(at_a.orientation, to_double(gap.normal));
    const double closing = a.shape.type == ShapeType::mesh
                               ? speed
                               : path_a.speed_along(normal) + path_b.speed_along(-normal);
    if (!(closing > 0)) return false;
    t += max(double{gap.separation}, precision) / closing;
    if (step % steps_at_one_precision == 0) precision *= 2;
  }
  return false;
}

/// Whether a trigger's pair overlapped within the step, but at neither of its ends.
KILN_INLINE bool has_crossed(const Colliders& w, const Contact& contact) {
  return contact.collider_a >= 0 &&
         (contact.flags & (Contact::trigger | Contact::inside | Contact::was_inside)) ==
             Contact::trigger &&
         paths_overlap(w, contact.collider_a, contact.collider_b);
}

/// A collider that is struck may leave its fat AABB, and reach what it has no pair with. Calls
/// `visit(other)` for each trigger that it crossed so, or for a trigger, each collider.
template <class Visit>
KILN_INLINE void for_unpaired_crossings(const Colliders& w, std::int32_t index, Visit visit) {
  if (!has_path(w, index) || w.colliders[index].is_static) return;
  const std::int32_t env = index / w.sizes.colliders;
  const Collider& collider = w.colliders[index];
  const Posed last = collider_pose(w.bodies[owner_slot(w, env, collider.column)], collider);
  const Quatf orientation = to_float(last.orientation);
  const Vec3f origin = to_float(last.position) - rotate(orientation, collider.center);
  const Boundsf local = shape_bounds(w.geometry, collider.shape, orientation);
  const Boundsf reached{local.low + origin, local.high + origin};
  const Boundsf& fat_aabb = w.collider_states[index].fat_aabb;
  if (contains(fat_aabb, reached)) return;
  query_bvh<float>(w, env, merged(fat_aabb, reached), [&](std::int32_t other) {
    if (collider.trigger == w.colliders[other].trigger ||
        overlaps(fat_aabb, w.collider_states[other].fat_aabb) ||
        !can_collide(collider, w.placed[index].body, w.colliders[other], w.placed[other].body)) {
      return;
    }
    const std::int32_t a = is_convex(collider.shape) ? other : index;
    const std::int32_t b = is_convex(collider.shape) ? index : other;
    // What ends inside gets its pair in the next step, and enters then.
    if (paths_overlap(w, a, b) && !ends_overlapping(w, a, b)) visit(other);
  });
}

}  // namespace kiln
