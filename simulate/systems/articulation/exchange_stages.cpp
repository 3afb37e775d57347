// Moves the states of robots' joints to and from the array that a program sees.
#include "simulate/engine/exchange.h"
#include "simulate/systems/articulation/stages.h"

namespace kiln::articulation {

namespace {

/// Calls `visit(axis, state, item)` for each of an env's items in Arrays::axis_exchange.
template <class Visit>
KILN_INLINE void for_joint_axes(const View& w, std::int32_t env, Visit visit) {
  std::int32_t item = env * (w.axis_exchange.size / w.sizes.envs);
  for (std::int32_t index = 0; index < w.robots.axes.size; ++index) {
    if (w.robots.links[w.robots.axes[index].link].parent < 0) continue;
    visit(index, w.robot_axes[env * w.robot_sizes.axes + index], item++);
  }
}

KILN_HOST_DEVICE void export_env_axes(const View& w, std::int32_t env) {
  for_joint_axes(w, env, [&](std::int32_t, const RobotAxisState& state, std::int32_t item) {
    w.axis_exchange[item] = {state.position, state.memory.velocity};
  });
}

KILN_HOST_DEVICE void validate_env_axes(const View& w, std::int32_t env) {
  for_joint_axes(w, env, [&](std::int32_t, const RobotAxisState&, std::int32_t item) {
    const AxisExchange& given = w.axis_exchange[item];
    if (!(abs(given.position) + abs(given.velocity) < 1e15))
      atomic_min(w.counters[Counter::refused], item);
  });
}

KILN_HOST_DEVICE void import_env_axes(const View& w, std::int32_t env) {
  if (w.counters[Counter::refused] != no_fault) return;
  bool has_moved = false;
  for_joint_axes(w, env, [&](std::int32_t index, RobotAxisState& state, std::int32_t item) {
    const AxisExchange& given = w.axis_exchange[item];
    const bool is_mimic = w.robots.dofs[w.robots.axes[index].dof].axis != index;
    if (is_mimic || (given.position == state.position && given.velocity == state.memory.velocity))
      return;
    for (std::int32_t axis = index; axis >= 0; axis = w.robots.axes[axis].next_mimic) {
      const RobotAxis& own = w.robots.axes[axis];
      w.robot_axes[env * w.robot_sizes.axes + axis] = {
          given.position * own.ratio + own.offset,
          {static_cast<float>(given.velocity) * own.ratio + 0.0F}};
    }
    has_moved = true;
  });
  if (!has_moved) return;
  w.bodies[env * w.sizes.bodies + w.sizes.links.first].rebuilt = teleported;
  wake_env(w, env);
}

}  // namespace

void export_axes(Executor& run) { run.for_each<export_env_axes>(all_envs(run), Cost::light); }

void import_axes(Executor& run) {
  run.once<forget_refusal>();
  run.for_each<validate_env_axes>(all_envs(run), Cost::light);
  run.for_each<import_env_axes>(all_envs(run), Cost::heavy);
  place_moved_robots(run);
}

}  // namespace kiln::articulation
