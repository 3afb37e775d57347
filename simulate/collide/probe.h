// Moves a convex shape against all the colliders of an env. Characters and wheels feel their way
// with it.
#pragma once

#include <cstdint>

#include "simulate/arrays.h"

namespace kiln {

struct Probe {
  Shape shape;
  Quatf orientation;
  std::int32_t env;
  std::int32_t owner;  ///< A collider of the world, whose filter it takes and whose body it skips.
  float skin = 0;      ///< The gap that it keeps from every surface [m].
  std::int32_t ignored_body = -1;  ///< A slot.
  /// It passes through a surface whose normal, dotted with `facing`, is below `least_facing`.
  Vec3f facing{};
  float least_facing = -1;
};

/// The share of its skin that a probe gives up to pass a surface that it only skims. So a seam or a
/// sliver that lies in a floor or a wall is never met.
inline constexpr float skin_give = 0.02F;

/// World frame.
struct Touch {
  double fraction;   ///< Of the path.
  Vec3d point;       ///< On the surface.
  Vec3d normal;      ///< Out of the surface.
  float separation;  ///< The skin, or less if the probe began nearer than that [m].
  std::int32_t collider;
};

/// Finds the first surface that blocks the path. One that the probe touches already blocks only a
/// path that goes deeper. Another character may be coming the other way, so it is met half way.
KILN_HOST_DEVICE bool cast_probe(const Arrays& w, const Probe& probe, const Vec3d& start,
                                 const Vec3d& path, Touch& touch);

/// Finds the surface that lies deepest within the skin. Here `facing` filters only dynamic bodies,
/// and of two characters only the later one finds the other.
KILN_HOST_DEVICE bool find_intrusion(const Arrays& w, const Probe& probe, const Vec3d& position,
                                     Touch& touch);

/// Whether plug-ins' rules let the collider `owner` touch that. They may change the frictions.
/// It is the host's alone.
bool rules_keep_touch(const Arrays& w, std::int32_t owner, const Touch& touch,
                      float& static_friction, float& dynamic_friction);

/// Whether a column of env `env` is a character's.
KILN_INLINE bool is_character(const Arrays& w, std::int32_t env, std::int32_t column) {
  const std::int32_t count = w.sizes.characters;
  if (count == 0) return false;
  const std::int32_t first = w.character_params[env * count].column;
  return column >= first && column < first + count;
}

KILN_INLINE std::int32_t collider_body(const Arrays& w, std::int32_t env, std::int32_t collider) {
  return carrier_slot(w, env, w.colliders[collider].column);
}

KILN_INLINE Vec3f point_velocity(const Body& body, const Vec3d& point) {
  return body.motion.velocity + cross(body.motion.angular_velocity, to_float(point - body.center));
}

}  // namespace kiln
