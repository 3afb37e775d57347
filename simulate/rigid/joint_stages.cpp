// Joints at the two ends of a step.
#include "simulate/rigid/joint_coordinates.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

/// Derives what changes only when an episode starts or an island splits.
KILN_HOST_DEVICE void attach_joint(const Arrays& w, std::int32_t env, std::int32_t joint) {
  const JointParams& params = w.joint_params[joint];
  const std::int32_t a = carrier_slot(w, env, params.body_a);
  const std::int32_t b = carrier_slot(w, env, params.body_b);
  const auto is_there = [&](std::int32_t slot) {
    return slot == w.sizes.world_slot() || w.bodies[slot].type != BodyType::absent;
  };
  // An anchor on the world stands in for its centre, so the offset stays small wherever it is.
  const auto anchor = [&](std::int32_t slot, const Posed& frame) {
    return slot == w.sizes.world_slot() ? Vec3f{}
                                        : to_float(frame.position) - w.bodies[slot].local_center;
  };
  w.joint_work[joint] = {.body_a = end_of(w, a),
                         .body_b = end_of(w, b),
                         .usable = a != b && is_there(a) && is_there(b),
                         .anchors = {anchor(a, params.frame_a), anchor(b, params.frame_b)}};
  w.joint_tallies[joint] = {
      .world_anchor = (params.body_a == world_body ? params.frame_a : params.frame_b).position,
      .break_force = params.break_force,
      .break_torque = params.break_torque};

  const JointRowSet rows = w.joint_loads[joint].rows;
  JointAxes<float>& axes = w.joint_axes[joint];
  axes.a = to_float(params.frame_a.orientation);
  axes.b = to_float(params.frame_b.orientation);
  for (int k = 0; k < lockable_coordinates; ++k) {
    axes.locked[k] = has_coordinate(rows.locks, k) ? 1 : 0;
  }
  axes.pinned = (rows.locks & offset_coordinates) == offset_coordinates ? 1 : 0;
  axes.counts_turns = has_coordinate(rows.limits | rows.drives, joint_twist) ? 1 : 0;
}

KILN_HOST_DEVICE void begin_joint(const Arrays& w, std::int32_t joint) {
  const std::int32_t env = w.sizes.env_of(joint, w.sizes.joints);
  if (w.envs[env].change != Change::none || w.counters[Counter::rebodied] != 0) {
    attach_joint(w, env, joint);
  }
  JointWork& work = w.joint_work[joint];
  const JointLoad& load = w.joint_loads[joint];
  const auto is_awake = [&](BodyEnd end) { return is_writable(end) && w.awake[end] != 0; };
  const bool acts =
      work.usable != 0 && load.broken == 0 && (is_awake(work.body_a) || is_awake(work.body_b));
  work.rows = acts ? load.rows : JointRowSet{};
  work.by_plugin = acts && is_empty(load.rows) && w.joint_params[joint].by_plugin;
  if (!acts) return;
  const auto center = [&](BodyEnd end) -> const Vec3d& {
    return slot_of(end) == w.sizes.world_slot() ? w.joint_tallies[joint].world_anchor
                                                : w.bodies[slot_of(end)].center;
  };
  work.anchors.offset = to_float(center(work.body_b) - center(work.body_a));
  w.joint_tallies[joint].total = {};
}

KILN_HOST_DEVICE void finish_joint(const Arrays& w, std::int32_t joint) {
  const JointWork& work = w.joint_work[joint];
  JointLoad& load = w.joint_loads[joint];
  if (load.broken != 0) {
    load.force = {};
    load.torque = {};
  }
  if (is_idle(work)) return;
  const JointTally& tally = w.joint_tallies[joint];
  const auto rate = static_cast<float>(1 / w.settings.dt);
  load.force = unsigned_zeros(tally.total.linear * rate);
  load.torque = unsigned_zeros(tally.total.angular * rate);
  if (length(load.force) > tally.break_force || length(load.torque) > tally.break_torque) {
    load.broken = 1;
    atomic_set(w.nudged[slot_of(work.body_a)], 1);
    atomic_set(w.nudged[slot_of(work.body_b)], 1);
  }
}

}  // namespace

void begin_joints(Executor& run) { run.for_each<begin_joint>(all_joints(run), Cost::light); }

void finish_joints(Executor& run) { run.for_each<finish_joint>(all_joints(run), Cost::light); }

}  // namespace kiln
