// The part of robots in each sub-step.
#include "simulate/systems/articulation/axis_newton.h"
#include "simulate/systems/articulation/dynamics.h"
#include "simulate/systems/articulation/robot_solver.h"
#include "simulate/systems/articulation/stages.h"
#include "simulate/systems/joints/solver.h"

namespace kiln::articulation {
namespace {

/// Calls `visit(ends)` for each ordinary joint that acts on one of the env's links.
template <class Ends, class Visit>
KILN_INLINE void for_link_joints(const View& w, std::int32_t env, Visit visit) {
  for (const std::int32_t own : w.robots.joints) {
    const std::int32_t joint = env * w.joint_count + own;
    const joints::JointWork& work = w.joint_work[joint];
    if (!is_empty(work.rows)) visit(Ends{work.body_a, work.body_b, joint, true});
  }
}

KILN_HOST_DEVICE void warm_start_link_joints(const View& w, std::int32_t env, RobotPhase phase) {
  if (skips_pass(w, env, phase)) return;
  using Ends = joints::SolveJoints<Pass::solve>::LaneEnds;
  for_link_joints<Ends>(w, env, [&](const Ends& ends) {
    const auto end = [&](int /*lane*/) -> auto& { return ends; };
    auto bodies = LinkPair<float>::load(w, end);
    bodies.apply(w.joint_impulses[ends.joint].applied);
    if (phase == RobotPhase::begins_step) bodies.store(w, end);
  });
}

/// Few robots have ordinary joints, so they run on one lane and are compiled once.
template <Pass Kind>
KILN_HOST_DEVICE void solve_link_joints(const View& w, std::int32_t env, bool ends_substep) {
  using Ends = typename joints::SolveJoints<Kind>::LaneEnds;
  using Solver = typename joints::SolveJoints<Kind>::template Lanes<float, joints::JointRowSet,
                                                                    LinkPair, View>;
  for_link_joints<Ends>(w, env, [&](const Ends& ends) {
    Solver(w, &ends, w.joint_work[ends.joint].rows).solve(ends_substep);
  });
}

/// Solves the axes that a pass has left unsolved. More drives may saturate by that.
KILN_HOST_DEVICE void solve_axes_exactly(const View& w, std::int32_t env, bool corrects) {
  const RobotLanes<float> r(w, env);
  for (std::int32_t index = 0; index < w.robots.trees.size; ++index) {
    std::int32_t& unsolved = w.unsolved_robots[env * w.robots.trees.size + index];
    if (unsolved == 0) continue;
    unsolved = 0;
    const RobotTree& tree = w.robots.trees[index];
    AxisNewton(r, tree, corrects).solve();
    for (std::int32_t axis = tree.axes.first; axis < tree.axes.end(); ++axis) {
      if (check_implicit_drive(r, axis, r.axis_velocity(w.robots.axes[axis])) != 0)
        w.saturations[env].found = 1;
    }
  }
}

/// Picks the envs whose pass is taken again, and takes back what it added to the step's totals.
KILN_HOST_DEVICE void undo_saturated_pass(const View& w, std::int32_t env, bool ends_substep) {
  if (env == 0) w.robot_counters[RobotCounter::saturated] = 0;
  Saturation& saturation = w.saturations[env];
  saturation = {.repeating = saturation.found};
  if (saturation.repeating != 0 && ends_substep) tgs::ArticulatedContacts::reopen_substep(w, env);
}

KILN_HOST_DEVICE void mark_touched_links(const View& w, std::int32_t env) {
  const RobotLanes<float> r(w, env);
  tgs::ArticulatedContacts::for_ends(w, env, [&](BodyEnd a, BodyEnd b) {
    for (const std::int32_t link : {link_at(w, env, a), link_at(w, env, b)}) {
      if (link >= 0) r.put(r.links[link].touched, 1);
    }
  });
}

/// Applies the last impulses of joints, and of other systems, to links.
void warm_start_links(Executor& run, const Stages& stages, RobotPhase phase) {
  if (run.read(&Arrays::robot_sizes).joints > 0)
    run.for_each<warm_start_link_joints>(all_envs(run), Cost::heavy, phase);
  stages.call_systems({.phase = Phase::warm_start_links, .repeats = phase == RobotPhase::repeats});
}

/// Rows keep their impulses as running sums, so a pass that began with the wrong mass matrix can
/// simply go on with the right one.
template <Pass Kind>
void pass_over_robots(Executor& run, const Stages& stages, bool ends_substep) {
  const Items envs = all_envs(run);
  run.for_each_wide(env_blocks(run), SolveRobots<Kind>{RobotPhase::continues, ends_substep},
                    Cost::heavy);
  if constexpr (Kind != Pass::restitution) {
    run.repeat_while(RobotCounter::saturated, [&] {
      run.for_each<solve_axes_exactly>(envs, Cost::heavy, Kind == Pass::solve);
      run.for_each<undo_saturated_pass>(envs, Cost::light, ends_substep);
      run.for_each_narrow(envs, AccelerateRobots{RobotPhase::repeats});
      run.for_each_narrow(envs, PrepareLinkContacts{RobotPhase::repeats});
      warm_start_links(run, stages, RobotPhase::repeats);
      run.for_each_narrow(envs, SolveRobots<Kind>{RobotPhase::repeats, ends_substep});
    });
    if (run.read(&Arrays::robot_sizes).joints == 0) return;
    run.for_each<solve_link_joints<Kind>>(envs, Cost::heavy, ends_substep);
  }
}

}  // namespace

void accelerate_robots(Executor& run, const Stages& stages, bool begins_step) {
  if (begins_step) run.for_each<mark_touched_links>(all_envs(run), Cost::light);
  const RobotPhase phase = begins_step ? RobotPhase::begins_step : RobotPhase::continues;
  run.for_each_wide(env_blocks(run), AccelerateRobots{phase}, Cost::heavy);
  run.for_each_wide(env_blocks(run), PrepareLinkContacts{phase}, Cost::heavy);
  warm_start_links(run, stages, phase);
}

void solve_robots(Executor& run, const Stages& stages, Pass pass, bool ends_substep) {
  if (pass == Pass::solve) pass_over_robots<Pass::solve>(run, stages, ends_substep);
  if (pass == Pass::relax) pass_over_robots<Pass::relax>(run, stages, ends_substep);
  if (pass == Pass::restitution) pass_over_robots<Pass::restitution>(run, stages, ends_substep);
}

void advance_robots(Executor& run) {
  run.for_each_wide(env_blocks(run), AdvanceRobots{}, Cost::heavy);
}

}  // namespace kiln::articulation
