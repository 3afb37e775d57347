#pragma once

#include "simulate/engine/phase.h"
#include "simulate/engine/view.h"
#include "simulate/systems/vehicle/params.h"

namespace kiln::vehicle {

struct VehicleSnapshot {
  VehicleState state;
  DriveRows drive;
};

struct WheelSnapshot {
  WheelState state;
  WheelRows rows;
};

/// params.h gives the fields' units.
struct Arrays {
  std::int32_t vehicle_count, wheel_count;  ///< In each env.

  Sampled<VehicleParams> vehicle_params;  ///< [envs, vehicles]
  Sampled<WheelParams> wheel_params;      ///< [envs, wheels]
  Carried<VehicleState> vehicles;         ///< [envs, vehicles]
  Carried<WheelState> wheels;             ///< [envs, wheels]
  StartScratch<DriveRows> drive_rows;     ///< [envs, vehicles]
  StartScratch<WheelRows> wheel_rows;     ///< [envs, wheels]
  // Under `auto`, what each attempt starts from.
  Scratch<VehicleSnapshot> first_vehicles;  ///< [envs, vehicles]
  Scratch<WheelSnapshot> first_wheels;      ///< [envs, wheels]

  void list(const Sizes& n, ArrayList& list) {
    list.add(vehicle_params, vehicle_count);
    list.add(wheel_params, wheel_count);
    list.add(vehicles, vehicle_count);
    list.add(wheels, wheel_count);
    list.add(drive_rows, vehicle_count);
    list.add(wheel_rows, wheel_count);
    list.add(first_vehicles, n.features.adaptive ? n.envs * vehicle_count : 0);
    list.add(first_wheels, n.features.adaptive ? n.envs * wheel_count : 0);
  }
};

struct View : Join<Colliders, Arrays> {
  using Join::Join;
};
KILN_DECLARE_STAGES(View);

}  // namespace kiln::vehicle
