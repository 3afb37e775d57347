// The joints' part in each phase.
#include "simulate/engine/islands.h"
#include "simulate/systems/joints/solver.h"

namespace kiln::joints {
namespace {

using Executor = ExecutorOf<View>;

/// Derives what changes only when an episode starts or an island splits.
KILN_HOST_DEVICE void attach_joint(const View& w, std::int32_t env, std::int32_t joint) {
  const JointParams& params = w.joint_params[joint];
  const std::int32_t a = owner_slot(w, env, params.body_a);
  const std::int32_t b = owner_slot(w, env, params.body_b);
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

KILN_HOST_DEVICE void begin_joint(const View& w, std::int32_t joint) {
  const std::int32_t env = w.sizes.env_of(joint, w.joint_count);
  if (w.envs[env].change != Change::none || w.counters[Counter::reparented] != 0) {
    attach_joint(w, env, joint);
  }
  JointWork& work = w.joint_work[joint];
  const JointLoad& load = w.joint_loads[joint];
  const bool acts = work.usable != 0 && load.broken == 0 &&
                    (is_awake(w, work.body_a) || is_awake(w, work.body_b));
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

KILN_HOST_DEVICE void finish_joint(const View& w, std::int32_t joint) {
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
    break_joint(w, w, joint);
    atomic_set(w.woken[slot_of(work.body_a)], 1);
    atomic_set(w.woken[slot_of(work.body_b)], 1);
  }
}

KILN_HOST_DEVICE void wake_by_joint(const View& w, std::int32_t joint) {
  const std::int32_t env = joint / w.joint_count;
  if (w.envs[env].running == 0 || w.joint_loads[joint].broken != 0) return;
  const std::int32_t a = owner_slot(w, env, w.joint_params[joint].body_a);
  const std::int32_t b = owner_slot(w, env, w.joint_params[joint].body_b);
  const auto drives = [&](std::int32_t slot) {
    return w.bodies[slot].type == BodyType::kinematic && is_moving(w.bodies[slot]);
  };
  if (w.joint_loads[joint].rows.motorised == 0 && !drives(a) && !drives(b)) return;
  atomic_set(w.woken[a], 1);
  atomic_set(w.woken[b], 1);
}

KILN_HOST_DEVICE void join_by_joint(const View& w, std::int32_t joint) {
  const std::int32_t env = joint / w.joint_count;
  if (w.envs[env].running == 0 || w.joint_loads[joint].broken != 0) return;
  const BodyEnd a = end_of(w, owner_slot(w, env, w.joint_params[joint].body_a));
  const BodyEnd b = end_of(w, owner_slot(w, env, w.joint_params[joint].body_b));
  join_islands(w, a, b);
}

KILN_HOST_DEVICE void release_broken_filters(const View& w, std::int32_t env) {
  if (w.envs[env].change == Change::none) return;
  for (std::int32_t joint = env * w.joint_count; joint < (env + 1) * w.joint_count; ++joint) {
    w.released_filters[joint] = w.joint_loads[joint].broken != 0 ? 1 : 0;
  }
}

template <Pass Kind>
void solve_joints(Executor& run, bool ends_substep) {
  for (const Range colour : run.read(&Arrays::joint_colours)) {
    run.for_each_wide(Items::fixed(colour), SolveJoints<Kind>{ends_substep});
  }
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  switch (call.phase) {
    case Phase::begin_step:
      return run.for_each<release_broken_filters>(all_envs(run), Cost::tiny);
    case Phase::wake:
      if (run.settings().sleep) run.for_each<wake_by_joint>(all_joints(run), Cost::tiny);
      return;
    case Phase::join_islands:
      return run.for_each<join_by_joint>(all_joints(run), Cost::tiny);
    case Phase::prepare:
      return run.for_each<begin_joint>(all_joints(run), Cost::light);
    case Phase::solve_rows:
      if (call.pass == Pass::warm_start) solve_joints<Pass::warm_start>(run, call.ends_substep);
      if (call.pass == Pass::solve) solve_joints<Pass::solve>(run, call.ends_substep);
      if (call.pass == Pass::relax) solve_joints<Pass::relax>(run, call.ends_substep);
      return;
    case Phase::after_solve:
      return run.for_each<finish_joint>(all_joints(run), Cost::light);
    default:
      return;
  }
}

}  // namespace kiln::joints
