#include "simulate/systems/sensor/readings.h"

#include <cassert>

#include "core/hash.h"
#include "simulate/schema/variable.h"
#include "simulate/systems/sensor/sensing.h"

namespace kiln::sensor {
namespace {

/// The step of the latest sample that has arrived. That of step 0 stands in until one has.
std::int64_t step_of_arrived_sample(const SensorParams& sensor, std::int64_t step) {
  return max<std::int64_t>(0, step - sensor.latency) / sensor.line.every * sensor.line.every;
}

double sample_noise(const SensorParams& sensor, std::int64_t step, std::int32_t value) {
  const std::int64_t address[] = {step_of_arrived_sample(sensor, step), value};
  RandomStream random(sensor.seed, sensor.episode,
                      hash_bytes(address, sizeof address, sensor.stream));
  return standard_normal(random);
}

float true_value(const View& episode, const SensorParams& sensor, std::int32_t value) {
  return episode.sensor_values[arrived_sample(sensor, episode.envs[0].step).first + value];
}

}  // namespace

SensorOutput sensor_output(SensorType type, std::int32_t width, int output) {
  assert(output >= 0 && output < count_sensor_outputs(type));
  const std::int32_t split = type == SensorType::rays ? width / 2 : 3;
  const Range first{0, split};
  const Range second{split, width - split};
  const SensorOutput outputs[][5] = {
      {{"acceleration", "m/s^2", first}, {"angular_velocity", "rad/s", second}},
      {{"force", "N", first}, {"normal_force", "N", second}},
      {{"force", "N", first}, {"torque", "N m", second}},
      {{"distance", "m", first}, {"body", "", second}},
      {{"occupied", "1", {0, 1}}},
      {{"position", "rad or m", {0, 1}},
       {"velocity", "rad/s or m/s", {1, 1}},
       {"effort", "N m or N", {2, 1}},
       {"force", "N", {3, 3}},
       {"torque", "N m", {6, 3}}},
      {{"force", "N", first}, {"torque", "N m", second}}};
  return outputs[static_cast<int>(type)][output];
}

void build_first_samples(const View& episode) {
  for (const SensorParams& sensor : episode.sensors) {
    const Sensing s{episode, 0, sensor, 0};
    if (sensor.type == SensorType::imu) sense_imu(s);
    if (is_on_robot_joint(sensor.type)) sense_robot_joint(s);
    for (std::int32_t ray = 0; ray < sensor.scan.rays.count; ++ray) sense_ray(s, ray);
  }
}

Range arrived_sample(const SensorParams& sensor, std::int64_t step) {
  return {sensor.line.place(step_of_arrived_sample(sensor, step)), sensor.line.width};
}

float sensor_reading(const View& episode, std::int32_t sensor, int output, std::int32_t index) {
  const SensorParams& params = episode.sensors[sensor];
  const bool is_ray = params.type == SensorType::rays;
  if (is_ray && true_value(episode, params, params.scan.rays.count + index) == -1)
    return params.scan.range;
  const std::int32_t value =
      sensor_output(params.type, params.line.width, output).values.first + index;
  const SensorError& error = params.errors[output];
  double reading = double{true_value(episode, params, value)} + error.bias[is_ray ? 0 : index];
  if (error.noise > 0) reading += error.noise * sample_noise(params, episode.envs[0].step, value);
  const double most = is_ray ? params.scan.range : 3e38;
  return static_cast<float>(clamp(reading, is_ray ? 0 : -most, most));
}

std::int32_t column_hit(const View& episode, std::int32_t sensor, std::int32_t ray) {
  const SensorParams& params = episode.sensors[sensor];
  const float column = true_value(episode, params, params.scan.rays.count + ray);
  // A restored checkpoint may hold anything.
  const bool is_column = column >= 0 && column < static_cast<float>(episode.sizes.bodies);
  return is_column ? static_cast<std::int32_t>(column) : -1;
}

}  // namespace kiln::sensor
