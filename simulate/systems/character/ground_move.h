// How a character gets out of overlaps, follows the ground and takes steps.
//
// Steps and drops are measured between the points that it stands on, not by its feet, so a
// capsule's round bottom climbs no higher than a box's flat one.
#pragma once

#include "simulate/systems/character/mover.h"

namespace kiln::character {

/// Moves a deeply penetrating character to the nearest free place: straight out of the deepest
/// surface, or else on one of ten rays, up first. Returns whether there is one.
KILN_ROUTINE bool escape_deep_penetration(Mover& mover, const ProbeHit& deepest) {
  constexpr int rings = 16;
  Probe bare = mover.probe;
  bare.skin = 0;
  const auto try_place = [&](const Vec3d& offset) {
    ProbeHit touch;
    if (find_deepest_overlap(*mover.w, bare, mover.position + offset, touch)) return false;
    mover.position += offset;
    return true;
  };
  if (deepest.normal.z > -0.5 &&
      try_place(deepest.normal * (mover.params->contact_offset - deepest.separation))) {
    return true;
  }
  const Vec3d rays[] = {{0, 0, 1}, {1, 0, 0},  {-1, 0, 0}, {0, 1, 0},   {0, -1, 0},
                        {1, 1, 0}, {-1, 1, 0}, {1, -1, 0}, {-1, -1, 0}, {0, 0, -1}};
  const double spacing = max(mover.params->height, 2 * mover.params->radius) / 12.0;
  for (int ring = 1; ring <= rings; ++ring) {
    for (const Vec3d& ray : rays) {
      if (try_place(normalized(ray) * (ring * spacing))) return true;
    }
  }
  return false;
}

/// Depenetration: restores the contact offset, from the deepest surface first. It slides out, so
/// that one surface cannot push it through another. A dynamic body pushes it only from below.
KILN_ROUTINE void depenetrate(Mover& mover) {
  constexpr int rounds = 4;
  const CharacterParams& params = *mover.params;
  Probe probe = mover.probe;
  probe.skin *= 1 - 1.5F * skin_tolerance;
  probe.facing = {0, 0, 1};
  probe.least_facing = params.slope_cosine;
  ProbeHit touch;
  for (int i = 0; i < rounds && find_deepest_overlap(*mover.w, probe, mover.position, touch); ++i) {
    const bool is_deep = i == 0 && mover.w->colliders[touch.collider].is_static &&
                         touch.separation < -0.25F * min(2 * params.radius, params.height);
    if (is_deep && escape_deep_penetration(mover, touch)) continue;
    mover.slide(touch.normal * (params.contact_offset - touch.separation));
  }
}

/// One step's walk by a character that stands on the ground.
class GroundMove {
 public:
  KILN_INLINE GroundMove(const Mover& start, const CharacterState& state)
      : start_(start),
        params_(*start.params),
        state_(state),
        ground_height_(start.position.z + state.ground_point.z),
        slack_(5 * start.skin_slack()) {}

  /// The result is in the air if the ground ended.
  KILN_ROUTINE Mover take(const Vec3d& path) const {
    Mover best = start_;
    best.walk(path);
    snap(best, ground_height_);
    if (!best.blocked || params_.step_height == 0 || prefers_pushing(best.pushed)) return best;

    // A lower lift passes under a lintel that a full one would meet.
    const double base =
        max(best.ground_state == GroundState::ground ? best.ground.point.z : ground_height_,
            ground_height_);
    for (int halvings = 0; halvings < 3; ++halvings) {
      Mover lifted = start_;
      ProbeHit ceiling;
      lifted.advance(upward((params_.step_height + slack_) / (1 << halvings)), ceiling);
      lifted.walk(path);
      if (!gets_further(lifted, best, path)) continue;
      snap(lifted, base);
      if (lifted.ground_state == GroundState::sliding || !gets_further(lifted, best, path))
        continue;
      if (lifted.ground_state == GroundState::ground && lifted.ground.point.z > highest(base))
        continue;
      lifted.pushed = best.pushed;
      return lifted;
    }
    return best;
  }

 private:
  KILN_INLINE double highest(double base) const { return base + params_.step_height + slack_; }

  /// It steps onto a body that is lighter than itself only once that has failed to give way.
  KILN_INLINE bool prefers_pushing(const ProbeHit& touch) const {
    constexpr float patience = 0.1F;  // s
    if (touch.collider < 0 || state_.push.stalled_time > patience) return false;
    const Colliders& w = *start_.w;
    return w.colliders[touch.collider].column != state_.ground_column &&
           w.bodies[collider_body(w, start_.probe.env, touch.collider)].mass < params_.mass;
  }

  KILN_INLINE static bool gets_further(const Mover& a, const Mover& b, const Vec3d& path) {
    return dot(a.position - b.position, path) > 1e-4 * length_squared(path);
  }

  /// Takes back what the walk rose, and goes down by up to the snap distance to find the ground.
  /// If there is none, it stays as it was, and its ground state says whether it met a steep face.
  KILN_ROUTINE void snap(Mover& mover, double base) const {
    const double risen = max(mover.position.z - start_.position.z, 0.0);
    Mover lowered = mover;
    const double reach = risen + params_.snap_distance + params_.contact_offset;
    lowered.descend(reach, prefers_pushing(mover.pushed) ? -unlimited : highest(base));
    const bool dropped = lowered.position.z < start_.position.z - params_.contact_offset &&
                         lowered.ground.point.z < ground_height_ - params_.snap_distance - slack_;
    if (lowered.ground_state == GroundState::ground && !dropped) {
      mover = lowered;
    } else {
      mover.ground_state =
          lowered.ground_state == GroundState::air ? GroundState::air : GroundState::sliding;
    }
  }

  const Mover& start_;
  const CharacterParams& params_;
  const CharacterState& state_;
  double ground_height_;  ///< The height of the point that it stood on [m].
  double slack_;          ///< A tolerance, so that a step of exactly the step height counts [m].
};

}  // namespace kiln::character
