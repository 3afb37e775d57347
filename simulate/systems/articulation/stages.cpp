// Robots at the two ends of a step.
//
// Links stay bodies for collision and recording, but the rigid solver never moves them. A floating
// base keeps its state in its root's Body, and the joints keep theirs in Arrays::robot_axes.
#include "simulate/systems/articulation/stages.h"
#include "simulate/engine/energy.h"
#include "simulate/engine/islands.h"
#include "simulate/engine/keyframes.h"
#include "simulate/systems/articulation/kinematics.h"

namespace kiln::articulation {
namespace {

using OneEnv = RobotLanes<float>;

KILN_INLINE RobotAxisState& axis_state(const OneEnv& r, std::int32_t axis) {
  return r.own.robot_axes[r.env * r.own.robot_sizes.axes + axis];
}

KILN_INLINE float axis_input(const OneEnv& r, std::int32_t axis, AxisInput input) {
  const std::int32_t first = r.own.robots.axes[axis].inputs;
  return first < 0 ? 0 : input_of(r.w, r.env, first + input);
}

KILN_INLINE void begin_axis(const OneEnv& r, std::int32_t index) {
  const RobotAxisParams& params = r.own.robot_axis_params[r.env * r.own.robot_sizes.axes + index];
  const RobotAxisState& state = axis_state(r, index);
  const double x = state.position;
  const double whole_turns =
      r.own.robots.axes[index].slides ? 0 : elementary::nearest_integer(x * (1 / (2 * pi)));
  const auto from_start = [&](float position) { return static_cast<float>(position - x); };
  r.put(r.axes[index].constants, {.start = static_cast<float>(x - whole_turns * (2 * pi)),
                                  .low = from_start(params.low),
                                  .high = from_start(params.high),
                                  .target = from_start(axis_input(r, index, target_input)),
                                  .target_velocity = axis_input(r, index, target_velocity_input),
                                  .effort = axis_input(r, index, effort_input),
                                  .damping = params.damping,
                                  .friction = params.friction,
                                  .armature = params.armature,
                                  .stiffness = params.stiffness,
                                  .drive_damping = params.drive_damping,
                                  .max_force = params.max_force,
                                  .max_velocity = params.max_velocity});
  r.put(r.axes[index].memory, state.memory);
}

/// A ball's drives pull it the shortest way to the rotation that their three targets give.
KILN_OUTLINED void begin_ball(const OneEnv& r, std::int32_t link) {
  const std::int32_t first = r.own.robots.links[link].turns.first;
  Vec3d position{};
  Vec3d target{};
  for (int k = 0; k < 3; ++k) {
    position[k] = axis_state(r, first + k).position;
    target[k] = axis_input(r, first + k, target_input);
  }
  const Quatd turn = from_rotation_vector(position);
  const Vec3f error = to_float(rotation_vector(from_rotation_vector(target) * conjugate(turn)));
  r.put(r.links[link].turn, to_float(turn));
  for (int k = 0; k < 3; ++k) r.put(r.axes[first + k].constants.target, error[k]);
}

KILN_INLINE void begin_link(const OneEnv& r, std::int32_t index) {
  const RobotLink& link = r.own.robots.links[index];
  const Body& body = r.w.bodies[slot_of_link(r.w, r.env, index)];
  const Motion<float>& motion = body.motion;
  RobotLinkWork& work = r.links[index];
  r.put(work.constants,
        {body.mass, body.local_center, body.inertia,
         motion.force + r.w.envs[r.env].gravity * (body.mass * body.gravity_scale), motion.torque,
         to_float(body.center - r.w.bodies[slot_of_link(r.w, r.env, link.root)].center),
         motion.orientation});
  r.put(work.touched,
        link.jointed || (link.last_dof >= 0 && r.w.sizes.features.couples_substeps) ? 1 : 0);
  if (r.w.sizes.features.couples_substeps)
    r.own.coupling_impulses[r.env * r.own.robot_sizes.links + index] = {};
  // A link is not awake until the robot is done, so that rigid body integration skips it. A wheel
  // may stand on any link, though, and needs it to move alike at every lane width.
  if (!r.w.sizes.features.rows_on_any_body) r.w.awake[slot_of_link(r.w, r.env, index)] = 0;
  if (link.parent >= 0) {
    if (link.turns.count == 3) begin_ball(r, index);
    return;
  }
  r.put(work.turn, motion.orientation);
  for (int k = 0; k < link.turns.count; ++k) {
    r.put(r.axes[link.slides.first + k].memory.velocity, motion.velocity[k]);
    r.put(r.axes[link.turns.first + k].memory.velocity, motion.angular_velocity[k]);
  }
}

/// A lane with no episode computes along with the others, on zeros.
KILN_HOST_DEVICE void begin_env_robots(const View& w, std::int32_t env) {
  const OneEnv r(w, env);
  const bool running = r.any_running();
  if (env == 0) w.robot_counters[RobotCounter::saturated] = 0;
  w.saturations[env] = {};
  for (std::int32_t axis = 0; axis < w.robots.axes.size; ++axis) {
    r.put(r.axes[axis].displacement, 0);
    r.put(r.axes[axis].total, 0);
    if (running) {
      begin_axis(r, axis);
    } else {
      r.put(r.axes[axis].constants, {});
      r.put(r.axes[axis].memory, {});
    }
  }
  for (std::int32_t link = 0; link < w.robots.links.size; ++link) {
    if (running) {
      begin_link(r, link);
    } else {
      r.put(r.links[link].constants, {});
      r.put(r.links[link].turn, Quatf::identity());
      r.put(r.links[link].touched, 0);
    }
  }
}

KILN_INLINE void finish_axis(const OneEnv& r, std::int32_t index) {
  const RobotAxis& axis = r.own.robots.axes[index];
  const RobotAxisWork& work = r.axes[index];
  const AxisMemory<float> last = r.get(work.memory);
  RobotAxisState& state = axis_state(r, index);
  if (r.own.robots.links[axis.link].parent >= 0) {
    state.position += r.get(work.displacement) + 0.0F;
    // The armature gains energy, and the drive puts work in.
    const float armature = r.get(work.constants.armature);
    add_energy_gain(r.w, r.env,
                    (armature * (last.velocity - state.memory.velocity) - r.get(work.total)) *
                        0.5F * (last.velocity + state.memory.velocity));
  }
  state.memory = {last.velocity + 0.0F, last.change + 0.0F, last.drive + 0.0F,
                  last.friction + 0.0F, last.low + 0.0F,    last.high + 0.0F};
  state.effort = r.get(work.total) / static_cast<float>(r.w.settings.dt) + 0.0F;
}

KILN_HOST_DEVICE void finish_env_robots(const View& w, std::int32_t env) {
  const OneEnv r(w, env);
  if (!r.any_running()) return;
  for (const RobotDof& dof : w.robots.dofs) {
    if (!is_moved_by_passes(w, env, w.robots.axes[dof.axis].link)) continue;
    for (std::int32_t axis = dof.axis; axis >= 0; axis = w.robots.axes[axis].next_mimic) {
      finish_axis(r, axis);
      const RobotAxis& own = w.robots.axes[axis];
      axis_state(r, axis).position = axis_state(r, dof.axis).position * own.ratio + own.offset;
    }
  }
  for (std::int32_t index = 0; index < w.robots.links.size; ++index) {
    const RobotLink& link = w.robots.links[index];
    if (link.last_dof < 0 || !is_moved_by_passes(w, env, index)) continue;
    // No link may stop short of where its joints put it, and robots never sleep.
    const std::int32_t slot = slot_of_link(w, env, index);
    w.time_of_impact[slot].reset();
    w.woken[slot] = 1;
    w.awake[slot] = 1;
    if (link.parent < 0 || link.turns.count != 3) continue;
    const Vec3d turn = unsigned_zeros(rotation_vector(to_double(r.get(r.links[index].turn))));
    for (int k = 0; k < 3; ++k) axis_state(r, link.turns.first + k).position = turn[k];
  }
}

KILN_HOST_DEVICE void place_env_links(const View& w, std::int32_t env) {
  const auto body_of = [&](std::int32_t link) -> Body& {
    return w.bodies[slot_of_link(w, env, link)];
  };
  bool has_moved = false;
  for (std::int32_t link = 0; link < w.robots.links.size; ++link) {
    has_moved = has_moved || body_of(link).rebuilt == teleported;
  }
  if (!has_moved || !is_env_running(w, env)) return;
  const OneEnv r(w, env);
  begin_env_robots(w, env);
  forward_kinematics(r);
  propagate_velocities(r, 0);
  for (std::int32_t index = 0; index < w.robots.links.size; ++index) {
    const RobotLink& link = w.robots.links[index];
    if (link.parent < 0) continue;
    const RobotLinkWork& work = r.links[index];
    Body& body = body_of(index);
    body.center = body_of(link.root).center + to_double(r.get(work.place.center));
    body.motion.orientation = normalized(r.get(work.place.orientation));
    body.motion.velocity = unsigned_zeros(r.get(work.motion.velocity));
    body.motion.angular_velocity = unsigned_zeros(r.get(work.motion.angular_velocity));
    body.rebuilt = teleported;
  }
}

/// A robot's moving links are one island.
KILN_HOST_DEVICE void join_links(const View& w, std::int32_t env) {
  std::int32_t first_moving = -1;
  for (std::int32_t index = 0; index < w.robots.links.size; ++index) {
    const RobotLink& link = w.robots.links[index];
    if (link.parent < 0) first_moving = -1;
    if (link.last_dof < 0) continue;
    const BodyEnd end = end_of(w, slot_of_link(w, env, index));
    if (first_moving < 0) first_moving = end;
    join_islands(w, first_moving, end);
  }
}

}  // namespace

void place_moved_robots(Executor& run) {
  run.for_each<place_env_links>(all_envs(run), Cost::heavy);
}

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& stages) {
  if (call.phase == Phase::teleport) return place_moved_robots(run);
  if (call.phase == Phase::request) {
    const bool exports = static_cast<RobotRequest>(call.request) == RobotRequest::export_axes;
    return exports ? export_axes(run) : import_axes(run);
  }
  const Features& features = run.sizes().features;
  if (features.adaptive) exchange_with_solver(run, call.phase);
  if (!features.articulated) return;
  switch (call.phase) {
    case Phase::join_islands:
      return run.for_each<join_links>(all_envs(run), Cost::light);
    case Phase::prepare:
      return run.for_each<begin_env_robots>(env_blocks(run), Cost::heavy);
    case Phase::begin_substep:
      return accelerate_robots(run, stages, call.begins_step);
    case Phase::solve_articulated:
      return solve_robots(run, stages, call.pass, call.ends_substep);
    case Phase::advance_substep:
      return advance_robots(run);
    case Phase::end_attempt:
      return run.for_each_wide(env_blocks(run), PublishLinks{}, Cost::heavy);
    case Phase::before_commit:
      if (!features.adaptive) run.for_each_wide(env_blocks(run), PublishLinks{}, Cost::heavy);
      if (features.adaptive && !features.has_fixed_islands) return;
      return run.for_each<finish_env_robots>(all_envs(run), Cost::heavy);
    default:
      return;
  }
}

}  // namespace kiln::articulation
