#include "simulate/engine/impulse.h"
#include "tests/simulate/toy_system/arrays.h"

namespace kiln::toy {

namespace {

KILN_HOST_DEVICE void fire_thrusters(const View& w, std::int32_t env) {
  if (!is_env_running(w, env)) return;
  for (std::int32_t i = env * w.thruster_count; i < (env + 1) * w.thruster_count; ++i) {
    const Thruster& thruster = w.thrusters[i];
    apply_impulse(w, env, thruster.column, {.linear = {0, 0, thruster.force}}, ForceMode::force);
    w.readings[i].impulse += thruster.force * w.settings.dt;
  }
}

KILN_HOST_DEVICE void weigh_island(const View& w, std::int32_t index, Group group) {
  const Island island = w.island_list[index];
  const auto slot = [&](std::int32_t i) { return w.island_bodies[island.bodies.first + i]; };
  const double mass =
      group.sum(island.bodies.count, [&](std::int32_t i) { return w.bodies[slot(i)].mass; });
  const std::int32_t env = slot(0) / w.sizes.bodies;
  group.each(island.bodies.count, [&](std::int32_t i) {
    for (std::int32_t at = env * w.thruster_count; at < (env + 1) * w.thruster_count; ++at) {
      if (owner_slot(w, env, w.thrusters[at].column) != slot(i)) continue;
      w.readings[at] = {w.readings[at].impulse, mass, island.bodies.count, island.contacts.count};
    }
  });
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(ExecutorOf<View>& run, const PhaseCall& call,
                                 const Stages& /*stages*/) {
  if (call.phase == Phase::forces) run.for_each<fire_thrusters>(all_envs(run), Cost::light);
  if (call.phase == Phase::after_solve)
    run.for_each_group<weigh_island>(run.counted(Counter::islands));
}

}  // namespace kiln::toy
