#pragma once

#include "simulate/systems/vehicle/arrays.h"

namespace kiln::vehicle {

struct Wheel {
  const WheelParams& params;
  WheelState& state;
  WheelRows& rows;
};

/// One vehicle of the world.
struct Vehicle {
  KILN_INLINE Vehicle(const View& arrays, std::int32_t vehicle)
      : w(arrays),
        env(vehicle / w.vehicle_count),
        params(w.vehicle_params[vehicle]),
        state(w.vehicles[vehicle]),
        drive(w.drive_rows[vehicle]),
        slot(env * w.sizes.bodies + params.column) {}

  KILN_INLINE bool running() const { return w.envs[env].running != 0; }
  KILN_INLINE Body& chassis() const { return w.bodies[slot]; }
  KILN_INLINE float input(std::int32_t index, float low, float high) const {
    return clamp(input_of(w, env, index), low, high);
  }
  template <class Visit>
  KILN_INLINE void for_wheels(Visit visit) const {
    const std::int32_t first = env * w.wheel_count + params.wheels.first;
    for (std::int32_t i = first; i < first + params.wheels.count; ++i) {
      visit(Wheel{w.wheel_params[i], w.wheels[i], w.wheel_rows[i]});
    }
  }

  const View& w;
  std::int32_t env;
  const VehicleParams& params;
  VehicleState& state;
  DriveRows& drive;
  std::int32_t slot;  ///< The chassis's body slot.
};

/// Sets the wheels of a staged episode on their ground, rolling, and puts each vehicle in gear.
void start_vehicles(const View& episode);
/// Whether the indices in a restored state are in range.
bool vehicles_fit(const View& episode);

}  // namespace kiln::vehicle
