#pragma once

#include <string>
#include <vector>

#include "simulate/systems/sensor/params.h"

namespace kiln::sensor {

struct SensorLayout {
  std::string name;
  SensorType type = SensorType::imu;
  std::int32_t width = 0;  ///< The numbers in one sample.
};

struct SensorModel {
  SensorSizes sizes{};
  std::vector<SensorLayout> layouts;
};

struct SensorEpisodeParams {
  std::vector<SensorParams> all;
};

auto& model_of(auto& model) { return model.systems.template get<SensorModel>(); }
auto& params_of(auto& params) { return params.systems.template get<SensorEpisodeParams>(); }

}  // namespace kiln::sensor
