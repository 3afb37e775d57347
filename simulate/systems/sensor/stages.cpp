// Samples the sensors at the end of a step.
#include "simulate/engine/trigger_crossing.h"
#include "simulate/systems/sensor/link_loads.h"
#include "simulate/systems/sensor/sensing.h"

namespace kiln::sensor {
namespace {

using Executor = ExecutorOf<View>;

KILN_INLINE bool holds_column(Range columns, std::int32_t column) {
  return column >= columns.first && column < columns.end();
}

/// Adds this step's impulse on B to each contact sensor on either. B may be a deformable.
KILN_HOST_DEVICE void tally_impulse(const View& w, std::int32_t env, std::int32_t a, std::int32_t b,
                                    const Vec3f& impulse, float normal_impulse) {
  const std::int32_t first = env * w.sensor_sizes.count;
  for (std::int32_t index = first; index < first + w.sensor_sizes.count; ++index) {
    const SensorParams& sensor = w.sensors[index];
    if (sensor.type != SensorType::contact) continue;
    const bool on_b = holds_column(sensor.bodies, b);
    if (on_b == holds_column(sensor.bodies, a) || !holds_column(sensor.against, on_b ? a : b)) {
      continue;
    }
    ExactSum* sums = w.contact_tallies[index].sums;
    for (int axis = 0; axis < 3; ++axis) {
      add_exactly(sums[axis], on_b ? impulse[axis] : -impulse[axis]);
    }
    add_exactly(sums[3], normal_impulse);
  }
}

KILN_INLINE void tally_contact(const View& w, const Contact& contact, const Vec3f& impulse,
                               float normal_impulse) {
  tally_impulse(w, contact.collider_a / w.sizes.colliders, w.colliders[contact.collider_a].column,
                w.colliders[contact.collider_b].column, impulse, normal_impulse);
}

KILN_HOST_DEVICE void clear_contact_tally(const Arrays& w, std::int32_t index) {
  w.contact_tallies[index] = {};
}

KILN_HOST_DEVICE void tally_solved_contact(const View& w, std::int32_t item) {
  const ContactImpulse& result = w.contact_impulses[item];
  if (result.contact < 0 || !(result.normal.x > 0)) return;
  tally_contact(w, w.contacts[result.contact], result.linear_impulse(), result.normal.x);
}

KILN_HOST_DEVICE void tally_sleeping_contact(const View& w, std::int32_t slot) {
  if (!is_sleeping_contact(w, slot)) return;
  const Contact& contact = w.contacts[slot];
  float normal = 0;
  for (int i = 0; i < w.contact_edges[slot].points; ++i) normal += contact.impulses.normal[i];
  const auto substeps = static_cast<float>(w.settings.substeps);
  tally_contact(w, contact, (contact.patch.normal * normal + contact.impulses.friction) * substeps,
                normal * substeps);
}

KILN_HOST_DEVICE void sense_contacts(const Sensing& s, const ContactTally& tally) {
  const auto force = [&](int i) {
    return static_cast<float>(total_of(tally.sums[i]) / s.w.settings.dt);
  };
  store_sensed(s.sample(), in_reading_frame(s, {force(0), force(1), force(2)}));
  s.sample()[3] = force(3) + 0.0F;
}

/// Tells the sensors on a trigger that a body or a deformable has been inside it.
KILN_HOST_DEVICE void note_visitor(const View& w, std::int32_t env, std::int32_t trigger,
                                   std::int32_t body) {
  const std::int32_t first = env * w.sensor_sizes.count;
  for (std::int32_t index = first; index < first + w.sensor_sizes.count; ++index) {
    const SensorParams& sensor = w.sensors[index];
    if (sensor.type == SensorType::trigger && holds_column(sensor.bodies, trigger) &&
        holds_column(sensor.against, body)) {
      add_exactly(w.contact_tallies[index].sums[0], 1);
    }
  }
}

/// The trigger and the other collider come in any order.
KILN_INLINE void note_overlap(const View& w, std::int32_t one, std::int32_t other) {
  const bool is_first = w.colliders[one].trigger;
  note_visitor(w, one / w.sizes.colliders, w.colliders[is_first ? one : other].column,
               w.colliders[is_first ? other : one].column);
}

#ifndef __CUDACC__
void tally_deformables(const View& w, std::int32_t env) {
  for (const DeformableOverlap& overlap : w.deformable_scene->overlaps(env)) {
    if (overlap.is_inside)
      note_visitor(w, env, overlap.trigger, first_deformable_id + overlap.deformable);
  }
  for (const DeformableTouch& touch : w.deformable_scene->touches(env)) {
    if (touch.column >= 0 && !touch.is_tie)
      tally_impulse(w, env, touch.column, first_deformable_id + touch.deformable,
                    to_float(touch.impulse), static_cast<float>(touch.normal_impulse));
  }
}

void balance_deformables(const View& w, std::int32_t env) {
  for (const DeformableTouch& touch : w.deformable_scene->touches(env)) {
    if (touch.column < 0) continue;
    const std::int32_t slot = owner_slot(w, env, touch.column);
    add_link_impulse(w, env, slot, to_float(touch.position - w.bodies[slot].center),
                     {to_float(touch.impulse), to_float(touch.angular_impulse)}, -1);
  }
}
#endif

KILN_HOST_DEVICE void tally_trigger_pair(const View& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (contact.collider_a >= 0 &&
      ((contact.flags & Contact::inside) != 0 || has_crossed(w, contact)))
    note_overlap(w, contact.collider_a, contact.collider_b);
}

KILN_HOST_DEVICE void tally_unpaired_crossings(const View& w, std::int32_t collider) {
  for_unpaired_crossings(w, collider,
                         [&](std::int32_t other) { note_overlap(w, collider, other); });
}

/// What passes between two samples shows in the second.
KILN_HOST_DEVICE void sense_occupancy(const Sensing& s, const ContactTally& tally) {
  float& memory = s.values()[s.sensor.line.first - trigger_memory];
  if (total_of(tally.sums[0]) > 0) memory = 1;
  if (!s.takes_sample()) return;
  s.sample()[0] = memory;
  memory = 0;
}

KILN_HOST_DEVICE void sample_sensor(const View& w, std::int32_t index) {
  const std::int32_t env = index / w.sensor_sizes.count;
  if (w.envs[env].running == 0) return;
  const Sensing s{w, env, w.sensors[index], w.envs[env].step + 1};
  if (s.sensor.type == SensorType::imu) sense_imu(s);
  if (s.sensor.type == SensorType::trigger) sense_occupancy(s, w.contact_tallies[index]);
  if (!s.takes_sample()) return;
  if (s.sensor.type == SensorType::rays) w.ray_roots[index] = scan_roots(s);
  if (s.sensor.type == SensorType::joint) sense_joint(s);
  if (is_on_robot_joint(s.sensor.type)) sense_robot_joint(s);
  if (s.sensor.type == SensorType::contact) sense_contacts(s, w.contact_tallies[index]);
}

KILN_HOST_DEVICE void sample_ray(const View& w, std::int32_t item) {
  const std::int32_t env = item / w.sensor_sizes.rays;
  const std::int32_t ray = item % w.sensor_sizes.rays;
  if (w.envs[env].running == 0) return;
  std::int32_t index = env * w.sensor_sizes.count;
  while (ray >= w.sensors[index].scan.rays.end()) ++index;
  const Sensing s{w, env, w.sensors[index], w.envs[env].step + 1};
  if (s.takes_sample()) sense_ray(s, ray - s.sensor.scan.rays.first, &w.ray_roots[index]);
}

void sum_link_impulses(Executor& run) {
  run.for_each<begin_link_balance>(in_each_env(run, run.sizes().links.count), Cost::light);
  run.for_each<balance_solved_contact>(solved_contacts(run), Cost::light);
  if (run.settings().sleep) run.for_each<balance_sleeping_contact>(all_contacts(run), Cost::tiny);
  run.for_each<balance_joint>(joints::all_joints(run), Cost::light);
#ifndef __CUDACC__
  if (run.read(&Bodies::deformable_scene) != nullptr)
    run.for_each<balance_deformables>(all_envs(run), Cost::light);
#endif
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  const SensorSizes& n = run.read(&Arrays::sensor_sizes);
  if (call.phase == Phase::before_commit && n.loaded_links > 0) sum_link_impulses(run);
  if (call.phase != Phase::sense) return;
  const Items sensors = in_each_env(run, n.count);
  if (n.loaded_links > 0) run.for_each<find_link_loads>(all_envs(run), Cost::heavy);
  if (n.contact_sensors + n.trigger_sensors > 0)
    run.for_each<clear_contact_tally>(sensors, Cost::tiny);
  if (n.trigger_sensors > 0) {
    run.for_each<tally_trigger_pair>(all_contacts(run), Cost::tiny);
    run.for_each<tally_unpaired_crossings>(all_colliders(run), Cost::light);
  }
  if (n.contact_sensors > 0) {
    run.for_each<tally_solved_contact>(solved_contacts(run), Cost::light);
    if (run.settings().sleep) run.for_each<tally_sleeping_contact>(all_contacts(run), Cost::tiny);
  }
#ifndef __CUDACC__
  if (n.contact_sensors + n.trigger_sensors > 0 && run.read(&Bodies::deformable_scene) != nullptr)
    run.for_each<tally_deformables>(all_envs(run), Cost::light);
#endif
  run.for_each<sample_sensor>(sensors, Cost::light);
  if (n.rays > 0) run.for_each<sample_ray>(in_each_env(run, n.rays), Cost::heavy);
}

}  // namespace kiln::sensor
