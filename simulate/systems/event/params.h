// The event parameters that one episode sampled. Indices are local to the episode.
#pragma once

#include <cstdint>

#include "core/vector.h"

namespace kiln::event {

enum class EventType : std::int32_t {
  force,                 ///< Body: `vector` [N] at `point`, and `angular` [N m].
  impulse,               ///< Body: `vector` [N s] at `point`, and `angular` [N m s].
  set_velocity,          ///< Body: `vector`.
  set_angular_velocity,  ///< Body: `angular`.
  set_input,             ///< Input: `value`.
  set_gravity,           ///< `vector`.
  set_linear_damping,    ///< Body: `value`.
  set_angular_damping,   ///< Body: `value`.
  set_gravity_scale,     ///< Body: `value`.
  set_surface_velocity,  ///< Body: `vector`.
  set_drive_target,      ///< Joint: `value`, on `coordinate`.
  set_drive_velocity,    ///< Joint: `value`, on `coordinate`.
  break_joint,           ///< Joint.
};

/// Makes an event follow one of the episode's inputs: see input_event.h.
struct EventInput {
  std::int32_t slot = -1;
  std::int32_t joint = -1;  ///< The event stops once this joint breaks.
  bool in_body_frame = false;
};

/// Acts at the start of each step that begins in [first_step, end_step), in the scene's order.
struct EventParams {
  EventType type = EventType::impulse;
  std::int64_t first_step = 0;
  std::int64_t end_step = 0;
  std::int32_t target = -1;  ///< A body, a deformable or a joint.
  EventInput input;
  std::int32_t coordinate = 0;
  Vec3f vector{};
  Vec3f angular{};
  bool at_point = false;  ///< If not, it acts at the centre of mass.
  Vec3f point{};          ///< In the body's frame [m].
  float value = 0;
};

}  // namespace kiln::event
