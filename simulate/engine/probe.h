// A convex shape that is swept against the colliders of an env, as characters and wheels are.
// probe_search.h has the sweeps.
#pragma once

#include <cstdint>

#include "simulate/engine/colliders.h"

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

/// The share of its skin that a probe gives up to pass a surface that it only grazes. So a seam or
/// a sliver that lies in a floor or a wall is never hit.
inline constexpr float skin_tolerance = 0.02F;

/// Where a probe's sweep or overlap finds a surface. World frame.
struct ProbeHit {
  double fraction;   ///< The time of impact, as a fraction of the path.
  Vec3d point;       ///< On the surface.
  Vec3d normal;      ///< Out of the surface.
  float separation;  ///< The skin, or less if the probe began nearer than that [m].
  std::int32_t collider;
};

/// What contact rules say of a probe's hits. It runs on the host alone.
class ProbeFilter {
 public:
  /// Whether the collider `owner` may make this contact. It may change the frictions.
  virtual bool keeps(std::int32_t owner, const ProbeHit& touch, float& static_friction,
                     float& dynamic_friction) const = 0;

 protected:
  ~ProbeFilter() = default;
};

inline bool rules_keep_hit(const Colliders& w, std::int32_t owner, const ProbeHit& touch,
                           float& static_friction, float& dynamic_friction) {
  if (!w.colliders[owner].has_rule && !w.colliders[touch.collider].has_rule) return true;
  return w.probe_filter->keeps(owner, touch, static_friction, dynamic_friction);
}

KILN_INLINE std::int32_t collider_body(const Colliders& w, std::int32_t env,
                                       std::int32_t collider) {
  return owner_slot(w, env, w.colliders[collider].column);
}

KILN_INLINE Vec3f point_velocity(const Body& body, const Vec3d& point) {
  return body.motion.velocity + cross(body.motion.angular_velocity, to_float(point - body.center));
}

}  // namespace kiln
