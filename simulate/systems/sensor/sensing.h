// Takes the true samples of sensors. Kernels call it after each step, and the host at step 0.
#pragma once

#include "core/elementary.h"
#include "simulate/engine/deformable_scene.h"
#include "simulate/engine/scene_query.h"
#include "simulate/geometry/queries.h"
#include "simulate/systems/sensor/arrays.h"

namespace kiln::sensor {

/// One sensor of one env, at the end of step `step`.
struct Sensing {
  const View& w;
  std::int32_t env;
  const SensorParams& sensor;
  std::int64_t step;

  KILN_INLINE bool takes_sample() const { return step % sensor.line.every == 0; }
  KILN_INLINE float* values() const { return w.sensor_values.data + env * w.sensor_sizes.values; }
  KILN_INLINE float* sample() const { return values() + sensor.line.place(step); }
  KILN_INLINE std::int32_t body_slot() const { return owner_slot(w, env, sensor.bodies.first); }

  KILN_INLINE Posed world_pose() const {
    if (sensor.bodies.first == world_body) return sensor.pose;
    const Body& body = w.bodies[body_slot()];
    return Posed{body_origin(body), to_double(body.motion.orientation)} * sensor.pose;
  }
};

KILN_INLINE void store_sensed(float* to, const Vec3f& v) {
  for (int axis = 0; axis < 3; ++axis) to[axis] = is_finite(v[axis]) ? v[axis] + 0.0F : 0.0F;
}

/// The accelerometer reads the mean over the step of (dv/dt - gravity) at its own point, in its
/// frame at the middle of the step. At step 0 it reads as if the velocity were steady.
KILN_HOST_DEVICE inline void sense_imu(const Sensing& s) {
  const Body& body = s.w.bodies[s.body_slot()];
  const Motion<float>& motion = body.motion;
  const Vec3f arm =
      rotate(motion.orientation, to_float(s.sensor.pose.position) - body.local_center);
  const Vec3f velocity = motion.velocity + cross(motion.angular_velocity, arm);
  const Quatf q = motion.orientation * to_float(s.sensor.pose.orientation);

  float* memory = s.values() + s.sensor.line.first - imu_memory;
  const Vec3f before = s.step == 0 ? velocity : Vec3f{memory[0], memory[1], memory[2]};
  const Quatf p = s.step == 0 ? q : Quatf{memory[3], memory[4], memory[5], memory[6]};
  store_sensed(memory, velocity);
  store_sensed(memory + 3, q.vector());
  memory[6] = q.w + 0.0F;
  if (!s.takes_sample()) return;

  const float side = dot(p, q) < 0 ? -1.0F : 1.0F;
  const Quatf middle =
      normalized(Quatf{q.x + side * p.x, q.y + side * p.y, q.z + side * p.z, q.w + side * p.w});
  const Vec3f acceleration = (velocity - before) / static_cast<float>(s.w.settings.dt);
  store_sensed(s.sample(), unrotate(middle, acceleration - s.w.envs[s.env].gravity));
  store_sensed(s.sample() + 3, unrotate(q, motion.angular_velocity));
}

KILN_INLINE Vec3f in_reading_frame(const Sensing& s, const Vec3f& v) {
  return s.sensor.world_frame ? v : unrotate(to_float(s.world_pose().orientation), v);
}

KILN_HOST_DEVICE inline void sense_joint(const Sensing& s) {
  const joints::JointLoad& load = s.w.joint_loads[s.env * s.w.joint_count + s.sensor.joint];
  store_sensed(s.sample(), in_reading_frame(s, load.force));
  store_sensed(s.sample() + 3, in_reading_frame(s, load.torque));
}

KILN_HOST_DEVICE inline void sense_robot_joint(const Sensing& s) {
  float* sample = s.sample();
  if (s.sensor.type == SensorType::robot_axis) {
    const articulation::RobotAxisState& axis =
        s.w.robot_axes[s.env * s.w.robot_sizes.axes + s.sensor.joint];
    store_sensed(sample, {static_cast<float>(axis.position), axis.memory.velocity, axis.effort});
    sample += 3;
  }
  const Range links = s.w.sizes.links;
  const auto& load = s.w.link_loads[s.env * links.count + s.sensor.bodies.first - links.first];
  store_sensed(sample, in_reading_frame(s, load.linear));
  store_sensed(sample + 3, in_reading_frame(s, load.angular));
}

/// Shortens `reach` to where the ray meets the collider, if it does.
KILN_HOST_DEVICE inline bool stop_ray_at(const Colliders& w, const Body& body,
                                         const Collider& collider, const Vec3d& origin,
                                         const Vec3d& direction, double& reach) {
  const Posed center = collider_pose(body, collider);
  const Vec3d offset = center.position - origin;
  const double along = clamp(dot(offset, direction), 0.0, reach);
  const double radius = 1.001 * collider.outer_radius;
  if (!(length_squared(offset - direction * along) <= radius * radius)) return false;
  const Vec3d start = to_double(collider.center) - unrotate(center.orientation, offset);
  Hit hit{};
  if (!raycast(w.geometry, collider.shape, to_float(start),
               to_float(unrotate(center.orientation, direction) * reach), hit)) {
    return false;
  }
  reach *= hit.fraction;
  return true;
}

/// The part of the BVH that a scanner's rays can reach.
KILN_HOST_DEVICE inline BvhRoots scan_roots(const Sensing& s) {
  const RayScan& scan = s.sensor.scan;
  const double spread =
      max(abs(scan.y.at(0)), abs(scan.y.at(scan.row_length - 1))) +
      max(abs(scan.z.at(0)), abs(scan.z.at(scan.rays.count / scan.row_length - 1)));
  return bvh_roots_near(s.w, s.env, s.world_pose().position, scan.range + spread);
}

/// In place of the column that a ray has hit.
inline constexpr std::int32_t hit_deformable = -2;

/// Writes the distance to the first solid shape, and its column. `ray` counts within the scan.
KILN_HOST_DEVICE inline void sense_ray(const Sensing& s, std::int32_t ray,
                                       const BvhRoots* roots = nullptr) {
  const View& w = s.w;
  const RayScan& scan = s.sensor.scan;
  const std::int32_t place = ray % scan.row_length;
  const std::int32_t row = ray / scan.row_length;
  const double turn = scan.azimuth.at(place);
  const double rise = scan.elevation.at(row);
  const Posed pose = s.world_pose();
  const Vec3d origin = transform(pose, Vec3d{0, scan.y.at(place), scan.z.at(row)});
  const Vec3d direction = normalized(
      rotate(pose.orientation, Vec3d{kiln::cos(rise) * kiln::cos(turn),
                                     kiln::cos(rise) * kiln::sin(turn), kiln::sin(rise)}));
  const std::int32_t own = s.body_slot();
  double reach = scan.range;
  std::int32_t column = -1;
  const auto cast = [&](std::int32_t index) {
    const Collider& collider = w.colliders[index];
    if (!(reach > 0) || collider.column < 0 || collider.trigger ||
        (collider.group & scan.mask) == 0)
      return;
    const std::int32_t slot = owner_slot(w, s.env, collider.column);
    if (slot == own || w.bodies[slot].type == BodyType::absent) return;
    if (stop_ray_at(w, w.bodies[slot], collider, origin, direction, reach))
      column = collider.column;
  };
  for_colliders_in_order(w, s.env, SweptBall(origin, direction, 0), reach, cast, roots);
  KILN_ON_HOST(if (w.deformable_scene != nullptr &&
                   w.deformable_scene->cast_ray(s.env, origin, direction, scan.mask, reach) >= 0)
                   column = hit_deformable);
  s.sample()[ray] = static_cast<float>(reach) + 0.0F;
  s.sample()[scan.rays.count + ray] = static_cast<float>(column);
}

}  // namespace kiln::sensor
