// The order of a step.
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_HOST_DEVICE void clear_counter(const Arrays& w, std::int32_t counter) {
  w.counters[counter] = 0;
}

KILN_HOST_DEVICE void count_step(const Arrays& w, std::int32_t index) {
  Env& env = w.envs[index];
  env.change = Change::none;
  if (env.running == 0) return;
  ++env.step;
  if (env.fault == no_fault) return;
  env.running = 0;
  atomic_set(w.counters[Counter::faulted], 1);
}

}  // namespace

void begin_step(Executor& run, bool sort_tree) {
  run.for_each<clear_counter>(
      Items::fixed({Counter::refitted, Counter::bucket_sizes - Counter::refitted}), Cost::tiny);
  move_kinematic_bodies(run);
  apply_events(run);
  place_colliders(run);
  update_tree(run, sort_tree);
  find_new_pairs(run);
}

void finish_step(Executor& run, std::span<const Range> joint_colours) {
  add_contacts(run);
  update_contacts(run);
  update_sleep(run);
  colour_contacts(run);

  begin_bodies(run);
  begin_joints(run);
  place_rows(run);
  list_crowds(run);
  solve(run, joint_colours);

  finish_joints(run);
  stop_tunnelling(run);
  load_bonds(run);
  finish_bodies(run);
  split_islands(run);
  sense_triggers(run);
  run.for_each<count_step>(Items::fixed(run.data().sizes.envs), Cost::tiny);
}

}  // namespace kiln
