// Actions reach rigid bodies and joints as events that last all episode, and follow an input.
#pragma once

#include "simulate/systems/event/arrays.h"

namespace kiln::event {

/// Puts the input's value into an event whose vectors are what one unit of it does.
/// Returns false if that would change nothing, so that the bodies may sleep.
KILN_HOST_DEVICE inline bool follow_input(const View& w, std::int32_t env, EventParams& event) {
  const EventInput& input = event.input;
  const float value = input_of(w, env, input.slot);
  if (event.type == EventType::set_drive_target || event.type == EventType::set_drive_velocity) {
    const joints::JointState& joint = w.joints[env * w.joint_count + event.target];
    const float* now =
        event.type == EventType::set_drive_target ? joint.target : joint.target_velocity;
    event.value = value;
    return now[event.coordinate] != value;
  }
  const Motion<float>& motion = w.bodies[owner_slot(w, env, event.target)].motion;
  if (event.type == EventType::force) {
    const Quatf frame = input.in_body_frame ? motion.orientation : Quatf::identity();
    event.vector = rotate(frame, event.vector) * value;
    event.angular = rotate(frame, event.angular) * value;
    return value != 0 &&
           (input.joint < 0 || w.joint_loads[env * w.joint_count + input.joint].broken == 0);
  }
  const bool linear = event.type == EventType::set_velocity;
  Vec3f& wanted = linear ? event.vector : event.angular;
  const Vec3f now = linear ? motion.velocity : motion.angular_velocity;
  wanted = scaled(now, Vec3f{1, 1, 1} - wanted) + wanted * value;
  return !(wanted == now);
}

}  // namespace kiln::event
