// A character's step.
//
// It moves after the solver, among bodies that stand at their final poses. In the solver it is a
// kinematic body that only rides its ground, so it never shoves anything with infinite mass.
#include "simulate/engine/impulse.h"
#include "simulate/systems/character/arrays.h"
#include "simulate/systems/character/ground_move.h"

namespace kiln::character {
namespace {

using Executor = ExecutorOf<View>;

constexpr float fastest_walk = 1000;  // m/s
/// A body that is so many times lighter than a character does not carry the character, and takes
/// only a share of its weight.
constexpr float light_body_mass_ratio = 20;

/// One character of the world.
struct Character {
  KILN_INLINE Character(const View& arrays, std::int32_t index)
      : w(arrays),
        env(index / w.sizes.movers.count),
        params(w.character_params[index]),
        state(w.characters[index]),
        body(w.bodies[env * w.sizes.bodies + params.column]) {}

  KILN_INLINE bool running() const { return w.envs[env].running != 0; }
  KILN_INLINE std::int32_t collider(std::int32_t local) const {
    return env * w.sizes.colliders + local;
  }
  KILN_INLINE Mover mover_at(const Vec3d& position) const {
    const std::int32_t own = collider(params.collider);
    return {&w, &params,
            Probe{w.colliders[own].shape, body.motion.orientation, env, own, params.contact_offset},
            position};
  }
  KILN_INLINE double gravity() const { return w.envs[env].gravity.z * params.gravity_scale; }

  const View& w;
  std::int32_t env;
  const CharacterParams& params;
  CharacterState& state;
  Body& body;
};

KILN_INLINE void store_ground_state(const Character& c, const Mover& mover) {
  CharacterState& state = c.state;
  const bool touches = mover.ground_state != GroundState::air;
  state.position = unsigned_zeros(mover.position);
  state.grounded = mover.ground_state == GroundState::ground ? 1 : 0;
  state.sliding = mover.ground_state == GroundState::sliding ? 1 : 0;
  state.ground_collider = touches ? mover.ground.collider - c.collider(0) : -1;
  state.ground_column = touches ? c.w.colliders[mover.ground.collider].column : -1;
  state.ground_normal = touches ? to_float(mover.ground.normal) : Vec3f{};
  state.ground_point = touches ? to_float(mover.ground.point - mover.position) : Vec3f{};
}

/// How far the ground has carried the character's feet in this step.
KILN_INLINE Vec3d ground_displacement(const Character& c, const Mover& mover) {
  const View& w = c.w;
  const std::int32_t ground = c.collider(c.state.ground_collider);
  const Placed& before = w.placed[ground];
  const Body& body = w.bodies[collider_body(w, c.env, ground)];
  const bool is_light =
      body.type == BodyType::dynamic && light_body_mass_ratio * body.mass < c.params.mass;
  if (is_light || body.type == BodyType::absent) return {};
  const Posed now = collider_pose(body, w.colliders[ground]);
  const Vec3d arm = horizontal(mover.position) + upward(mover.feet()) - before.position;
  const Quatd turn = normalized(now.orientation * conjugate(to_double(before.orientation)));
  const Vec3d conveyed = to_double(w.collider_frames[ground].surface_velocity) * w.settings.dt;
  const Vec3d normal = to_double(c.state.ground_normal);
  return (now.position - before.position) + (rotate(turn, arm) - arm) +
         (conveyed - normal * dot(conveyed, normal));
}

/// The velocity towards the next waypoint. It does not overshoot.
KILN_INLINE Vec3d head_for_waypoint(const Character& c, const Vec3d& position) {
  const Range own = c.params.waypoints;
  std::int32_t& next = c.state.waypoint;
  for (std::int32_t tried = 0; tried < own.count && next < own.count; ++tried) {
    const Vec3d offset = c.w.waypoints[c.env * c.w.waypoint_count + own.first + next] - position;
    const Vec3d way = c.gravity() == 0 ? offset : horizontal(offset);
    const double distance = length(way);
    if (distance > c.params.waypoint_radius) {
      return way * min(c.params.speed / distance, 1 / c.w.settings.dt);
    }
    next = c.params.loop && next + 1 == own.count ? 0 : next + 1;
  }
  return {};
}

KILN_INLINE Vec3d wanted_velocity(const Character& c, const Vec3d& position) {
  Vec3d velocity = head_for_waypoint(c, position);
  for (int axis = 0; axis < 3; ++axis) {
    velocity[axis] +=
        clamp(input_of(c.w, c.env, c.params.velocity_input + axis), -fastest_walk, fastest_walk);
  }
  return velocity;
}

/// Follows the exact parabola, until it lands or meets a ceiling.
KILN_INLINE void move_vertically(const Character& c, Mover& mover, double climb) {
  const double dt = c.w.settings.dt;
  float& speed = c.state.momentum.z;
  const double rise = (c.gravity() == 0 ? climb : speed + 0.5 * c.gravity() * dt) * dt;
  speed = c.gravity() == 0 ? 0 : static_cast<float>(speed + c.gravity() * dt);
  mover.ground_state = GroundState::air;
  if (rise < 0) {
    mover.descend(-rise, mover.feet() + c.params.step_height);
    return;
  }
  const double from = mover.position.z;
  mover.slide(upward(rise));
  if (mover.position.z - from < 0.5 * rise) speed = min(speed, 0.0F);
}

/// A body that it has brought up to speed no longer blocks it, but must still be pushed.
KILN_INLINE void sweep_for_pushed_body(const Character& c, Mover& mover) {
  const CharacterPush& push = c.state.push;
  if (push.column < 0 || mover.pushed.collider >= 0) return;
  ProbeHit touch;
  if (cast_probe(c.w, mover.probe, mover.position,
                 to_double(push.direction * c.params.contact_offset), touch) &&
      c.w.colliders[touch.collider].column == push.column && !mover.is_walkable(touch.normal)) {
    mover.pushed = touch;
  }
}

/// Pushes as near the body's centre of mass as the character reaches, so as not to tip it over.
KILN_INLINE void plan_push(const Character& c, const Mover& mover, const Vec3d& velocity) {
  CharacterPush& push = c.state.push;
  const ProbeHit& touch = mover.pushed;
  const bool is_own_floor = touch.collider >= 0 &&
                            mover.is_walkable(to_double(c.state.ground_normal)) &&
                            c.w.colliders[touch.collider].column == c.state.ground_column;
  if (touch.collider < 0 || is_own_floor || !(length_squared(horizontal(touch.normal)) > 0.01)) {
    push = {.column = -1, .effort = push.effort > 0.01F ? 0.9F * push.effort : 0};
    return;
  }
  const Vec3d center =
      c.w.bodies[collider_body(c.w, c.env, touch.collider)].center - mover.position;
  const Vec3d direction = -normalized(horizontal(touch.normal));
  Vec3d point = touch.point - mover.position;
  point.z = clamp(center.z, -0.5 * c.params.height, 0.5 * c.params.height);
  if (mover.probe.shape.type == ShapeType::box) {
    const Vec3d side{-direction.y, direction.x, 0};
    const double reach = c.params.radius;
    point += side * (clamp(dot(center, side), -reach, reach) - dot(point, side));
  }
  push = {c.w.colliders[touch.collider].column,
          to_float(point),
          to_float(direction),
          static_cast<float>(dot(velocity, direction)),
          push.effort,
          push.column >= 0 ? 1 : 0,
          push.stalled_time};
}

KILN_HOST_DEVICE void move_character(const View& w, std::int32_t index) {
  const Character c(w, index);
  if (!c.running()) return;
  CharacterState& state = c.state;
  const double dt = w.settings.dt;
  Mover mover = c.mover_at(state.position);
  const Vec3d ground_motion = state.grounded != 0 ? ground_displacement(c, mover) : Vec3d{};
  const Vec3d velocity = wanted_velocity(c, mover.position + ground_motion);
  const bool jumps = state.grounded != 0 && input_of(w, c.env, c.params.jump_input) > 0.5F;
  const bool lifts_off = jumps || c.gravity() > 0 || (c.gravity() == 0 && velocity.z > 0);
  const bool walks = state.grounded != 0 && !lifts_off;
  if (state.grounded != 0) {
    state.momentum = to_float(ground_motion / dt + upward(jumps ? c.params.jump_speed : 0));
  }

  if (walks) {
    mover.probe.ignored_body = collider_body(w, c.env, c.collider(state.ground_collider));
    mover.slide(ground_motion);
    mover.probe.ignored_body = -1;
  }
  depenetrate(mover);
  if (walks) {
    mover = GroundMove(mover, state).take(horizontal(velocity) * dt);
  } else {
    mover.walk(horizontal(velocity + to_double(state.momentum)) * dt);
  }
  if (mover.ground_state != GroundState::ground) move_vertically(c, mover, velocity.z);
  store_ground_state(c, mover);
  if (dot(velocity, to_double(state.push.direction)) > 0) sweep_for_pushed_body(c, mover);
  plan_push(c, mover, velocity);
}

/// Committing is a separate stage from moving, so that every character sees the others where they
/// were.
KILN_HOST_DEVICE void commit_character(const View& w, std::int32_t index) {
  const Character c(w, index);
  if (!c.running()) return;
  const Vec3d start = w.placed[c.collider(c.params.collider)].position;
  const Vec3f velocity = to_float((c.state.position - start) / w.settings.dt);
  if (!(max_component(abs(c.state.position)) < 1e15) || !is_finite(velocity + c.state.momentum)) {
    atomic_min(w.envs[c.env].fault, c.params.column);
    return;
  }
  c.body.center = c.state.position;
  c.body.motion.velocity = unsigned_zeros(velocity);
}

KILN_HOST_DEVICE void set_solver_velocity(const View& w, std::int32_t index) {
  const Character c(w, index);
  // A jointed character keeps the last step's velocity, so that the joint tows the other body.
  if (!c.running() || c.params.jointed) return;
  const bool rides = c.state.grounded != 0 && !is_mover(w, c.state.ground_column);
  c.body.motion.angular_velocity = {};
  c.body.motion.velocity =
      rides ? point_velocity(w.bodies[owner_slot(w, c.env, c.state.ground_column)],
                             c.body.center + to_double(c.state.ground_point))
            : Vec3f{};
}

KILN_INLINE void load_body(const Character& c, std::int32_t column, const Vec3f& point,
                           const Vec3f& force) {
  const Body& body = c.w.bodies[owner_slot(c.w, c.env, column)];
  apply_impulse(c.w, c.env, column, {to_float(c.body.center - body.center) + point, force},
                ForceMode::force);
}

/// Brings the body up to the character's speed within the step, as far as the push force allows.
/// An integral term learns the body's resistance.
KILN_INLINE void push_obstacle(const Character& c) {
  CharacterPush& push = c.state.push;
  const std::int32_t slot = owner_slot(c.w, c.env, push.column);
  Body& body = c.w.bodies[slot];
  const Vec3d point = c.body.center + to_double(push.point);
  const Vec3f lever = cross(to_float(point - body.center), push.direction);
  const float compliance =
      dot(push.direction, scaled(body.response.inverse_mass, push.direction)) +
      dot(lever, world_inverse_inertia(body.response, body.motion.orientation) * lever);
  const auto dt = static_cast<float>(c.w.settings.dt);
  const float speed = dot(point_velocity(body, point), push.direction);
  push.stalled_time = speed < 0.25F * push.speed ? push.stalled_time + dt : 0;
  if (!(compliance > 0) || c.params.push_force == 0) return;
  const float lag = (push.speed - speed) / dt;
  const float most = c.params.push_force * compliance;
  if (push.continued != 0 && lag + push.effort < most) {
    push.effort = max(push.effort + 0.5F * lag, 0.0F);
  }
  c.w.woken[slot] = 1;
  wake_body(body);
  load_body(c, push.column, push.point,
            push.direction * (clamp(lag + push.effort, 0.0F, most) / compliance));
}

KILN_INLINE void apply_weight(const Character& c) {
  const Body& ground = c.w.bodies[owner_slot(c.w, c.env, c.state.ground_column)];
  const float mass = ground.type == BodyType::dynamic
                         ? min(c.params.mass, light_body_mass_ratio * ground.mass)
                         : c.params.mass;
  load_body(c, c.state.ground_column, c.state.ground_point, to_float(upward(mass * c.gravity())));
}

/// One item for each env, so that pushes on one body add up in the characters' order.
KILN_HOST_DEVICE void load_bodies_of_env(const View& w, std::int32_t env) {
  if (w.envs[env].running == 0) return;
  for (std::int32_t i = 0; i < w.sizes.movers.count; ++i) {
    const Character c(w, env * w.sizes.movers.count + i);
    if (c.state.push.column >= 0) push_obstacle(c);
    if (c.state.grounded != 0) apply_weight(c);
  }
}

/// A character that a program has moved stays upright, and starts in the air.
KILN_HOST_DEVICE void follow_teleport(const View& w, std::int32_t index) {
  const Character c(w, index);
  if (c.body.rebuilt != teleported || c.state.position == c.body.center) return;
  c.state = {.position = c.body.center,
             .ground_collider = -1,
             .ground_column = -1,
             .waypoint = c.state.waypoint,
             .push = {.column = -1}};
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  const Items characters = in_each_env(run, run.sizes().movers.count);
  switch (call.phase) {
    case Phase::forces:
      return run.for_each<load_bodies_of_env>(all_envs(run), Cost::light);
    case Phase::wake:
      return run.for_each<set_solver_velocity>(characters, Cost::light);
    case Phase::follow:
      run.for_each<move_character>(characters, Cost::huge);
      return run.for_each<commit_character>(characters, Cost::light);
    case Phase::teleport:
      return run.for_each<follow_teleport>(characters, Cost::light);
    default:
      return;
  }
}

void start_characters(const View& episode) {
  for (std::int32_t index = 0; index < episode.sizes.movers.count; ++index) {
    const Character c(episode, index);
    Mover mover = c.mover_at(c.body.center);
    mover.descend(c.params.contact_offset, mover.feet() + c.params.step_height);
    mover.position = c.body.center;
    store_ground_state(c, mover);
    c.state.push.column = -1;
  }
}

bool characters_fit(const View& episode) {
  for (std::int32_t index = 0; index < episode.sizes.movers.count; ++index) {
    const CharacterState& state = episode.characters[index];
    const std::int32_t ground = state.ground_collider;
    const bool stands = ground >= 0 && ground < episode.sizes.colliders &&
                        state.ground_column >= 0 &&
                        state.ground_column == episode.colliders[ground].column;
    if ((state.grounded != 0 && !stands) || state.waypoint < 0 ||
        state.push.column >= episode.sizes.bodies) {
      return false;
    }
  }
  return true;
}

}  // namespace kiln::character
