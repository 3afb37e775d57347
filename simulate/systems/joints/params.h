// The joint parameters that one episode sampled. Indices are local to the episode.
#pragma once

#include "simulate/engine/body_params.h"
#include "simulate/engine/joint_constraint.h"

namespace kiln::joints {

/// Pulls a coordinate with force = stiffness (target - x) + damping (target_velocity - v).
/// It is off while both gains are 0. On an angle, read N m for N and rad for m.
struct Drive {
  float stiffness = 0;          ///< [N/m]
  float damping = 0;            ///< [N s/m]
  float target = 0;             ///< [m]
  float target_velocity = 0;    ///< [m/s]
  float max_force = unlimited;  ///< [N] or [N m]
  bool acceleration = false;    ///< The gains give an acceleration, whatever the masses.
};

/// One coordinate of a joint: locked when low == high, and free when both are unlimited.
struct JointAxis {
  float low = -unlimited;  ///< [m or rad]
  float high = unlimited;  ///< [m or rad]
  /// With either above 0, the limits are a spring and damper that act outside [low, high].
  float limit_stiffness = 0;
  float limit_damping = 0;
  Drive drive;
};

/// Every type of joint is a choice of limits and drives on the same coordinates.
struct JointParams {
  std::int32_t body_a = world_body;
  std::int32_t body_b = world_body;
  Posed frame_a = Posed::identity();  ///< In the frame of body A, or of the world.
  Posed frame_b = Posed::identity();
  JointAxis axes[joint_coordinate_count];
  float break_force = unlimited;   ///< [N]
  float break_torque = unlimited;  ///< [N m]
  bool collide = false;            ///< Whether the two bodies still collide with each other.
  bool by_plugin = false;          ///< A plug-in gives its rows, and all its axes are free.
};

}  // namespace kiln::joints
