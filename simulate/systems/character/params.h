// A character's sampled parameters and its state. Indices are local to the episode.
#pragma once

#include <cstdint>

#include "core/span.h"
#include "core/vector.h"

namespace kiln::character {

struct CharacterParams {
  std::int32_t column, collider;
  std::int32_t velocity_input, jump_input;
  float radius, height;                              ///< [m]
  float step_height, snap_distance, contact_offset;  ///< [m]
  float slope_cosine, slope_sine;   ///< Of the steepest ground that it can stand on.
  float gravity_scale, jump_speed;  ///< [1], [m/s]
  float mass, push_force;           ///< [kg], [N]
  Range waypoints;                  ///< In CharacterEpisodeParams::waypoints.
  float speed, waypoint_radius;     ///< [m/s], [m]
  bool loop;
  bool jointed;  ///< Some joint holds on to it.
};

/// A dynamic body that the character walked into. It is pushed in the next step.
struct CharacterPush {
  std::int32_t column;  ///< -1 for none.
  Vec3f point;          ///< The point of application, from the character's centre [m].
  Vec3f direction;
  float speed;             ///< The character's wanted speed along the direction [m/s].
  float effort;            ///< The integral term, which estimates the body's resistance [m/s^2].
  std::int32_t continued;  ///< 1 if it also pushed in the step before.
  float stalled_time;      ///< How long the body has not given way [s].
};

struct CharacterState {
  Vec3d position;  ///< Where this step's move ended.
  std::int32_t grounded, sliding;
  std::int32_t ground_collider, ground_column;  ///< What it stands or slides on, or -1.
  Vec3f ground_normal;
  Vec3f ground_point;  ///< The ground contact, from the character's centre [m].
  Vec3f momentum;      ///< Its velocity in the air, apart from walking [m/s].
  std::int32_t waypoint;
  CharacterPush push;
  std::int32_t unused;
};
static_assert(sizeof(CharacterState) == 128, "checkpoints copy it, so it must have no padding");

}  // namespace kiln::character
