// The engine's part in each phase.
#include "simulate/engine/stages.h"

namespace kiln {

namespace {

KILN_HOST_DEVICE void clear_step_counters(const Envs& w, std::int32_t /*item*/) {
  for (auto index = static_cast<std::int32_t>(Counter::refitted); index < w.counters.size;
       ++index) {
    w.counters[static_cast<Counter>(index)] = 0;
  }
}

KILN_HOST_DEVICE void forget_uncoloured(const Envs& w, std::int32_t /*item*/) {
  w.counters[Counter::uncoloured] = 0;
}

KILN_HOST_DEVICE void forget_edits(const Envs& w, std::int32_t /*item*/) {
  w.counters[Counter::edits] = 0;
}

KILN_HOST_DEVICE void clear_deformable_force(const Bodies& w, std::int32_t slot) {
  if (is_env_running(w, w.sizes.env_of(slot, w.sizes.bodies))) w.deformable_forces[slot] = {};
}

KILN_HOST_DEVICE void count_step(const Envs& w, std::int32_t index) {
  Env& env = w.envs[index];
  env.change = Change::none;
  const EnergyTally energy = w.energy_tallies[index];
  w.energy_tallies[index] = {};
  if (env.running == 0) return;
  if (energy.is_unknown == 0) w.worst_errors[index].energy_gain.raise_to(total_of(energy.gain));
  for (std::int32_t i = index * w.sizes.inputs; i < (index + 1) * w.sizes.inputs; ++i) {
    w.previous_inputs[i] = w.inputs[i];
  }
  ++env.step;
  if (env.fault == no_fault) return;
  env.running = 0;
  atomic_set(w.counters[Counter::faulted], 1);
}

void answer_request(EngineExecutor& run, EngineRequest request, const Stages& stages) {
  switch (request) {
    case EngineRequest::find_new_pairs:
      return find_new_pairs(run);
    case EngineRequest::enforce_pair_capacity:
      return enforce_pair_capacity(run);
    case EngineRequest::drop_stale_contacts:
      return drop_stale_contacts(run);
    case EngineRequest::undo_broad_phase:
      return unplace_colliders(run);
    case EngineRequest::redo_broad_phase:
      list_colliders(run);
      place_colliders(run);
      update_bvh(run, true);
      return find_new_pairs(run);
    case EngineRequest::measure_penetration:
      return measure_penetration(run);
    case EngineRequest::export_bodies:
      return export_bodies(run);
    case EngineRequest::import_bodies:
      import_bodies(run);
      return stages.call_systems({Phase::teleport});
  }
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(EngineExecutor& run, const PhaseCall& call, const Stages& stages) {
  switch (call.phase) {
    case Phase::begin_step:
      run.once<clear_step_counters>();
      list_active_bodies(run);
      if (run.sizes().features.has_deformables)
        run.for_each<clear_deformable_force>(all_bodies(run), Cost::tiny);
      return begin_methods(run);
    case Phase::events:
      clear_paths(run);
      return move_kinematic_bodies(run);
    case Phase::broad_phase:
      if (call.repeats) {
        widen_fat_aabbs(run);
      } else {
        list_colliders(run);
        place_colliders(run);
      }
      update_bvh(run, call.sorts_bvh);
      return find_new_pairs(run);
    case Phase::edited:
      return run.once<forget_edits>();
    case Phase::narrow_phase:
      add_contacts(run);
      if (!call.repeats) update_contacts(run);
      return;
    case Phase::islands:
      update_sleep(run, stages);
      if (!run.sizes().features.adaptive) colour_contacts(run);
      begin_bodies(run);
      return list_islands(run, stages);
    case Phase::begin_attempt:
      return begin_bodies(run);
    case Phase::colour:
      colour_contacts(run);
      return run.once<forget_uncoloured>();
    case Phase::continuous:
      if (run.sizes().features.adaptive && !run.sizes().features.has_fixed_islands) return;
      list_woken_colliders(run);
      return run_ccd(run);
    case Phase::commit:
      return finish_bodies(run);
    case Phase::sense:
      sense_triggers(run);
      return list_escaped_colliders(run);
    case Phase::end_step:
      clear_assembly_loads(run);
      return run.for_each<count_step>(all_envs(run), Cost::tiny);
    case Phase::request:
      return answer_request(run, static_cast<EngineRequest>(call.request), stages);
    default:
      return;
  }
}

}  // namespace kiln
