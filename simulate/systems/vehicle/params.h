// A vehicle's sampled parameters and its state. Indices are local to the episode.
// In a chassis's frame x is forward, y is left and z is up.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "core/span.h"

namespace kiln::vehicle {

inline constexpr int max_engine_points = 32;
inline constexpr int max_gears = 18;

struct EngineParams {
  std::int32_t points;
  float speeds[max_engine_points];   ///< Rising, from idle to the limit [rad/s].
  float torques[max_engine_points];  ///< At full throttle [N m].
  float braking;                     ///< Engine braking at the top speed, with no throttle [N m].
};

/// Ratios include the final drive.
struct GearboxParams {
  std::int32_t gears;
  float ratios[max_gears];
  float reverse;
  float shift_up, shift_down;  ///< Engine speeds [rad/s].
  float shift_time;            ///< [s]
};

struct VehicleParams {
  std::int32_t column;
  Range wheels;  ///< In VehicleEpisodeParams::wheels.
  std::int32_t throttle_input, brake_input, steer_input;
  float max_steer, drag;  ///< [rad], [kg/m]
  EngineParams engine;
  GearboxParams gearbox;
  /// The differential passes on up to preload + locking * |drive torque| to or from each wheel.
  float preload, locking;
};

struct WheelParams {
  Vec3f position;                ///< The hub with the spring relaxed, in the chassis's frame [m].
  float radius, width, inertia;  ///< [m], [m], [kg m^2]
  float travel, stiffness, damping;    ///< The suspension's [m], [N/m], [N s/m].
  float brake_torque;                  ///< [N m]
  float peak_slip, peak_slip_tangent;  ///< Slip ratio and tan(slip angle) at peak friction.
  bool has_material;                   ///< Without one, the ground's friction counts alone.
  float static_friction, dynamic_friction, rolling_friction;
  /// Its angle is atan2(steer_lever t, 1 - steer_offset t), where t is the tangent of the steer.
  float steer_lever, steer_offset;
  float drive_share;  ///< Its share of the drive torque. Shares sum to 1, or are all 0.
};

struct VehicleState {
  std::int32_t gear;          ///< From 1, or -1 for reverse.
  float shift_time_left;      ///< The time until the clutch closes again [s].
  float speed, engine_speed;  ///< [m/s], [rad/s]
  float drive_impulse;        ///< On all driven wheels in the last sub-step [N m s].
};

/// The last sub-step's impulses, which are the next one's warm start.
struct WheelImpulses {
  float spring, bump_stop, longitudinal, lateral;  ///< On the chassis [N s].
  float brake, differential;                       ///< On the wheel [N m s].
};

struct WheelState {
  Vec3d position;                         ///< The hub, in the world frame [m].
  Quatf orientation;                      ///< Its axle is y.
  float spin, angle, steer, compression;  ///< [rad/s], [rad], [rad], [m]
  float slip_ratio, slip_angle;
  float load;                  ///< The normal force [N].
  Vec3f force;                 ///< The ground's force on the chassis, in the world frame [N].
  std::int32_t ground_column;  ///< -1 in the air.
  WheelImpulses impulses;
  float unused;
};
static_assert(sizeof(WheelState) == 112, "checkpoints copy it, so it must have no padding");

/// What the driveline may do in each sub-step of this step.
struct DriveRows {
  float target_spin;               ///< For the driven wheels' mean spin [rad/s].
  float min_impulse, max_impulse;  ///< The engine's bounds [N m s].
  std::int32_t on_dynamic_ground;
};

/// A wheel's contact for one step. World frame.
struct WheelRows {
  std::int32_t body_a, body_b;  ///< The ground's BodyEnd, or the world's; then the chassis's.
  std::int32_t ground_column;   ///< -1 if none is in reach.
  Vec3f normal, longitudinal;
  Vec3f arm_a, arm_b;      ///< From each centre of mass to the contact.
  Vec3f compliance;        ///< Inverse effective mass: longitudinal, lateral, normal [1/kg].
  Vec3f surface_velocity;  ///< Of the ground, as of a conveyor [m/s].
  float cosine;            ///< Of the angle between the normal and the suspension.
  /// When the delta poses began, at the sub-step's start, and at the last one's end [m].
  float first_compression, compression, last_compression;
  float speed;  ///< The hub's longitudinal speed over the ground [m/s].
  float peak_friction, friction, rolling_friction;
  float brake_impulse;  ///< The brake's bound in a sub-step [N m s].
  float spin;
  Vec3f total_impulse;  ///< On the chassis, over the step [N s].
};

}  // namespace kiln::vehicle
