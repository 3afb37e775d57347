// An env's liquids sleep together, and with the bodies that they touch.
#include <algorithm>

#include "simulate/engine/sleep.h"
#include "simulate/systems/elastic/forecast.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// At rest, no particle is this many times faster than the resting speed.
constexpr double fastest_over_mean = 8;

/// The root mean square of a set's speeds at rest: that in a wave a hundredth of a spacing high, or
/// as small a share of the speed at which it would creep [m/s].
double resting_speed_of(const SetParams& set, double gravity) {
  const double wave = sqrt(gravity * set.spacing) + set.spacing;
  return 0.005 * wave / (1 + set.viscosity / (set.density * set.spacing * wave));
}

/// Whether a body may change what the liquids meet in this step.
bool is_restless(const View& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  if (body.rebuilt != 0 || w.woken[slot] != 0) return true;
  return is_moving(body) && (body.type != BodyType::dynamic || body.rest_time < time_to_sleep);
}

bool is_disturbed(const View& w, std::int32_t env) {
  if (!(w.rests[env].gravity == w.envs[env].gravity)) return true;
  if (w.deformables != nullptr &&
      elastic::disturbs_fluid(*w.deformables, env, reach_of_liquids(w, env)))
    return true;
  const std::int32_t first_slot = env * w.sizes.bodies;
  for (std::int32_t slot = first_slot; slot < first_slot + w.sizes.bodies; ++slot) {
    if (w.loads[slot].is_touched != 0 && is_restless(w, slot)) return true;
  }
  const Span<Particle> all = items_of(w.particles, env, w.liquid_sizes.particles);
  const Span<Birth> births = items_of(w.births, env, w.liquid_sizes.particles);
  const double end = static_cast<double>(w.envs[env].step + 1) * w.settings.dt;
  for (const SetParams& set : items_of(w.liquid_sets, env, w.liquid_sizes.sets)) {
    Boundsd bounds = Boundsd::empty();
    for (std::int32_t i = set.particles.first; i < set.particles.end(); ++i) {
      if (all[i].life == Life::alive) bounds = merged(bounds, all[i].position);
      if (all[i].life == Life::unborn && births[i].time < end) return true;
    }
    for (std::int32_t i = env * w.sizes.colliders; i < (env + 1) * w.sizes.colliders; ++i) {
      const Collider& collider = w.colliders[i];
      if (collider.column < 0 || collider.trigger || !groups_collide(set, collider) ||
          !is_restless(w, owner_slot(w, env, collider.column)))
        continue;
      const Boundsf& fat = w.collider_states[i].fat_aabb;
      const Boundsd box =
          inflated(Boundsd{to_double(fat.low), to_double(fat.high)}, 2 * set.spacing);
      const auto is_inside = [&](const Particle& particle) {
        return particle.life == Life::alive &&
               contains(box, {particle.position, particle.position});
      };
      if (overlaps(box, bounds) &&
          std::ranges::any_of(std::span(&all[set.particles.first], set.particles.count), is_inside))
        return true;
    }
  }
  return false;
}

/// Liquid that drifts in free space touches nothing, and must go on drifting.
bool are_at_rest(const View& w, std::int32_t env) {
  const Span<Particle> all = items_of(w.particles, env, w.liquid_sizes.particles);
  double slowest = 1e300;
  bool is_still = true;
  for (const SetParams& set : items_of(w.liquid_sets, env, w.liquid_sizes.sets)) {
    const double limit = resting_speed_of(set, length(w.envs[env].gravity));
    slowest = min(slowest, limit);
    double excess = 0;
    for (const Particle& particle : std::span(&all[set.particles.first], set.particles.count)) {
      if (particle.life != Life::alive) continue;
      const double share = length_squared(particle.velocity) / (limit * limit);
      if (share > fastest_over_mean * fastest_over_mean) return false;
      excess += share - 1;
      is_still = is_still && share == 0;
    }
    if (excess > 0) return false;
  }
  const double fastest_node =
      w.deformables != nullptr ? elastic::fastest_wet_node(*w.deformables, env) : -1;
  if (fastest_node > slowest) return false;
  bool is_held = fastest_node >= 0;
  for (std::int32_t slot = env * w.sizes.bodies; slot < (env + 1) * w.sizes.bodies; ++slot) {
    if (w.loads[slot].is_touched == 0) continue;
    const Body& body = w.bodies[slot];
    const double speed =
        length(body.motion.velocity) + length(body.motion.angular_velocity) * body.radius;
    if (is_moving(body) && (body.type != BodyType::dynamic || speed > slowest)) return false;
    is_held = true;
  }
  return is_held || is_still;
}

}  // namespace

bool stays_asleep(const View& w, std::int32_t env) {
  Rest& rest = w.rests[env];
  if (rest.is_asleep != 0 && is_disturbed(w, env)) rest = {};
  rest.gravity = w.envs[env].gravity;
  return rest.is_asleep != 0;
}

void update_rest(const View& w, std::int32_t env, bool has_drained) {
  if (!w.settings.sleep) return;
  Rest& rest = w.rests[env];
  const auto for_touched_bodies = [&](auto visit) {
    for (std::int32_t slot = env * w.sizes.bodies; slot < (env + 1) * w.sizes.bodies; ++slot) {
      if (w.loads[slot].is_touched != 0 && w.bodies[slot].type == BodyType::dynamic)
        visit(w.bodies[slot]);
    }
  };
  if (rest.is_asleep != 0) {
    bool wakes = has_drained;
    for_touched_bodies([&](Body& body) {
      // The engine clears the force only of a body that has moved.
      body.motion.force = body.motion.torque = {};
      wakes = wakes || body.asleep == 0;
    });
    if (wakes) rest = {};
    return;
  }
  rest.time =
      !has_drained && are_at_rest(w, env) ? rest.time + static_cast<float>(w.settings.dt) : 0;
  if (rest.time < time_to_sleep) return;
  rest.is_asleep = 1;
  if (w.deformables != nullptr) elastic::sleep_with_fluid(*w.deformables, env);
  for (Particle& particle : items_of(w.particles, env, w.liquid_sizes.particles)) {
    particle.velocity = {};
    particle.gradient = {};
  }
  for_touched_bodies([&](Body& body) {
    body.rest_time = time_to_sleep;
    atomic_set(w.counters[Counter::sleep_pending], 1);
  });
}

}  // namespace kiln::liquid
