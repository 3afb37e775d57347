// A vehicle's step.
#include "core/elementary.h"
#include "simulate/engine/energy.h"
#include "simulate/engine/impulse.h"
#include "simulate/engine/islands.h"
#include "simulate/engine/probe_search.h"
#include "simulate/engine/sleep.h"
#include "simulate/engine/tolerances.h"
#include "simulate/geometry/custom_geometry.h"
#include "simulate/systems/vehicle/wheel_solver.h"

namespace kiln::vehicle {
namespace {

using Executor = ExecutorOf<View>;

/// A wheel passes through a surface that leans further than this from its suspension.
constexpr float least_ground_cosine = 0.25F;

KILN_ROUTINE Quatf rotation_about(const Vec3f& axis, float angle) {
  const Vec3f v = axis * static_cast<float>(kiln::sin(0.5 * angle));
  return {v.x, v.y, v.z, static_cast<float>(kiln::cos(0.5 * angle))};
}

KILN_ROUTINE float angle_of(float y, float x) { return static_cast<float>(kiln::atan2(y, x)); }

KILN_INLINE Vec3d hub_position(const Body& chassis, const WheelParams& wheel, float compression) {
  const Vec3f local = wheel.position + Vec3f{0, 0, compression} - chassis.local_center;
  return chassis.center + to_double(rotate(chassis.motion.orientation, local));
}

KILN_INLINE std::int32_t chassis_collider(const Vehicle& v) {
  return v.env * v.w.sizes.colliders + v.w.body_params[v.slot].colliders.first;
}

/// Sweeps a disc with a round rim down the suspension, as far as it may drop in this step.
KILN_INLINE bool find_ground(const Vehicle& v, const Wheel& wheel, const Quatf& steered,
                             ProbeHit& touch) {
  constexpr float half_root = 0.70710678F;
  const WheelParams& params = wheel.params;
  const View& w = v.w;
  const float rim = min(0.5F * params.width, 0.9F * params.radius);
  const Vec3f up = rotate(steered, Vec3f{0, 0, 1});
  const Probe probe{
      .shape = {ShapeType::cylinder, -1, {params.radius - rim, 0, 0.5F * params.width - rim}, rim},
      .orientation = steered * Quatf{half_root, 0, 0, half_root},
      .env = v.env,
      .owner = chassis_collider(v),
      .facing = up,
      .least_facing = least_ground_cosine};
  const Vec3d top = hub_position(v.chassis(), params, params.travel);
  const float drop =
      max(-dot(point_velocity(v.chassis(), top), up), 0.0F) * static_cast<float>(w.settings.dt);
  const float reach = params.travel + drop + gravity_drop(w, w.envs[v.env]) + 0.05F * params.radius;
  if (!cast_probe(w, probe, top, to_double(up * -reach), touch)) return false;
  WheelRows& rows = wheel.rows;
  rows.normal = to_float(touch.normal);
  rows.cosine = dot(rows.normal, up);
  rows.compression =
      params.travel - static_cast<float>(touch.fraction) * reach - touch.separation / rows.cosine;
  rows.last_compression = rows.compression;
  return true;
}

KILN_INLINE void combine_friction(const Vehicle& v, const Wheel& wheel, const ProbeHit& touch,
                                  float slip) {
  const Collider& ground = v.w.colliders[touch.collider];
  const WheelParams& tyre = wheel.params;
  const auto combined = [&](float own, float other) {
    return tyre.has_material ? sqrt(own * other) : other;
  };
  WheelRows& rows = wheel.rows;
  float sliding = combined(tyre.dynamic_friction, ground.dynamic_friction);
  rows.peak_friction = combined(tyre.static_friction, ground.static_friction);
  KILN_ON_HOST(rules_keep_hit(v.w, chassis_collider(v), touch, rows.peak_friction, sliding));
  rows.friction =
      rows.peak_friction + (sliding - rows.peak_friction) * sliding_share(slip, rows.speed);
  rows.rolling_friction = max(tyre.rolling_friction, ground.rolling_friction);
}

/// Steers a wheel and makes its rows. One in the air gets rows against the world that do nothing.
KILN_ROUTINE void prepare_wheel(const Vehicle& v, const Wheel& wheel) {
  const View& w = v.w;
  const WheelParams& params = wheel.params;
  WheelState& state = wheel.state;
  WheelRows& rows = wheel.rows;
  const Body& chassis = v.chassis();
  const float steer = v.input(v.params.steer_input, -v.params.max_steer, v.params.max_steer);
  const Quatf turn = rotation_about({0, 0, 1}, 2 * steer);
  state.steer = angle_of(params.steer_lever * turn.z, turn.w - params.steer_offset * turn.z);
  const Quatf steered = chassis.motion.orientation * rotation_about({0, 0, 1}, state.steer);
  const Vec3f forward = rotate(steered, Vec3f{1, 0, 0});
  rows = {
      .body_a = read_only_end(w.sizes.world_slot()),
      .body_b = v.slot,
      .ground_column = -1,
      .cosine = 1,
      .speed = dot(chassis.motion.velocity, forward),
      .brake_impulse = v.input(v.params.brake_input, 0, 1) * params.brake_torque * w.settings.h};
  ProbeHit touch;
  if (!find_ground(v, wheel, steered, touch)) {
    state.impulses = {.brake = state.impulses.brake, .differential = state.impulses.differential};
    return;
  }

  const std::int32_t slot = collider_body(w, v.env, touch.collider);
  const Body& ground = w.bodies[slot];
  const Vec3d point =
      hub_position(chassis, params, rows.compression) - touch.normal * params.radius;
  rows.body_a = end_of(w, slot);
  rows.ground_column = w.colliders[touch.collider].column;
  rows.longitudinal = normalized(cross(rotate(steered, Vec3f{0, 1, 0}), rows.normal));
  rows.arm_a = to_float(point - ground.center);
  rows.arm_b = to_float(point - chassis.center);
  rows.surface_velocity =
      rotate(ground.motion.orientation, w.collider_states[touch.collider].surface_velocity);
  const Vec3f velocity =
      point_velocity(chassis, point) - point_velocity(ground, point) - rows.surface_velocity;
  rows.speed = dot(velocity, rows.longitudinal);
  combine_friction(v, wheel, touch,
                   scaled_slip(params, rows.speed - state.spin * params.radius,
                               dot(velocity, lateral_direction(rows))));
}

/// A vehicle and the dynamic body under it keep each other awake.
KILN_INLINE bool wheel_is_active(const Vehicle& v, const Wheel& wheel) {
  const WheelRows& rows = wheel.rows;
  if (is_writable(rows.body_a)) {
    atomic_set(v.w.woken[rows.body_a], 1);
    v.drive.on_dynamic_ground = 1;
  }
  const float moved =
      abs(clamp(rows.compression, 0.0F, wheel.params.travel) - wheel.state.compression);
  return is_writable(rows.body_a) || is_moving(v.w.bodies[slot_of(rows.body_a)]) ||
         !(rows.surface_velocity == Vec3f{}) || moved > 0.01F * wheel.params.travel ||
         abs(wheel.state.spin) * wheel.params.radius > resting_speed;
}

KILN_INLINE WheelSnapshot& snapshot_of(const Arrays& w, const Wheel& wheel) {
  return w.first_wheels[static_cast<std::int32_t>(&wheel.state - w.wheels.data)];
}

KILN_HOST_DEVICE void prepare_vehicle(const View& w, std::int32_t index) {
  const Vehicle v(w, index);
  if (!v.running()) return;
  bool active = input_of(w, v.env, v.params.throttle_input) != 0 ||
                input_changed(w, v.env, v.params.brake_input) ||
                input_changed(w, v.env, v.params.steer_input);
  v.drive.on_dynamic_ground = 0;
  v.for_wheels([&](const Wheel& wheel) {
    prepare_wheel(v, wheel);
    active = wheel_is_active(v, wheel) || active;
  });
  if (active) atomic_set(w.woken[v.slot], 1);
  prepare_driveline(v);

  // Implicit in the speed, so that drag cannot reverse it.
  const Body& chassis = v.chassis();
  const float damping = v.params.drag * length(chassis.motion.velocity);
  const float softened = damping / (1 + damping * static_cast<float>(w.settings.dt) / chassis.mass);
  apply_impulse(w, v.env, v.params.column, {.linear = chassis.motion.velocity * -softened},
                ForceMode::force);
  if (!w.sizes.features.adaptive) return;
  note_need(w, v.slot, &MethodNeeds::passes);
  w.first_vehicles[index] = {v.state, v.drive};
  v.for_wheels([&](const Wheel& wheel) { snapshot_of(w, wheel) = {wheel.state, wheel.rows}; });
}

/// A wheel's rows need both its bodies in the same attempt.
KILN_HOST_DEVICE void join_by_wheels(const View& w, std::int32_t index) {
  const Vehicle v(w, index);
  if (v.running())
    v.for_wheels([&](const Wheel& wheel) { join_islands(w, wheel.rows.body_a, v.slot); });
}

KILN_INLINE void scale_warm_start(const Vehicle& v, float scale) {
  v.state.drive_impulse *= scale;
  v.for_wheels([&](const Wheel& wheel) {
    WheelImpulses& own = wheel.state.impulses;
    for (float* impulse : {&own.spring, &own.bump_stop, &own.longitudinal, &own.lateral, &own.brake,
                           &own.differential})
      *impulse *= scale;
  });
}

KILN_HOST_DEVICE void begin_vehicle_attempt(const View& w, std::int32_t index) {
  const Vehicle v(w, index);
  if (w.awake[v.slot] == 0) return;
  const float scale = w.settings.stored_scale;
  v.state = w.first_vehicles[index].state;
  v.drive = w.first_vehicles[index].drive;
  v.drive.min_impulse *= scale;
  v.drive.max_impulse *= scale;
  v.for_wheels([&](const Wheel& wheel) {
    wheel.state = snapshot_of(w, wheel).state;
    wheel.rows = snapshot_of(w, wheel).rows;
    wheel.rows.brake_impulse *= scale;
  });
  scale_warm_start(v, scale);
}

KILN_HOST_DEVICE void end_vehicle_attempt(const View& w, std::int32_t index) {
  const Vehicle v(w, index);
  if (w.awake[v.slot] != 0) scale_warm_start(v, 1 / w.settings.stored_scale);
}

/// A vehicle on no dynamic body writes only its own chassis, so all run in parallel.
KILN_HOST_DEVICE void solve_lone_vehicle(const View& w, std::int32_t index, WheelPass pass) {
  const Vehicle v(w, index);
  if (v.running() && w.awake[v.slot] != 0 && v.drive.on_dynamic_ground == 0) solve_vehicle(v, pass);
}

/// Vehicles on dynamic bodies may share them, so those of an env go one after another.
KILN_HOST_DEVICE void solve_vehicles_on_dynamic_ground(const View& w, std::int32_t env,
                                                       WheelPass pass) {
  if (w.envs[env].running == 0) return;
  for (std::int32_t index = env * w.vehicle_count; index < (env + 1) * w.vehicle_count; ++index) {
    const Vehicle v(w, index);
    if (v.drive.on_dynamic_ground != 0 && w.awake[v.slot] != 0) solve_vehicle(v, pass);
  }
}

KILN_INLINE void measure_wheel(const Vehicle& v, const Wheel& wheel) {
  const View& w = v.w;
  const WheelRows& rows = wheel.rows;
  WheelState& state = wheel.state;
  state.angle -= static_cast<float>(2 * pi * elementary::nearest_integer(state.angle / (2 * pi)));
  state.force = rows.total_impulse / static_cast<float>(w.settings.dt);
  state.load = dot(state.force, rows.normal);
  state.compression = clamp(rows.last_compression, 0.0F, wheel.params.travel);
  state.ground_column = state.load > 0 ? rows.ground_column : -1;

  const auto bodies = BodyPair<float>::load(w, [&](int) -> const WheelRows& { return rows; });
  const auto speed = [&](const Vec3f& direction) {
    return bodies.rate(wheel_row(rows, direction)) - dot(rows.surface_velocity, direction);
  };
  const float longitudinal = speed(rows.longitudinal);
  const float rolling = max(abs(longitudinal), least_rolling_speed);
  state.slip_ratio =
      state.load > 0 ? (state.spin * wheel.params.radius - longitudinal) / rolling : 0;
  state.slip_angle = state.load > 0 ? angle_of(speed(lateral_direction(rows)), rolling) : 0;
}

KILN_HOST_DEVICE void finish_vehicle(const View& w, std::int32_t index) {
  const Vehicle v(w, index);
  if (!v.running()) return;
  v.for_wheels([&](const Wheel& wheel) {
    if (w.awake[v.slot] != 0) {
      measure_wheel(v, wheel);
      note_unknown_work(w, v.slot);
    } else {
      wheel.state.spin = 0;
    }
    if (wheel.rows.ground_column < 0) return;
    apply_impulse(w, v.env, wheel.rows.ground_column,
                  {wheel.rows.arm_a, wheel.state.force * static_cast<float>(-w.settings.dt)},
                  ForceMode::solved);
  });
}

KILN_HOST_DEVICE void place_vehicle(const View& w, std::int32_t index) {
  const Vehicle v(w, index);
  if (!v.running()) return;
  const Motion<float>& motion = v.chassis().motion;
  v.state.speed = dot(motion.velocity, rotate(motion.orientation, Vec3f{1, 0, 0}));
  v.state.engine_speed = engine_speed(v);
  v.for_wheels([&](const Wheel& wheel) {
    WheelState& state = wheel.state;
    state.position = hub_position(v.chassis(), wheel.params, state.compression);
    state.orientation = motion.orientation * rotation_about({0, 0, 1}, state.steer) *
                        rotation_about({0, 1, 0}, state.angle);
  });
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  const Items vehicles = in_each_env(run, run.read(&Arrays::vehicle_count));
  const WheelPass pass{call.pass, call.ends_substep};
  switch (call.phase) {
    case Phase::wake:
      return run.for_each<prepare_vehicle>(vehicles, Cost::huge);
    case Phase::join_islands:
      return run.for_each<join_by_wheels>(vehicles, Cost::light);
    case Phase::begin_attempt:
      return run.for_each<begin_vehicle_attempt>(vehicles, Cost::light);
    case Phase::end_attempt:
      return run.for_each<end_vehicle_attempt>(vehicles, Cost::light);
    case Phase::solve_rows:
      run.for_each<solve_lone_vehicle>(vehicles, Cost::heavy, pass);
      return run.for_each<solve_vehicles_on_dynamic_ground>(all_envs(run), Cost::light, pass);
    case Phase::after_solve:
      return run.for_each<finish_vehicle>(vehicles, Cost::heavy);
    case Phase::follow:
      return run.for_each<place_vehicle>(vehicles, Cost::heavy);
    default:
      return;
  }
}

void start_vehicles(const View& episode) {
  for (std::int32_t index = 0; index < episode.vehicle_count; ++index) {
    const Vehicle v(episode, index);
    v.for_wheels([&](const Wheel& wheel) {
      prepare_wheel(v, wheel);
      wheel.state.spin = wheel.rows.speed / wheel.params.radius;
      wheel.state.compression = clamp(wheel.rows.compression, 0.0F, wheel.params.travel);
      const bool touches = wheel.rows.compression > -1e-4F * wheel.params.radius;
      wheel.state.ground_column = touches ? wheel.rows.ground_column : -1;
    });
    const float throttle = v.input(v.params.throttle_input, -1, 1);
    v.state.gear = 1;
    for (int shift = 0; shift < max_gears; ++shift) v.state.gear = next_gear(v, throttle);
    place_vehicle(episode, index);
  }
}

bool vehicles_fit(const View& episode) {
  for (std::int32_t index = 0; index < episode.vehicle_count; ++index) {
    const VehicleParams& params = episode.vehicle_params[index];
    const std::int32_t gear = episode.vehicles[index].gear;
    if (gear == 0 || gear < -1 || gear > params.gearbox.gears ||
        episode.bodies[params.column].type != BodyType::dynamic) {
      return false;
    }
  }
  return true;
}

}  // namespace kiln::vehicle
