// Applies a scene's events at the start of their steps.
#include "simulate/control/input_event.h"
#include "simulate/destruction/loads.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_HOST_DEVICE void push_body(const Arrays& w, std::int32_t env, const EventParams& event) {
  Body& body = w.bodies[carrier_slot(w, env, event.target)];
  Motion<float>& motion = body.motion;
  const Vec3f point =
      event.at_point ? event.point : w.columns[env * w.sizes.bodies + event.target].center_of_mass;
  const Vec3f arm = rotate(motion.orientation, point - body.local_center);
  const Vec3f moment = cross(arm, event.vector) + event.angular;
  const bool sudden = event.type == EventType::impulse;
  const float time = sudden ? 1 : static_cast<float>(w.settings.dt);
  add_chunk_load(w, env, event.target, arm, event.vector * time, event.angular * time, sudden);
  if (body.type != BodyType::dynamic) return;
  if (sudden && w.columns[env * w.sizes.bodies + event.target].articulated) {
    motion.force += event.vector / static_cast<float>(w.settings.dt);
    motion.torque += moment / static_cast<float>(w.settings.dt);
  } else if (sudden) {
    motion.velocity += scaled(body.response.inverse_mass, event.vector);
    motion.angular_velocity += world_inverse_inertia(body.response, motion.orientation) * moment;
  } else {
    motion.force += event.vector;
    motion.torque += moment;
  }
}

KILN_HOST_DEVICE void apply_body_event(const Arrays& w, std::int32_t env,
                                       const EventParams& event) {
  const std::int32_t slot = carrier_slot(w, env, event.target);
  Body& body = w.bodies[slot];
  if (body.type == BodyType::absent) return;
  const BodyParams& params = w.columns[slot];
  const bool can_move = body.type != BodyType::fixed;
  const bool damped = params.type == BodyType::dynamic;
  w.nudged[slot] = 1;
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
      if (damped) body.flight.linear_decay = damping_decay(event.value, w.settings.h);
      break;
    case EventType::set_angular_damping:
      if (damped) body.flight.angular_decay = damping_decay(event.value, w.settings.h);
      break;
    case EventType::set_gravity_scale:
      body.gravity_scale = event.value;
      derive_response(body, params);
      break;
    case EventType::set_surface_velocity: {
      const Range own = w.columns[env * w.sizes.bodies + event.target].colliders;
      for (std::int32_t i = own.first; i < own.end(); ++i) {
        w.collider_states[env * w.sizes.colliders + i].surface_velocity = event.vector;
      }
      break;
    }
    default:
      push_body(w, env, event);
  }
  wake_body(body);
}

KILN_HOST_DEVICE void apply_joint_event(const Arrays& w, std::int32_t env,
                                        const EventParams& event) {
  const JointParams& params = w.joint_params[env * w.sizes.joints + event.target];
  JointState& state = w.joints[env * w.sizes.joints + event.target];
  if (event.type == EventType::set_drive_target) state.target[event.coordinate] = event.value;
  if (event.type == EventType::set_drive_velocity) {
    state.target_velocity[event.coordinate] = event.value;
  }
  JointLoad& load = w.joint_loads[env * w.sizes.joints + event.target];
  if (event.type == EventType::break_joint) load.broken = 1;
  load.rows = joint_row_set(params, state);
  atomic_set(w.nudged[carrier_slot(w, env, params.body_a)], 1);
  atomic_set(w.nudged[carrier_slot(w, env, params.body_b)], 1);
}

KILN_HOST_DEVICE void apply_env_events(const Arrays& w, std::int32_t index) {
  Env& env = w.envs[index];
  if (env.running == 0) return;
  for (std::int32_t i = 0; i < w.sizes.events; ++i) {
    const EventParams& planned = w.events[index * w.sizes.events + i];
    if (env.step < planned.first_step || env.step >= planned.end_step) continue;
    EventParams event = planned;
    if (event.input.slot >= 0 && !follow_input(w, index, event)) continue;
    if (event.type == EventType::set_input) {
      input_of(w, index, event.target) = event.value;
    } else if (event.type == EventType::set_gravity) {
      env.gravity = event.vector;
      for (std::int32_t body = 0; body < w.sizes.bodies; ++body) {
        w.nudged[carrier_slot(w, index, body)] = 1;
      }
    } else if (event.type >= EventType::set_drive_target) {
      apply_joint_event(w, index, event);
    } else {
      apply_body_event(w, index, event);
    }
  }
}

}  // namespace

void apply_events(Executor& run) {
  const Sizes& n = run.data().sizes;
  if (n.events > 0) run.for_each<apply_env_events>(Items::fixed(n.envs), Cost::light);
}

}  // namespace kiln
