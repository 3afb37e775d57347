// What an episode draws and carries for its robots, and what a step works on.
//
// A lane is an env. The work of eight envs lies side by side, a Block for each number. Vectors have
// the world's axes, and positions count from where the root's centre of mass began the step.
#pragma once

#include "core/lane_access.h"
#include "simulate/articulation/topology.h"
#include "simulate/rigid/params.h"

namespace kiln {

/// On an angle, read N m for N and rad for m.
struct RobotAxisParams {
  double position = 0;  ///< At step 0.
  float velocity = 0;
  float low = -unlimited, high = unlimited;
  float damping = 0;   ///< [N s/m]
  float friction = 0;  ///< [N]
  float armature = 0;  ///< [kg]
  float stiffness = 0, drive_damping = 0, max_force = unlimited;
};

/// What an axis carries from one sub-step to the next.
template <class T>
struct AxisMemory {
  T velocity;
  T change;                      ///< Of the velocity, in the last sub-step.
  T drive, friction, low, high;  ///< Impulses.
};

struct RobotAxisState {
  double position;  ///< The three turns of a ball hold its rotation vector.
  AxisMemory<float> memory;
  float effort;  ///< Of the drive, averaged over the last step.
  float unused;
};

/// A joint's coordinate as a program sees it. It is laid out as api::RobotJoint.
struct AxisExchange {
  double position, velocity;
};

template <class T>
struct LinkConstants {
  T mass;
  Vec3<T> local_center;
  Symmetric3<T> inertia;  ///< In the link's frame.
  Vec3<T> force, torque;  ///< From outside, with its weight.
  Vec3<T> first_center;
  Quat<T> first_orientation;
};

template <class T>
struct LinkPlace {
  Quat<T> orientation;
  Vec3<T> origin, center;
  Vec3<T> anchor;  ///< The point that its joint turns about.
};

/// The accelerations are those that the link has while no axis accelerates.
template <class T>
struct LinkMotion {
  Vec3<T> velocity, spin, acceleration, spin_rate;
};

/// A link with all that hangs on it, about its anchor.
template <class T>
struct Subtree {
  T mass;
  Vec3<T> moment;  ///< Mass times centre.
  Symmetric3<T> inertia;
  Vec3<T> force, torque;  ///< From outside, less what the bias accelerations need.
};

struct RobotLinkWork {
  LinkConstants<Block> constants;
  Quat<Block> turn;  ///< Of a ball or a root.
  Block touched;     ///< 1 if it has a contact or an ordinary joint.
  LinkPlace<Block> place;
  LinkMotion<Block> motion;
  Subtree<Block> subtree;
  Block linear_mobility, angular_mobility;  ///< Traces of its inverse inertia in the robot.
};

/// Lengths count from the position at the start of the step.
template <class T>
struct AxisConstants {
  T start;  ///< A hinge's has no whole turns.
  T low, high, target, target_velocity, effort;
  T damping, friction, armature, stiffness, drive_damping, max_force;
};

/// Over a sub-step, the drive's impulse is push - drag velocity, within its limit.
template <class T>
struct DriveRow {
  T push, drag;
  T folded;  ///< 1 if that law is part of the mass matrix, and 0 if it is a row.
};

struct RobotAxisWork {
  AxisConstants<Block> constants;
  AxisMemory<Block> memory;
  Block travel;
  Block total;  ///< The drive's impulse in this step.
  Vec3<Block> direction;
  DriveRow<Block> drive;
  Block compliance, mass, drive_gain;
};

/// With the mass matrix factored as L^T D L, the solver works on the speeds L v. An impulse changes
/// each of those by itself, and only on the way from its link to the root.
struct RobotDofWork {
  Block speed;
  Block inverse_pivot;
  Block diagonal;
  Block impulse;
  Block probe;  ///< 0, except while a response is measured.
};

struct FactorEntry {
  Block lower;    ///< Of the mass matrix, and then of L.
  Block inverse;  ///< Of the inverse of L.
};

/// How a link's centre of mass moves for a unit of one speed.
template <class T>
struct LinkBasis {
  Vec3<T> linear, angular;
};

/// A drive in the mass matrix turned out to pass its limit, so the env's pass is taken again.
struct Saturation {
  std::int32_t found, repeating;
};

}  // namespace kiln
