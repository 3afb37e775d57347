// The distances that steer collision. Each follows the size of the smaller collider, so that
// gravel and boulders behave alike.
#pragma once

#include "simulate/engine/contact.h"

namespace kiln {

/// A fat AABB holds this many steps of motion, and fewer for a body that is among others.
inline constexpr float fat_aabb_steps = 3;
inline constexpr float touching_fat_aabb_steps = 1.25F;
/// Shares of the size: how much room a fat AABB has besides, and how much more makes it shrink.
inline constexpr float fat_aabb_slack = 0.06F;
inline constexpr float fat_aabb_excess = 0.15F;

/// A manifold is reused while the pair has moved by less than this share of the size and has
/// turned by less than this angle [rad]. Round shapes roll off their points, so they get less.
inline constexpr float reuse_share = 0.02F;
inline constexpr float rounded_reuse_share = 0.0005F;
inline constexpr float reuse_angle = 0.005F;

/// A pair that closes by more than this share of its size in a step is swept.
inline constexpr float fast_share = 0.5F;

/// The inner radius, but no less than a share of the outer, since a sliver has next to none [m].
KILN_INLINE float tolerance_size(const Collider& collider) {
  return is_convex(collider.shape) || collider.is_custom
             ? max(collider.inner_radius, 0.1F * collider.outer_radius)
             : 0.5F;
}

/// Shapes this near get a contact even if they are not closing [m].
KILN_INLINE float contact_margin(float size) { return min(0.03F * size, 0.02F); }

/// How much farther than its velocity says a body can fall in one step [m].
KILN_INLINE float gravity_drop(const Envs& w, const Env& env) {
  const auto dt = static_cast<float>(w.settings.dt);
  return (abs(env.gravity.x) + abs(env.gravity.y) + abs(env.gravity.z)) * dt * dt;
}

}  // namespace kiln
