// The part of robots in each sub-step.
#include "simulate/articulation/dynamics.h"
#include "simulate/articulation/robot_solver.h"
#include "simulate/deformable/stages.h"
#include "simulate/plugin/hooks.h"
#include "simulate/rigid/joint_solver.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

/// Calls `visit(ends)` for each ordinary joint that acts on one of the env's links.
template <class Ends, class Visit>
KILN_INLINE void for_link_joints(const Arrays& w, std::int32_t env, Visit visit) {
  for (const std::int32_t own : w.robots.joints) {
    const std::int32_t joint = env * w.sizes.joints + own;
    const JointWork& work = w.joint_work[joint];
    if (!is_empty(work.rows)) visit(Ends{work.body_a, work.body_b, joint, true});
  }
}

KILN_HOST_DEVICE void warm_start_link_joints(const Arrays& w, std::int32_t env, RobotPhase phase) {
  if (sits_out(w, env, phase)) return;
  using Ends = SolveJoints<Pass::solve>::LaneEnds;
  for_link_joints<Ends>(w, env, [&](const Ends& ends) {
    const auto end = [&](int /*lane*/) -> auto& { return ends; };
    auto bodies = LinkPair<float>::load(w, end);
    bodies.apply(w.joint_impulses[ends.joint].applied);
    if (phase == RobotPhase::begins_step) bodies.store(w, end);
  });
}

/// Few robots have these, so they run on one lane and are compiled once.
template <Pass Kind>
KILN_HOST_DEVICE void solve_link_joints(const Arrays& w, std::int32_t env, bool ends_substep) {
  using Ends = typename SolveJoints<Kind>::LaneEnds;
  using Solver = typename SolveJoints<Kind>::template Lanes<float, JointRowSet, LinkPair>;
  for_link_joints<Ends>(w, env, [&](const Ends& ends) {
    Solver(w, &ends, w.joint_work[ends.joint].rows).solve(ends_substep);
  });
}

/// Picks the envs whose pass is taken again, and takes back what it added to the step's totals.
KILN_HOST_DEVICE void undo_saturated_pass(const Arrays& w, std::int32_t env, bool ends_substep) {
  if (env == 0) w.counters[Counter::saturated] = 0;
  Saturation& saturation = w.saturations[env];
  saturation = {.repeating = saturation.found};
  if (saturation.repeating == 0 || !ends_substep) return;
  for_link_contacts<float>(w, env, [&](std::int32_t row) {
    ContactRows& rows = w.contact_rows[row / block_lanes];
    const BlockAccess<float> at{row % block_lanes};
    at.store(rows.total_grip, at(rows.total_grip) - at(rows.grip));
    for (int i = 0; i < w.row_ends[row].points; ++i) {
      PointRows& point = rows.points[i];
      at.store(point.total, at(point.total) - at(point.impulse));
    }
  });
}

void warm_start_joints_of_links(Executor& run, RobotPhase phase) {
  if (run.data().sizes.robots.joints == 0) return;
  run.for_each<warm_start_link_joints>(Items::fixed(run.data().sizes.envs), Cost::heavy, phase);
  KILN_ON_HOST(warm_start_plugin_links(run, phase));
}

/// Rows keep their impulses as running sums, so a pass that began with the wrong mass matrix can
/// simply go on with the right one.
template <Pass Kind>
void pass_over_robots(Executor& run, bool ends_substep) {
  const Items envs = Items::fixed(run.data().sizes.envs);
  run.for_each_wide(env_blocks(run), SolveRobots<Kind>{RobotPhase::goes_on, ends_substep},
                    Cost::heavy);
  if constexpr (Kind != Pass::bounce) {
    run.repeat_while(Counter::saturated, [&] {
      run.for_each<undo_saturated_pass>(envs, Cost::light, ends_substep);
      run.for_each_narrow(envs, AccelerateRobots{RobotPhase::repeats});
      run.for_each_narrow(envs, MeasureLinkContacts{RobotPhase::repeats});
      warm_start_joints_of_links(run, RobotPhase::repeats);
      push_links_by_deformables(run, RobotPhase::repeats);
      run.for_each_narrow(envs, SolveRobots<Kind>{RobotPhase::repeats, ends_substep});
    });
    if (run.data().sizes.robots.joints == 0) return;
    run.for_each<solve_link_joints<Kind>>(envs, Cost::heavy, ends_substep);
  }
}

}  // namespace

void accelerate_robots(Executor& run, bool begins_step) {
  if (!has_robots(run)) return;
  const RobotPhase phase = begins_step ? RobotPhase::begins_step : RobotPhase::goes_on;
  run.for_each_wide(env_blocks(run), AccelerateRobots{phase}, Cost::heavy);
  run.for_each_wide(env_blocks(run), MeasureLinkContacts{phase}, Cost::heavy);
  warm_start_joints_of_links(run, phase);
}

void solve_robots(Executor& run, Pass pass, bool ends_substep) {
  if (!has_robots(run)) return;
  if (pass == Pass::solve) pass_over_robots<Pass::solve>(run, ends_substep);
  if (pass == Pass::relax) pass_over_robots<Pass::relax>(run, ends_substep);
  if (pass == Pass::bounce) pass_over_robots<Pass::bounce>(run, ends_substep);
}

void advance_robots(Executor& run) {
  if (has_robots(run)) run.for_each_wide(env_blocks(run), AdvanceRobots{}, Cost::heavy);
}

}  // namespace kiln
