// Joints as data, for a solver that takes a whole island at once. Systems fill these in
// Phase::constraints, and read the results in Phase::after_solve.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "simulate/engine/body.h"

namespace kiln {

/// The coordinates of frame B in frame A. Twist turns about x; swing tilts x about y and z.
enum JointCoordinate : std::uint8_t {
  joint_x,
  joint_y,
  joint_z,
  joint_twist,
  joint_swing_y,
  joint_swing_z,
  joint_swing,     ///< The angle between the two x axes: a cone.
  joint_distance,  ///< Between the two origins.
  joint_coordinate_count,
  /// From here, the integrals of the relative spin about A's x, y and z: a robot's ball joint.
  joint_spin_x = joint_coordinate_count,
};

/// The coordinates that can be locked together as a block: three offsets and three angles.
inline constexpr int lockable_coordinates = 6;

/// The limits, drive and losses of one coordinate. On an angle, read N m for N and rad for m.
struct AxisConstraint {
  std::int32_t coordinate = joint_x;
  std::int32_t joint = 0;    ///< In Contacts::joint_constraints.
  std::int32_t memory = 0;   ///< Its own number among the world's axes, the same in every step.
  std::int32_t leader = -1;  ///< If set, position = ratio * that axis's position + offset.
  double ratio = 1, offset = 0;
  double position = 0;                       ///< It says how many whole turns a twist has made [m].
  double target = 0;                         ///< [m]
  float low = -unlimited, high = unlimited;  ///< [m]
  float limit_stiffness = 0, limit_damping = 0;  ///< With either, the limits are soft.
  float stiffness = 0, damping = 0;              ///< Of the drive [N/m, N s/m].
  float target_velocity = 0;                     ///< [m/s]
  float effort = 0;                              ///< Added to the drive's force [N].
  float max_force = unlimited;                   ///< [N]
  float max_velocity = unlimited;                ///< The drive brakes above it [m/s].
  float passive_damping = 0;                     ///< [N s/m]
  float friction = 0;                            ///< [N]
  float armature = 0;                            ///< [kg]
  float inertia =
      0;  ///< Roughly what the coordinate moves, or 0 if it is just the two bodies [kg].
  bool acceleration = false;  ///< The drive's gains give an acceleration, whatever the masses.
};

struct AxisResult {
  double position;      ///< [m or rad]
  float velocity;       ///< [m/s or rad/s]
  float drive_impulse;  ///< In the whole step [N s or N m s].
};

struct GivenJoint;

struct JointConstraint {
  bool acts;
  BodyEnd body_a, body_b;
  Posed frame_a, frame_b;  ///< From the centre of mass, in each body's frame; or in the world's.
  std::uint32_t locks;     ///< A bit for each coordinate that is held at 0.
  Range axes;              ///< In Contacts::axis_constraints.
  GivenJoint* given;       ///< If set, it has no locks or axes, and the host's code gives its rows.
};

/// The step's impulse on B about its anchor. World frame [N s, N m s].
struct JointResult {
  Vec3f linear, angular;
  float gap;  ///< In an iterative island, what Phase::measure_gaps found [m].
};

}  // namespace kiln
