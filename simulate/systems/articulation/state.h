// The robots' sampled parameters, their state, and the scratch of a step.
//
// A lane is an env. The work of eight envs lies side by side, a Block for each number. Vectors have
// the world's axes, and positions count from where the root's centre of mass began the step.
#pragma once

#include "core/lane_access.h"
#include "simulate/engine/body_params.h"
#include "simulate/systems/articulation/topology.h"

namespace kiln::articulation {

/// On an angle, read N m for N and rad for m.
struct RobotAxisParams {
  double position = 0;  ///< At step 0 [m].
  float velocity = 0;   ///< At step 0 [m/s].
  float low = -unlimited, high = unlimited;
  float damping = 0;   ///< [N s/m]
  float friction = 0;  ///< [N]
  float armature = 0;  ///< [kg]
  float stiffness = 0, drive_damping = 0, max_force = unlimited;
  float max_velocity = unlimited;  ///< [m/s]
};

/// What an axis carries from one sub-step to the next.
template <class T>
struct AxisMemory {
  T velocity;
  T change;                      ///< The velocity's change in the last sub-step.
  T drive, friction, low, high;  ///< Warm start impulses [N s or N m s].
};

struct RobotAxisState {
  double position;  ///< [m or rad]. A ball's three axes hold its rotation vector.
  AxisMemory<float> memory;
  float effort;  ///< The drive's mean force in the last step [N or N m].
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
  Symmetric3<T> inertia;  ///< In the link's frame [kg m^2].
  Vec3<T> force, torque;  ///< The external wrench, with the link's weight [N, N m].
  Vec3<T> first_center;
  Quat<T> first_orientation;
};

template <class T>
struct LinkPlace {
  Quat<T> orientation;
  Vec3<T> origin, center;
  Vec3<T> anchor;  ///< The point that its joint turns about.
};

/// A link's twist and bias acceleration (while no axis accelerates), at its centre of mass.
template <class T>
struct LinkMotion {
  Vec3<T> velocity, angular_velocity, acceleration, angular_acceleration;
};

/// A link and all its descendants as one rigid body, about the link's anchor.
template <class T>
struct CompositeBody {
  T mass;
  Vec3<T> moment;  ///< The first moment of mass [kg m].
  Symmetric3<T> inertia;
  Vec3<T> force, torque;  ///< The external wrench less the bias wrench [N, N m].
};

struct RobotLinkWork {
  LinkConstants<Block> constants;
  Quat<Block> turn;  ///< The rotation of a ball joint or a root.
  Block touched;     ///< 1 if it has a contact or an ordinary joint.
  LinkPlace<Block> place;
  LinkMotion<Block> motion;
  CompositeBody<Block> composite;
  Block linear_compliance_trace,
      angular_compliance_trace;  ///< Traces of its inverse inertia in the robot.
};

/// Lengths count from the position at the start of the step.
template <class T>
struct AxisConstants {
  T start;  ///< The position at the start, less a hinge's whole turns.
  T low, high, target, target_velocity, effort;
  T damping, friction, armature, stiffness, drive_damping, max_force, max_velocity;
};

/// Over a sub-step, the drive's impulse is bias_impulse - velocity_gain v, within its limit.
template <class T>
struct DriveRow {
  T bias_impulse, velocity_gain;
  T implicit;  ///< 1 if that law is part of the mass matrix, and 0 if it is a row.
};

struct RobotAxisWork {
  AxisConstants<Block> constants;
  AxisMemory<Block> memory;
  Block displacement;  ///< Since the start of the step [m or rad].
  Block total;         ///< The drive's impulse in this step.
  Vec3<Block> direction;
  DriveRow<Block> drive;
  Block compliance, effective_mass;  ///< The diagonal of M^-1, and its reciprocal.
  Block drive_gain;                  ///< 1 / (1 + velocity_gain compliance)
};

/// With the mass matrix factored as L^T D L, the solver works on the speeds L v. An impulse changes
/// each of those by itself, and only on the way from its link to the root.
struct RobotDofWork {
  Block speed;
  Block free_speed;  ///< Before any impulse from outside the robot but that of forces.
  Block inverse_pivot;
  Block diagonal;
  Block impulse;
  Block probe;  ///< 0, except while a response is measured.
};

struct FactorEntry {
  Block lower;    ///< An entry of the mass matrix, and after factoring of L.
  Block inverse;  ///< The same entry of L^-1.
};

/// The twist of a link's centre of mass for a unit of one speed: a column of J L^-1.
template <class T>
struct LinkBasis {
  Vec3<T> linear, angular;
};

/// A force and a torque, or their impulses.
template <class T>
struct Wrench {
  Vec3<T> linear, angular;
};

/// What momentum.h integrates for a floating robot.
struct RobotMomentum {
  Vec3<Block> frame_velocity;  ///< The root's at the start. Momentum counts from it, to round less.
  Wrench<Block> total;         ///< About the centre of mass [N s, N m s].
  Vec3<Block> center;          ///< The centre of mass [m].
  Wrench<Block> external;      ///< The forces of this sub-step, about the root [N, N m].
};

// The work of axis_newton.h, for one env.

struct NewtonAxis {
  double velocity;     ///< Before the solve.
  double least, most;  ///< The velocities that its limits allow.
  double gain;         ///< Of its rigid rows [kg or kg m^2].
  std::int32_t piece;
};

struct NewtonDof {
  double change, direction;        ///< Of its velocity: so far, and in the Newton step.
  double momentum, momentum_rate;  ///< The mass matrix times those two.
};

struct NewtonEntry {
  double matrix, factor;
};

/// A drive in the mass matrix turned out to pass a limit, so the env's pass is taken again.
struct Saturation {
  std::int32_t found, repeating;
};

}  // namespace kiln::articulation
