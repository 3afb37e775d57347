// What an episode drew for a vehicle, and what a step carries over. Indices are local to the
// episode. In a chassis's frame x is forward, y is left and z is up.
#pragma once

#include <cstdint>

#include "core/pose.h"
#include "core/span.h"

namespace kiln {

inline constexpr int max_engine_points = 32;
inline constexpr int max_gears = 18;

struct EngineParams {
  std::int32_t points;
  float speeds[max_engine_points];  ///< Rising, from idle to the limit [rad/s].
  float torques[max_engine_points];
  float braking;  ///< At the limit, with no throttle [N m].
};

/// Ratios include the final drive.
struct GearboxParams {
  std::int32_t gears;
  float ratios[max_gears];
  float reverse;
  float shift_up, shift_down;  ///< Engine speeds [rad/s].
  float shift_time;
};

struct VehicleParams {
  std::int32_t column;
  Range wheels;  ///< In Params::wheels.
  std::int32_t throttle_input, brake_input, steer_input;
  float max_steer, drag;
  EngineParams engine;
  GearboxParams gearbox;
  /// The differential passes on up to preload + locking * |drive torque| to or from each wheel.
  float preload, locking;
};

struct WheelParams {
  Vec3f position;  ///< Of its centre when the spring is relaxed.
  float radius, width, inertia;
  float travel, stiffness, damping;
  float brake_torque;
  float peak_slip, peak_slip_tangent;
  bool has_material;  ///< Otherwise the ground's friction counts alone.
  float static_friction, dynamic_friction, rolling_friction;
  /// Its angle is atan2(steer_lever t, 1 - steer_offset t), where t is the tangent of the steer.
  float steer_lever, steer_offset;
  float drive_share;  ///< They sum to 1, unless no wheel is driven.
};

struct VehicleState {
  std::int32_t gear;  ///< From 1, or -1 for reverse.
  float shift_left;   ///< Until the clutch closes again [s].
  float speed, engine_speed;
  float drive_impulse;  ///< On all driven wheels in the last sub-step [N m s].
};

/// Those of the last sub-step, which are the next one's first guess.
struct WheelImpulses {
  float spring, stop, along, across;  ///< On the chassis [N s].
  float brake, differential;          ///< On the wheel [N m s].
};

struct WheelState {
  Vec3d position;
  Quatf orientation;  ///< Its axle is y.
  float spin, angle, steer, compression;
  float slip_ratio, slip_angle;
  float load;
  Vec3f force;
  std::int32_t ground_column;  ///< -1 in the air.
  WheelImpulses impulses;
  float unused;
};
static_assert(sizeof(WheelState) == 112, "checkpoints copy it, so it must have no padding");

/// What the driveline may do in each sub-step of this step.
struct DriveRows {
  float target_spin;  ///< Of the driven wheels' mean [rad/s].
  float least_impulse, most_impulse;
  std::int32_t on_dynamic_ground;
};

/// A wheel's contact for one step. World frame.
struct WheelRows {
  std::int32_t body_a, body_b;  ///< The ground's BodyEnd, or the world's; then the chassis's.
  std::int32_t ground_column;   ///< -1 if none is in reach.
  Vec3f normal, along;
  Vec3f arm_a, arm_b;  ///< From each centre of mass to the contact.
  Vec3f compliance;    ///< Of the two bodies: along, across and normal [1/kg].
  Vec3f belt;          ///< The ground's surface velocity.
  float cosine;        ///< Between the normal and the suspension.
  float first_compression, compression;
  float speed;  ///< Of the hub over the ground, along the wheel [m/s].
  float peak_friction, friction, rolling_friction;
  float brake_impulse;  ///< The most in a sub-step.
  float spin;
  Vec3f total_impulse;
};

}  // namespace kiln
