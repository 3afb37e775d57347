#pragma once

#include "simulate/engine/phase.h"
#include "simulate/engine/view.h"
#include "simulate/systems/vehicle/params.h"

namespace kiln::vehicle {

/// params.h gives the fields' units.
struct Arrays {
  std::int32_t vehicle_count, wheel_count;  ///< In each env.

  Sampled<VehicleParams> vehicle_params;  ///< [envs, vehicles]
  Sampled<WheelParams> wheel_params;      ///< [envs, wheels]
  Carried<VehicleState> vehicles;         ///< [envs, vehicles]
  Carried<WheelState> wheels;             ///< [envs, wheels]
  StartScratch<DriveRows> drive_rows;     ///< [envs, vehicles]
  StartScratch<WheelRows> wheel_rows;     ///< [envs, wheels]

  void list(const Sizes& /*n*/, ArrayList& list) {
    list.add(vehicle_params, vehicle_count);
    list.add(wheel_params, wheel_count);
    list.add(vehicles, vehicle_count);
    list.add(wheels, wheel_count);
    list.add(drive_rows, vehicle_count);
    list.add(wheel_rows, wheel_count);
  }
};

struct View : Join<Colliders, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::vehicle
