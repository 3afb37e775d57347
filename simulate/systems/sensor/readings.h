// What sensors report: their true samples, late, with bias and noise. All of it is on the host.
#pragma once

#include <cstdint>
#include <string_view>

#include "simulate/systems/sensor/arrays.h"

namespace kiln::sensor {

/// One of a sensor's channels.
struct SensorOutput {
  std::string_view name, units;
  Range values;  ///< Within a sample.
};

inline int count_sensor_outputs(SensorType type) {
  if (type == SensorType::trigger) return 1;
  return type == SensorType::robot_axis ? 5 : 2;
}
SensorOutput sensor_output(SensorType type, std::int32_t width, int output);

/// Takes the samples of step 0.
void build_first_samples(const View& episode);

/// The values of the sample that has arrived by that step, in an env's Arrays::sensor_values.
Range arrived_sample(const SensorParams& sensor, std::int64_t step);

/// One number of an output, at the episode's step.
float sensor_reading(const View& episode, std::int32_t sensor, int output, std::int32_t index);

/// The column that a ray hit, or -1.
std::int32_t column_hit(const View& episode, std::int32_t sensor, std::int32_t ray);

}  // namespace kiln::sensor
