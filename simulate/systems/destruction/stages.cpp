// Damages the fractured bodies that something acts on, and splits their islands.
#include "simulate/systems/destruction/stages.h"

#include "simulate/geometry/custom_geometry.h"
#include "simulate/systems/destruction/damage_events.h"
#include "simulate/systems/destruction/failure.h"
#include "simulate/systems/destruction/impacts.h"

namespace kiln::destruction {
namespace {

/// Lists each island's chunks, with neighbours together.
KILN_HOST_DEVICE void list_island_members(const Destructible& d) {
  for (std::int32_t column = d.params.bodies.first; column < d.params.bodies.end(); ++column) {
    d.island_work(column) = {
        .first_member = no_chunk, .owner_chunk = no_chunk, .borne_fraction = 1};
  }
  for (std::int32_t i = 0; i < d.params.chunks.count; ++i) d.work(i).mark = d.work(i).detached = 0;
  for (std::int32_t place = d.params.chunks.count - 1; place >= 0; --place) {
    const std::int32_t chunk = d.chunk(place).chunk_at_place;
    if (chunk == no_chunk || !d.is_whole(chunk)) continue;
    IslandWork& island = d.island_work(d.owner_of(chunk));
    d.work(chunk).next_member = island.first_member;
    island.first_member = island.remainder = chunk;
    d.for_columns(chunk, [&](std::int32_t column) {
      if (d.load(column).impact != 0) island.impacted = 1;
    });
  }
}

/// A broken bond reports the stress that broke it for one frame only.
KILN_HOST_DEVICE void clear_broken_stress(const Destructible& d) {
  for (std::int32_t bond = 0; bond < d.params.bonds.count; ++bond) {
    if (d.bond_state(bond).health == 0) d.bond_state(bond).stress = {};
  }
}

KILN_HOST_DEVICE void damage_island(const Destructible& d, std::int32_t owner) {
  const IslandWork& island = d.island_work(owner);
  if (island.first_member == no_chunk || d.body(owner).type == BodyType::absent) return;
  stress_island(d, owner);
  if (island.impacted != 0) damage_chunks_by_impact(d, owner);
  if (!(island.borne_fraction < 1)) return;
  d.w.kept_fractions[d.slot(owner)].lower_to(island.borne_fraction);
  atomic_set(d.w.break_counters[BreakCounter::propagating], 1);
}

KILN_HOST_DEVICE void damage_destructible(const View& w, std::int32_t index) {
  const Destructible d(w, index);
  const AssemblyState assembly = w.active.assemblies[index];
  const DestructibleWork before = d.status();
  // The next step must visit a loaded body, because the removal of a load changes stress too.
  d.status() = {.needs_visit = assembly.loaded};
  bool is_due = (assembly.loaded | assembly.active | before.needs_visit) != 0;
  for_damage_events(d, [&](const DamageParams& /*event*/) { is_due = true; });
  if (!is_due || w.envs[d.env].running == 0) return;

  if (before.broke != 0) clear_broken_stress(d);
  list_island_members(d);
  const Range columns = d.params.bodies;
  for (std::int32_t at = columns.first; at < columns.end(); ++at) damage_island(d, at);
  for_damage_events(d, [&](const DamageParams& event) { apply_damage(d, event); });
}

KILN_HOST_DEVICE void split_destructible(const View& w, std::int32_t index) {
  const Destructible d(w, index);
  if (d.status().split == 0) return;
  rebuild_islands(d, [&](std::int32_t owner) {
    activate_slot(w, d.slot(owner));
    const Body& body = d.body(owner);
    std::int64_t& expiry = d.island(owner).expiry;
    if (expiry == 0 && body.type == BodyType::dynamic && body.mass <= d.params.debris_mass) {
      expiry = w.envs[d.env].step + d.params.debris_steps;
    }
  });
}

KILN_HOST_DEVICE void begin_destructible(const View& w, std::int32_t index) {
  if (index == 0) {
    for (std::int32_t& counter : w.break_counters) counter = 0;
  }
  if (w.envs[index / w.sizes.assemblies].change != Change::none)
    w.destructible_work[index] = {.broke = 1};
}

}  // namespace

KILN_STAGES_ENTRY void run_phase(Executor& run, const PhaseCall& call, const Stages& /*stages*/) {
  switch (call.phase) {
    case Phase::begin_step:
      run.for_each<begin_destructible>(all_destructibles(run), Cost::tiny);
      return expire_debris(run);
    case Phase::impacts:
      load_chunks(run);
      run.for_each<damage_destructible>(all_destructibles(run), Cost::huge);
      KILN_ON_HOST(run_damage_programs(run));
      return roll_back_impacts(run);
    case Phase::commit:
      return run.when(BreakCounter::split, [&] {
        run.for_each<split_destructible>(all_destructibles(run), Cost::huge);
      });
    default:
      return;
  }
}

}  // namespace kiln::destruction
