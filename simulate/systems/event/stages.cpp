// Applies a scene's events at the start of their steps.
#include "simulate/engine/deformable_scene.h"
#include "simulate/engine/impulse.h"
#include "simulate/geometry/custom_geometry.h"
#include "simulate/systems/event/input_event.h"

namespace kiln::event {
namespace {

using Executor = ExecutorOf<View>;

KILN_HOST_DEVICE void apply_wrench_event(const Bodies& w, std::int32_t env,
                                         const EventParams& event) {
  const Body& body = w.bodies[owner_slot(w, env, event.target)];
  const Vec3f point = event.at_point
                          ? event.point
                          : w.body_params[env * w.sizes.bodies + event.target].center_of_mass;
  const Vec3f arm = rotate(body.motion.orientation, point - body.local_center);
  apply_impulse(w, env, event.target, {arm, event.vector, event.angular},
                event.type == EventType::impulse ? ForceMode::impulse : ForceMode::force);
}

KILN_HOST_DEVICE void apply_body_event(const Colliders& w, std::int32_t env,
                                       const EventParams& event) {
  const std::int32_t slot = owner_slot(w, env, event.target);
  Body& body = w.bodies[slot];
  if (body.type == BodyType::absent) return;
  const BodyParams& params = w.body_params[slot];
  const bool can_move = body.type != BodyType::fixed;
  const bool damped = params.type == BodyType::dynamic;
  w.woken[slot] = 1;
  wake_body(body);
  switch (event.type) {
    case EventType::set_velocity:
      if (can_move) body.motion.velocity = scaled(event.vector, free_axes(params.locked_axes));
      break;
    case EventType::set_angular_velocity:
      if (can_move) {
        body.motion.angular_velocity = scaled(event.angular, free_axes(params.locked_axes >> 3));
      }
      break;
    case EventType::set_linear_damping:
      if (damped) body.free_motion.linear_decay = damping_decay(event.value, w.settings.h);
      break;
    case EventType::set_angular_damping:
      if (damped) body.free_motion.angular_decay = damping_decay(event.value, w.settings.h);
      break;
    case EventType::set_gravity_scale:
      body.gravity_scale = event.value;
      derive_response(body, params);
      break;
    case EventType::set_surface_velocity: {
      const Range own = w.body_params[env * w.sizes.bodies + event.target].colliders;
      for (std::int32_t i = own.first; i < own.end(); ++i) {
        w.collider_states[env * w.sizes.colliders + i].surface_velocity = event.vector;
      }
      break;
    }
    default:
      apply_wrench_event(w, env, event);
  }
}

KILN_HOST_DEVICE void apply_joint_event(const View& w, std::int32_t env, const EventParams& event) {
  const std::int32_t joint = env * w.joint_count + event.target;
  const joints::JointParams& params = w.joint_params[joint];
  joints::JointState& state = w.joints[joint];
  if (event.type == EventType::set_drive_target) state.target[event.coordinate] = event.value;
  if (event.type == EventType::set_drive_velocity) {
    state.target_velocity[event.coordinate] = event.value;
  }
  if (event.type == EventType::break_joint) joints::break_joint(w, w, joint);
  w.joint_loads[joint].rows = joint_row_set(params, state);
  atomic_set(w.woken[owner_slot(w, env, params.body_a)], 1);
  atomic_set(w.woken[owner_slot(w, env, params.body_b)], 1);
}

KILN_HOST_DEVICE void apply_env_events(const View& w, std::int32_t index) {
  Env& env = w.envs[index];
  if (env.running == 0) return;
  for (std::int32_t i = 0; i < w.event_count; ++i) {
    const EventParams& planned = w.events[index * w.event_count + i];
    if (env.step < planned.first_step || env.step >= planned.end_step) continue;
    EventParams event = planned;
    if (event.input.slot >= 0 && !follow_input(w, index, event)) continue;
    if (event.type == EventType::set_input) {
      input_of(w, index, event.target) = event.value;
    } else if (event.type == EventType::set_gravity) {
      env.gravity = event.vector;
      for (std::int32_t body = 0; body < w.sizes.bodies; ++body) {
        w.woken[owner_slot(w, index, body)] = 1;
      }
    } else if (event.target >= first_deformable_id) {
      // The first four types are those of a push.
      KILN_ON_HOST(w.deformable_scene->push(index, event.target - first_deformable_id,
                                            {static_cast<DeformablePush::Kind>(event.type),
                                             to_double(event.vector), to_double(event.angular)}));
    } else if (event.type >= EventType::set_drive_target) {
      apply_joint_event(w, index, event);
    } else {
      apply_body_event(w, index, event);
    }
  }
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  if (call.phase == Phase::events) run.for_each<apply_env_events>(all_envs(run), Cost::light);
}

}  // namespace kiln::event
