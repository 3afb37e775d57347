#pragma once

#include <string>
#include <vector>

#include "simulate/systems/vehicle/params.h"

namespace kiln::vehicle {

struct VehicleModel {
  std::vector<std::string> names, wheel_names;
};

struct VehicleEpisodeParams {
  std::vector<VehicleParams> all;
  std::vector<WheelParams> wheels;
};

auto& model_of(auto& model) { return model.systems.template get<VehicleModel>(); }
auto& params_of(auto& params) { return params.systems.template get<VehicleEpisodeParams>(); }

}  // namespace kiln::vehicle
