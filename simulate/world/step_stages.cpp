// The order of a step.
#include "simulate/character/stages.h"
#include "simulate/deformable/stages.h"
#include "simulate/plugin/hooks.h"
#include "simulate/stages.h"
#include "simulate/vehicle/stages.h"
#include "simulate/world/stage_list.h"

namespace kiln {
namespace {

KILN_HOST_DEVICE void clear_counter(const Arrays& w, std::int32_t counter) {
  w.counters[counter] = 0;
}

KILN_HOST_DEVICE void count_step(const Arrays& w, std::int32_t index) {
  Env& env = w.envs[index];
  env.change = Change::none;
  if (env.running == 0) return;
  for (std::int32_t i = index * w.sizes.inputs; i < (index + 1) * w.sizes.inputs; ++i) {
    w.former_inputs[i] = w.inputs[i];
  }
  ++env.step;
  if (env.fault == no_fault) return;
  env.running = 0;
  atomic_set(w.counters[Counter::faulted], 1);
}

void begin_step(Executor& run, bool sort_tree) {
  run.for_each<clear_counter>(
      Items::fixed({Counter::refitted, Counter::bucket_sizes - Counter::refitted}), Cost::tiny);
  list_live_bodies(run);
  expire_debris(run);
  move_kinematic_bodies(run);
  apply_events(run);
  push_from_characters(run);
  list_colliders(run);
  place_colliders(run);
  update_tree(run, sort_tree);
  find_new_pairs(run);
}

void finish_step(Executor& run, std::span<const Range> joint_colours) {
  add_contacts(run);
  update_contacts(run);
  KILN_ON_HOST(apply_contact_rules(run));
  hold_characters(run);
  prepare_vehicles(run);
  rouse_near_bodies(run);
  update_sleep(run);
  colour_contacts(run);

  begin_bodies(run);
  begin_joints(run);
  begin_robots(run);
  begin_deformables(run);
  place_rows(run);
  list_crowds(run);
  solve(run, joint_colours);

  finish_deformables(run);
  finish_joints(run);
  KILN_ON_HOST(finish_plugin_joints(run));
  finish_wheels(run);
  list_woken_colliders(run);
  stop_tunnelling(run);
  load_chunks(run);
  damage_destructibles(run);
  finish_robots(run);
  finish_bodies(run);
  split_islands(run);
  place_wheels(run);
  move_characters(run);
  sense_triggers(run);
  sample_sensors(run);
  run.for_each<count_step>(Items::fixed(run.data().sizes.envs), Cost::tiny);
}

}  // namespace

// `used` keeps it in the CUDA object, from which all else is dropped: see cmake/cuda.cmake.
__attribute__((used)) void run_stage_list(Executor::Target& device, const StageCall& call) {
  Executor run(device, call.arrays, call.options);
  switch (call.list) {
    case StageList::begin_step:
    case StageList::begin_step_and_sort:
      begin_step(run, call.list == StageList::begin_step_and_sort);
      break;
    case StageList::find_new_pairs:
      find_new_pairs(run);
      break;
    case StageList::enforce_pair_capacity:
      enforce_pair_capacity(run);
      break;
    case StageList::finish_step:
      finish_step(run, call.joint_colours);
      break;
    case StageList::drop_stale_contacts:
      drop_stale_contacts(run);
      break;
    case StageList::report_contacts:
      report_contacts(run);
      break;
    case StageList::report_triggers:
      report_triggers(run);
      break;
    case StageList::measure_penetration:
      measure_penetration(run);
      break;
    case StageList::export_states:
      export_states(run);
      break;
    case StageList::import_bodies:
      import_bodies(run);
      break;
    case StageList::import_axes:
      import_axes(run);
      break;
  }
}

}  // namespace kiln
