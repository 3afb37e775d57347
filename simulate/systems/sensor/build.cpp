#include <fmt/core.h>

#include <algorithm>

#include "core/hash.h"
#include "simulate/engine/deformable_scene.h"
#include "simulate/scene/body_keys.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/systems/articulation/build.h"
#include "simulate/systems/joints/build.h"
#include "simulate/systems/sensor/build.h"
#include "simulate/systems/sensor/keys.h"

namespace kiln::sensor {
namespace {

Range require_one(Range found, const SampledEntry& sensor, TextKey key,
                  const std::vector<std::string>& names) {
  if (found.count == 1) return found;
  throw InputError(
      sensor.where(key),
      fmt::format("'{}' has {} parts, and the sensor goes on one", sensor[key], found.count),
      fmt::format("name one, such as '{}'", names[found.first]));
}

/// Mounts the sensor on the coordinate or the joint that ROBOT/JOINT names. Returns false if the
/// name is not of that form.
bool mount_on_robot(const Planner& planner, const SampledEntry& sensor, SensorParams& params) {
  const TextKey key = keys_of<SensorKeys>().joint;
  const std::string& name = sensor[key];
  const Model& model = planner.model;
  const articulation::RobotModel& robots = articulation::model_of(model);
  const bool is_ordinary = std::ranges::count(joints::model_of(model).names, name) > 0;
  std::vector<std::string> known;
  for (const articulation::RobotPlan& plan : articulation::plans_of(planner.plan).all) {
    const articulation::RobotLayout& robot = robots.layouts[plan.layout];
    if (!name.starts_with(robot.name + "/")) continue;
    const auto mounts = [&](const std::string& joint, SensorType type, std::int32_t link) {
      if (known.emplace_back(fmt::format("{}/{}", robot.name, joint)) != name) return false;
      params.type = type;
      params.bodies.first = model.links.first + link;
      return true;
    };
    for (params.joint = robot.axes.first; params.joint < robot.axes.end(); ++params.joint) {
      if (mounts(robot.joint_names[params.joint - robot.axes.first], SensorType::robot_axis,
                 robots.axes[params.joint].link)) {
        return true;
      }
    }
    for (std::int32_t link = 1; link < robot.links.count && !is_ordinary; ++link) {
      if (mounts(plan.description->links[link].joint.name, SensorType::robot_joint,
                 robot.links.first + link)) {
        return true;
      }
    }
  }
  if (known.empty() || is_ordinary) return false;
  throw InputError(sensor.where(key), fmt::format("there is no joint '{}'", name),
                   suggest_name(name, {known.begin(), known.end()}));
}

void require_trigger(const Planner& planner, const SampledEntry& sensor, Range columns) {
  const auto is_it = [&](const BodyPlan& body) {
    return columns.first >= body.columns.first && columns.first < body.columns.end() &&
           SampledEntry(*body.entry)[keys_of<BodyKeys>().trigger];
  };
  if (std::ranges::any_of(planner.plan.bodies, is_it)) return;
  const TextKey key = keys_of<SensorKeys>().body;
  throw InputError(sensor.where(key), fmt::format("'{}' is not a trigger", sensor[key]),
                   "give it 'trigger: true', or use a 'contact' sensor");
}

void mount_sensor(Planner& planner, const SampledEntry& sensor, SensorParams& params) {
  const auto& keys = keys_of<SensorKeys>();
  const Model& model = planner.model;
  if (params.type == SensorType::joint) {
    if (mount_on_robot(planner, sensor, params)) return;
    const Range found = joints::find_joints(planner, sensor[keys.joint], sensor.where(keys.joint));
    params.joint = require_one(found, sensor, keys.joint, joints::model_of(model).names).first;
    params.bodies.first = joints::plans_of(planner.plan).all[params.joint].bodies[1];
  } else if (sensor.has(keys.body)) {
    params.bodies = planner.find_bodies(sensor[keys.body], sensor.where(keys.body));
    if (params.type == SensorType::trigger) {
      require_trigger(planner, sensor, params.bodies);
    } else if (params.type != SensorType::contact) {
      params.bodies =
          require_one(planner.without_spares(params.bodies), sensor, keys.body, model.body_names);
    }
  } else if (params.type != SensorType::rays) {
    throw InputError(sensor.where(), fmt::format("sensor '{}' needs 'body'", sensor.entry().name),
                     "name the body that carries it");
  }
  params.against = {0, INT32_MAX};
  if (!sensor.has(keys.against)) return;
  const Range deformables = planner.find_deformables(sensor[keys.against]);
  params.against = deformables.count > 0
                       ? Range{first_deformable_id + deformables.first, deformables.count}
                       : planner.find_bodies(sensor[keys.against], sensor.where(keys.against));
}

void count_rays(const SampledEntry& sensor, RayScan& scan) {
  const IntegersKey key = keys_of<SensorKeys>().count;
  const std::vector<int> counts = sensor[key];
  if (counts.empty() || counts.size() > 2) {
    throw InputError(sensor.where(key), "count must have one or two numbers",
                     "write the rays in a row and the rows, such as [360, 16]");
  }
  const std::int64_t rays = std::int64_t{counts[0]} * (counts.size() > 1 ? counts[1] : 1);
  Planner::check_count(scan.rays.first + rays, sensor.entry(), "rays");
  scan.row_length = counts[0];
  scan.rays.count = static_cast<std::int32_t>(rays);
}

/// The delay line is as long in every episode. A normal latency is cut off at six deviations.
double longest_latency(const SampledEntry& sensor) {
  const Quantity& latency = sensor.setting(keys_of<SensorKeys>().latency).numbers.front();
  if (latency.variable == nullptr) return latency.constant;
  const std::vector<double>& p = latency.variable->parameters;
  return latency.variable->distribution == Distribution::normal ? p[0] + 6 * p[1]
                                                                : std::ranges::max(p);
}

void plan_delay_line(Planner& planner, const SampledEntry& sensor, SensorParams& params) {
  SensorSizes& sizes = model_of(planner.model).sizes;
  DelayLine& line = params.line;
  line.first = sizes.values + (params.type == SensorType::imu ? imu_memory : 0);
  line.width = params.type == SensorType::contact ? 4 : 6;
  if (params.type == SensorType::robot_axis) line.width = 9;
  if (params.type == SensorType::trigger) {
    line.first += trigger_memory;
    line.width = 1;
  }
  if (params.type == SensorType::rays) line.width = 2 * params.scan.rays.count;
  line.every = static_cast<std::int32_t>(sensor[keys_of<SensorKeys>().every]);
  const std::int64_t latency =
      std::min(step_at(longest_latency(sensor), planner.scene.dt), planner.scene.steps);
  const std::int64_t depth = (latency + line.every - 1) / line.every + 1;
  const std::int64_t end = line.first + depth * line.width;
  Planner::check_count(end, sensor.entry(), "numbers in its sensors' delay lines");
  params.latency = static_cast<std::int32_t>(latency);
  line.depth = static_cast<std::int32_t>(depth);
  sizes.values = static_cast<std::int32_t>(end);
}

/// From `first` to `last`. A lone ray takes the middle.
RayStride spread_evenly(double first, double last, std::int32_t count) {
  if (count == 1) return {(first + last) / 2, 0};
  return {first, (last - first) / (count - 1)};
}

void aim_rays(const SampledEntry& sensor, RayScan& scan) {
  const auto& keys = keys_of<SensorKeys>();
  const std::int32_t rows = scan.rays.count / scan.row_length;
  if (sensor.has(keys.spread)) {
    const double y = sensor.component(keys.spread, 0) / 2;
    const double z = sensor.component(keys.spread, 1) / 2;
    scan.y = spread_evenly(-y, y, scan.row_length);
    scan.z = spread_evenly(-z, z, rows);
  } else {
    scan.azimuth = {0, 2 * pi / scan.row_length};
  }
  if (sensor.has(keys.azimuth)) {
    scan.azimuth = spread_evenly(sensor.component(keys.azimuth, 0),
                                 sensor.component(keys.azimuth, 1), scan.row_length);
  }
  scan.elevation =
      spread_evenly(sensor.component(keys.elevation, 0), sensor.component(keys.elevation, 1), rows);
  scan.range = sensor.single(keys.range);
  scan.mask = static_cast<std::uint32_t>(sensor[keys.mask]);
}

SensorError read_sensor_error(const SampledEntry& sensor, NumberKey noise, VectorKey bias) {
  return {sensor.single(noise), to_float(sensor[bias])};
}

SensorError read_force_error(const SampledEntry& sensor, SensorError error) {
  const auto& keys = keys_of<SensorKeys>();
  if (sensor.has(keys.force_noise)) error.noise = sensor.single(keys.force_noise);
  if (sensor.has(keys.force_bias)) error.bias = to_float(sensor[keys.force_bias]);
  return error;
}

}  // namespace

void plan_sensor(Planner& planner, const Entry& entry) {
  const SampledEntry sensor(entry);
  const std::string path = "sensors." + entry.name;
  SensorSizes& sizes = model_of(planner.model).sizes;
  SensorPlan plan{planner.add_instance(entry, path)};
  SensorParams& params = plan.shared;
  params.type = sensor.option<SensorType>(keys_of<SensorKeys>().type);
  params.seed = planner.scene.seed;
  params.stream = hash_text(path);
  params.scan.rays.first = sizes.rays;
  mount_sensor(planner, sensor, params);
  if (params.type == SensorType::rays) count_rays(sensor, params.scan);
  plan_delay_line(planner, sensor, params);
  ++sizes.count;
  sizes.rays += params.scan.rays.count;
  Features& features = planner.model.features;
  if (params.type == SensorType::contact) {
    ++sizes.contact_sensors;
    features.reads_impulses = true;
  }
  if (params.type == SensorType::trigger) ++sizes.trigger_sensors;
  if (is_on_robot_joint(params.type)) {
    sizes.loaded_links = planner.model.links.count;
    features.reads_impulses = true;
  }
  if (params.type == SensorType::rays) features.casts_rays = features.queries_at_start = true;
  model_of(planner.model).layouts.push_back({entry.name, params.type, params.line.width});
  plans_of(planner.plan).all.push_back(plan);
}

void build_sensor(EpisodeDraft& draft, const SensorPlan& plan) {
  const auto& keys = keys_of<SensorKeys>();
  const SampledEntry sensor = draft.sampled(plan);
  SensorParams& params = params_of(draft.episode.params).all.emplace_back(plan.shared);
  params.episode = static_cast<std::uint64_t>(draft.number);
  params.latency = static_cast<std::int32_t>(
      std::min<std::int64_t>(step_at(sensor[keys.latency], draft.model.dt), params.latency));
  params.pose = keys.pose.read(sensor);
  params.world_frame = sensor.option<int>(keys.frame) == 0;
  params.errors[0] = params.errors[1] = read_sensor_error(sensor, keys.noise, keys.bias);
  if (params.type == SensorType::imu) {
    params.errors[1] = read_sensor_error(sensor, keys.gyro_noise, keys.gyro_bias);
  } else if (params.type == SensorType::joint || params.type == SensorType::robot_joint) {
    params.errors[0] = read_force_error(sensor, params.errors[0]);
    params.errors[1] = read_sensor_error(sensor, keys.torque_noise, keys.torque_bias);
  } else if (params.type == SensorType::robot_axis) {
    params.errors[1] = {sensor.single(keys.velocity_noise),
                        {sensor.single(keys.velocity_bias), 0, 0}};
    params.errors[2] = read_sensor_error(sensor, keys.torque_noise, keys.torque_bias);
    params.errors[3] = read_force_error(sensor, {});
    params.errors[4] = params.errors[2];
  } else if (params.type == SensorType::rays) {
    aim_rays(sensor, params.scan);
  }
}

}  // namespace kiln::sensor
