// A step of an env's liquids. Particles carry mass and momentum, and a grid solves
//
//   du/dt = g + (div stress - grad p) / density,    div u = 0,    p >= -cohesion
//
// together with the bodies that they touch (pressure.cpp). It comes before the rigid-body solve,
// which gets the mean force on each body. Once that has moved them, particles make way for where
// they really are.
#include <algorithm>
#include <cmath>

#include "core/elementary.h"
#include "simulate/engine/keyframes.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

void bind_pool(Pool& pool, const View& w, std::int32_t env, Crew crew) {
  pool.w = &w;
  pool.crew = crew;
  pool.env = env;
  pool.sets = items_of(w.liquid_sets, env, w.liquid_sizes.sets);
  pool.births = items_of(w.births, env, w.liquid_sizes.particles);
  pool.particles = items_of(w.particles, env, w.liquid_sizes.particles);
  pool.gravity = to_double(w.envs[env].gravity);
  pool.clock = static_cast<double>(w.envs[env].step) * w.settings.dt;
  pool.time = 0;
}

void begin_pool(Pool& pool, std::int32_t first) {
  pool.members.clear();
  pool.markers.clear();
  pool.cell = pool.heaviest = pool.tension = 0;
  pool.lightest = pool.rest_offset = 1e300;
  for (std::int32_t index = first; index < pool.sets.size; ++index) {
    const SetParams& set = pool.sets[index];
    if (set.pool != first) continue;
    pool.members.push_back(index);
    pool.cell = max(pool.cell, 2 * set.spacing);
    pool.rest_offset = min(pool.rest_offset, set.rest_offset);
    pool.lightest = min(pool.lightest, set.density);
    pool.heaviest = max(pool.heaviest, set.density);
    pool.tension = max(pool.tension, set.tension);
  }
  // No wall of a scene in round numbers should pass exactly through a point.
  pool.origin = pool.sets[first].corner + Vec3d{1.414e-5, 1.732e-5, 2.236e-5} * pool.cell;
  pool.movers.all.clear();
  pool.movers.rows.clear();
  pool.movers.of_column.assign(pool.w->sizes.bodies, -1);
  pool.movers.lacks_rows = false;
  begin_soft_walls(pool);
}

/// Places a particle at its emitter if it is new, and gives it the velocity of the jet.
void drive_particle(Pool& pool, const SetParams& set, const Birth& birth, Particle& particle) {
  Vec3d position = birth.position;
  Vec3d velocity = to_double(birth.velocity);
  if (set.carrier != world_body) {
    const std::int32_t index = near_mover_of(pool, set.carrier);
    const Mover& mover = pool.movers.all[index];

    position = transform(mover.pose, position - mover.local_center);
    velocity = rotate(mover.pose.orientation, velocity) + mover.velocity_at(position);
    position += mover.velocity_at(position) * max(birth.time - (pool.clock + pool.time), 0.0);
  }
  if (particle.life == Life::unborn) particle = {.position = position, .life = Life::alive};
  particle.velocity = to_float(velocity);
}

void list_markers(Pool& pool) {
  const double now = pool.clock + pool.time;
  pool.markers.clear();
  for (const std::int32_t index : pool.members) {
    const SetParams& set = pool.sets[index];
    const auto decay = static_cast<float>(kiln::exp(-min(set.damping * pool.h, 50.0)));
    for (std::int32_t i = set.particles.first; i < set.particles.end(); ++i) {
      Particle& particle = pool.particles[i];
      const bool is_new =
          particle.life == Life::unborn && pool.births[i].time < now + 0.999999 * pool.h;
      if (particle.life != Life::alive && !is_new) continue;
      const bool is_driven =
          set.nozzle_time > 0 && (is_new || now < pool.births[i].time + set.nozzle_time);
      if (is_driven) {
        drive_particle(pool, set, pool.births[i], particle);
      } else if (decay < 1) {
        particle.velocity = particle.velocity * decay;
        particle.gradient = particle.gradient * decay;
      }
      pool.markers.push_back(
          {.particle = i, .set = index, .is_driven = is_driven, .start = particle.position});
    }
  }
}

/// It resolves the shortest gravity and capillary waves, and lets what is under pressure cross
/// about a cell. Spray asks for a third of that at most, since a drop may fall for ever [s].
double longest_substep(const Pool& pool) {
  double wave_rate = sqrt(length(pool.gravity) / pool.cell) / 0.15;
  wave_rate = max(wave_rate, sqrt(4 * pi * pool.tension / (pool.lightest * pool.cell_volume())));
  float pressed = 0;
  float any = 0;
  for (const std::int32_t set : pool.members) {
    const Range own = pool.sets[set].particles;
    for (const Particle& particle : std::span(&pool.particles[own.first], own.count)) {
      const float square = length_squared(particle.velocity);
      if (particle.is_lone == 0) any = max(any, square);
      if (abs(particle.pressure) > 1e-3 * pool.lightest * square) pressed = max(pressed, square);
    }
  }
  const double rate = max(max(wave_rate, sqrt(pressed) / pool.cell), 1 / pool.w->settings.dt);
  constexpr double most_substeps = 256;
  return 1 / min(max(rate, min(sqrt(any) / pool.cell, 3 * rate)),
                 max(wave_rate, most_substeps / pool.w->settings.dt));
}

/// It compares the spread of the velocities with that in a wave a tenth of a spacing high.
double calmness(const Pool& pool) {
  Vec3d sum{};
  double squares = 0;
  for (const Marker& marker : pool.markers) {
    const Vec3d velocity = to_double(pool.particles[marker.particle].velocity);
    sum += velocity;
    squares += length_squared(velocity);
  }
  const double count = max(count_of(pool.markers), 1);
  const double spread = sqrt(max(squares / count - length_squared(sum / count), 0.0));
  return max(1 - spread / (0.07 * sqrt(length(pool.gravity) * pool.cell) + 1e-30), 0.0);
}

double travel_of_movers(const Pool& pool) {
  double travel = 0;
  for (const Mover& mover : pool.movers.all) {
    const Quatd turn = mover.pose.orientation * conjugate(mover.before.orientation);
    if (mover.is_near && !mover.is_facet()) {
      travel = max(travel, length(mover.pose.position - mover.before.position) +
                               2 * length(turn.vector()) * mover.radius);
    }
  }
  for (std::size_t i = 0; i < pool.soft.places.size(); ++i)
    travel = max(travel, length(pool.soft.places[i] - pool.soft.before[i]));
  return travel;
}

bool take_substep(Pool& pool) {
  lay_band(pool);
  cut_cells(pool);
  connect_nodes(pool);
  measure_capacities(pool.grid);
  find_homes(pool);
  particles_to_grid(pool);
  find_surface(pool);
  fill_empty_faces(pool);
  if (pool.tension > 0) add_surface_tension(pool);
  add_skin_friction(pool);
  catch_arrivals(pool);
  couple_walls(pool);
  begin_projection(pool);
  if (!project(pool)) return false;
  // These come after a first projection, so that liquid at rest has no velocity for them to act on.
  pool.is_viscous = diffuse_momentum(pool);
  if ((drag_small_bodies(pool) || pool.is_viscous) && !project(pool)) return false;
  load_chunks(pool);
  keep_volume(pool);
  extend_flow(pool);
  grid_to_particles(pool);
  if (pool.calm < 0.99) space_particles(pool);
  return true;
}

bool is_pool_finite(const Pool& pool) {
  return std::ranges::all_of(pool.markers, [&](const Marker& marker) {
    const Particle& particle = pool.particles[marker.particle];
    return length_squared(particle.position) < 1e30 && length_squared(particle.velocity) < 1e30F;
  });
}

/// Returns a code for Env::fault.
std::int32_t advance_pool(Pool& pool) {
  const double dt = pool.w->settings.dt;
  while (dt - pool.time > 1e-9 * dt) {
    pool.h = (dt - pool.time) / std::ceil((dt - pool.time) / longest_substep(pool) - 1e-6);
    list_markers(pool);
    pool.calm = calmness(pool);
    note_momentum(pool);
    if (!take_substep(pool)) return pressure_not_solved;
    if (!is_pool_finite(pool)) return state_not_finite;
    advance_movers(pool);
    pool.time += pool.h;
    if (!pool.soft.triangles.empty()) stop_on_soft_walls(pool, travel_of_movers(pool));
    collide_particles(pool, travel_of_movers(pool));
    stop_dry_particles(pool);
    settle_movers(pool);
    restore_momentum(pool, calmness(pool));
  }
  return no_fault;
}

void store_loads(const View& w, std::int32_t env) {
  const Span<Load> loads = items_of(w.loads, env, w.sizes.bodies);
  std::ranges::fill(loads, Load{});
  for (const Pool& pool : w.pools[env]) {
    for (const Mover& mover : pool.movers.all) {
      if (!mover.is_touched || mover.is_facet()) continue;
      Load& load = loads[mover.column];
      load = {load.force + to_float(mover.impulse.linear / w.settings.dt),
              load.torque + to_float(mover.impulse.angular / w.settings.dt),
              to_float(mover.velocity.linear),
              to_float(mover.velocity.angular),
              to_float(mover.support.linear),
              to_float(mover.support.angular),
              1};
    }
  }
}

void apply_loads(const View& w, std::int32_t env, bool wakes) {
  for (std::int32_t slot = env * w.sizes.bodies; slot < (env + 1) * w.sizes.bodies; ++slot) {
    const Load& load = w.loads[slot];
    if (load.is_touched == 0) continue;
    w.deformable_forces[slot] += load.force;
    Body& body = w.bodies[slot];
    if (body.type != BodyType::dynamic) continue;
    // apply_impulse() would skip a body that wakes in this step. load_chunks() does its other part.
    body.motion.force += load.force;
    body.motion.torque += load.torque;
    if (wakes) w.woken[slot] = 1;
  }
}

/// The rigid-body solver has moved the bodies along slightly different paths.
void meet_true_poses(Pool& pool) {
  meet_true_surfaces(pool);
  for (Mover& mover : pool.movers.all) {
    if (mover.is_facet()) continue;
    const Body& body = pool.body_of(mover.column);
    const Posed frame{body.center, normalized(to_double(body.motion.orientation))};
    mover.pose = {transform(frame, mover.local_center - to_double(body.local_center)),
                  frame.orientation};
  }
  const double travel = travel_of_movers(pool);
  if (travel > 1e-4 * pool.rest_offset && travel < 1e15) {
    mark_particles(pool);
    collide_particles(pool, travel);
  }
  if (!pool.soft.triangles.empty()) refund_damping(pool);
  float deepest = 0;
  for (const Touches& touches : pool.touches) deepest = max(deepest, touches.depth);
  pool.w->worst_errors[pool.env].penetration.raise_to(deepest);
}

/// Returns whether any particle was removed.
bool drain_sinks(const View& w, std::int32_t env) {
  bool has_drained = false;
  const Span<Particle> particles = items_of(w.particles, env, w.liquid_sizes.particles);
  for (const deformable::Sink& sink : items_of(w.liquid_sinks, env, w.liquid_sizes.sinks)) {
    const Posed pose = deformable::frame_of_column(w, env, sink.column) * sink.pose;
    const Frame frame{pose.position, to_matrix(pose.orientation)};
    for (const SetParams& set : items_of(w.liquid_sets, env, w.liquid_sizes.sets)) {
      if ((set.group & sink.mask) == 0) continue;
      for (Particle& particle : std::span(&particles[set.particles.first], set.particles.count)) {
        if (particle.life != Life::alive ||
            !deformable::is_in_sink(sink.shape, frame.to_local(particle.position)))
          continue;
        particle = {.position = particle.position, .life = Life::removed};
        has_drained = true;
      }
    }
  }
  return has_drained;
}

}  // namespace

void advance_liquids(const View& w, std::int32_t env, Crew crew) {
  if (w.envs[env].running == 0) return;
  if (stays_asleep(w, env)) return apply_loads(w, env, false);

  forecast_deformables(w, env, crew);
  std::vector<Pool>& pools = w.pools[env];
  std::size_t count = 0;
  for (std::int32_t first = 0; first < w.liquid_sizes.sets; ++first) {
    if (w.liquid_sets[env * w.liquid_sizes.sets + first].pool != first) continue;
    Pool& pool = ++count > pools.size() ? pools.emplace_back() : pools[count - 1];
    bind_pool(pool, w, env, crew);
    begin_pool(pool, first);
    if (const std::int32_t fault = advance_pool(pool); fault != no_fault) {
      atomic_min(w.envs[env].fault, fault);
      return;
    }
  }
  pools.resize(count);
  store_loads(w, env);
  load_deformables(w, env);
  apply_loads(w, env, true);
}

/// The direct solver moves a body at the mean of its first and last velocities. With a buoyancy
/// that follows from where the body began, that would feed its bobbing, so a free body takes the
/// path that the liquid gave it.
void correct_paths(const View& w, std::int32_t env) {
  if (w.envs[env].running == 0 || w.envs[env].fault != no_fault || w.rests[env].is_asleep != 0)
    return;
  for (const Pool& pool : w.pools[env]) {
    for (const Mover& mover : pool.movers.all) {
      const std::int32_t slot = env * w.sizes.bodies + mover.column;
      if (!mover.is_dynamic || mover.is_forecast() || !mover.is_touched || mover.is_held ||
          w.awake[slot] == 0 || method_of(w, slot) != IslandMethod::direct)
        continue;
      const Motion<float>& motion = w.bodies[slot].motion;
      const Spatial first{to_double(motion.velocity), to_double(motion.angular_velocity)};
      const Spatial error = mover.travel - (first + mover.velocity) * (w.settings.dt / 2);
      if (length(error.linear) + length(error.angular) * mover.radius > 0.5 * mover.gap) continue;
      w.delta_poses[slot].linear += to_float(error.linear);
      w.orientations[slot] = to_float(
          normalized(from_rotation_vector(error.angular) * to_double(w.orientations[slot])));
    }
  }
}

void finish_liquids(const View& w, std::int32_t env, Crew crew) {
  if (w.envs[env].running == 0 || w.envs[env].fault != no_fault) return;
  if (w.rests[env].is_asleep == 0) {
    for (Pool& pool : w.pools[env]) {
      bind_pool(pool, w, env, crew);
      meet_true_poses(pool);
    }
  }
  update_rest(w, env, drain_sinks(w, env));
}

}  // namespace kiln::liquid
