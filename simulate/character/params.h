// What an episode drew for a character, and what a step carries over. Indices are local to the
// episode.
#pragma once

#include <cstdint>

#include "core/span.h"
#include "core/vector.h"

namespace kiln {

struct CharacterParams {
  std::int32_t column, collider;
  std::int32_t velocity_input, jump_input;
  float radius, height;
  float step_height, snap_distance, contact_offset;
  float slope_cosine, slope_sine;  ///< Of the steepest ground that it can stand on.
  float gravity_scale, jump_speed;
  float mass, push_force;
  Range waypoints;  ///< In Params::waypoints.
  float speed, waypoint_radius;
  bool loop;
  bool jointed;  ///< Some joint holds on to it.
};

/// A dynamic body that the character walked into. It is pushed in the next step.
struct CharacterPush {
  std::int32_t column;  ///< -1 for none.
  Vec3f point;          ///< From the character's centre.
  Vec3f direction;
  float speed;   ///< Along the direction, which the character wants [m/s].
  float effort;  ///< What the body's resistance has needed so far [m/s^2].
  std::int32_t continued;
  float stalled_time;  ///< For which the body has not given way [s].
};

struct CharacterState {
  Vec3d position;  ///< Where this step's move ended.
  std::int32_t grounded, sliding;
  std::int32_t ground_collider, ground_column;  ///< What it stands or slides on, or -1.
  Vec3f ground_normal;
  Vec3f ground_point;  ///< From the centre.
  Vec3f momentum;      ///< Its velocity in the air, apart from walking [m/s].
  std::int32_t waypoint;
  CharacterPush push;
  std::int32_t unused;
};
static_assert(sizeof(CharacterState) == 128, "checkpoints copy it, so it must have no padding");

}  // namespace kiln
