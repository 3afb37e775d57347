// The parameters that one episode sampled for a sensor, and where its samples lie.
#pragma once

#include <cstdint>

#include "simulate/compute/fixed_point.h"
#include "simulate/engine/body_params.h"

namespace kiln::sensor {

/// A scene writes `joint` for the last two: one coordinate of a robot's joint, and a robot's joint
/// that has none or several.
enum class SensorType : std::int32_t {
  imu,
  contact,
  joint,
  rays,
  trigger,
  robot_axis,
  robot_joint
};

KILN_INLINE bool is_on_robot_joint(SensorType type) {
  return type == SensorType::robot_axis || type == SensorType::robot_joint;
}

/// Counts for each env.
struct SensorSizes {
  std::int32_t count, values, rays, contact_sensors, trigger_sensors;
  std::int32_t loaded_links;  ///< All links, if a sensor is on a robot's joint.
};

/// A ring of the latest true samples, in an env's Arrays::sensor_values. A sample is the sensor's
/// outputs, end to end.
struct DelayLine {
  std::int32_t first = 0;
  std::int32_t width = 0;  ///< The numbers in one sample.
  std::int32_t depth = 1;  ///< In samples.
  std::int32_t every = 1;  ///< Steps between samples.

  /// Where the latest sample at or before that step lies.
  KILN_INLINE std::int32_t place(std::int64_t step) const {
    return first + static_cast<std::int32_t>(step / every % depth) * width;
  }
};

/// An IMU keeps its velocity and orientation of the step before, just ahead of its delay line.
inline constexpr std::int32_t imu_memory = 7;
/// A trigger's sensor keeps there whether anything has been inside since its last sample.
inline constexpr std::int32_t trigger_memory = 1;

/// Something that changes evenly from ray to ray.
struct RayStride {
  double first = 0, step = 0;

  KILN_INLINE double at(std::int32_t index) const { return first + step * index; }
};

struct RayScan {
  Range rays;  ///< Its rays, among those of all the episode's sensors.
  std::int32_t row_length = 1;
  RayStride azimuth, elevation;  ///< [rad]
  RayStride y, z;                ///< The rays' origins [m].
  float range = 0;               ///< [m]
  std::uint32_t mask = ~0U;
};

struct SensorError {
  float noise = 0;
  Vec3f bias{};
};

struct SensorParams {
  SensorType type = SensorType::imu;
  DelayLine line;
  std::int32_t latency = 0;  ///< In steps.
  /// The body columns that it senses. The first carries it, and may be world_body.
  Range bodies{world_body, 1};
  Range against;
  std::int32_t joint = -1;         ///< A joint, or a robot's axis.
  Posed pose = Posed::identity();  ///< In the frame of its body.
  bool world_frame = false;        ///< If not, its vectors are in the sensor's frame.
  RayScan scan;
  SensorError errors[5];                            ///< One for each output.
  std::uint64_t seed = 0, episode = 0, stream = 0;  ///< The address of its noise's random stream.
};

/// The impulse on a contact sensor's bodies in one step, then the sum of the normal impulses.
/// A trigger's sensor counts overlaps in the first.
struct ContactTally {
  ExactSum sums[4];
};

}  // namespace kiln::sensor
