// Damages the fractured bodies that something acts on, and splits their islands.
#include "simulate/destruction/blows.h"
#include "simulate/destruction/damage_events.h"
#include "simulate/destruction/failure.h"
#include "simulate/destruction/live.h"
#include "simulate/plugin/hooks.h"

namespace kiln {
namespace {

/// Lists each island's chunks, with neighbours together.
KILN_HOST_DEVICE void list_island_members(const Destructible& d) {
  for (std::int32_t column = d.params.bodies.first; column < d.params.bodies.end(); ++column) {
    d.island_work(column) = {.first_member = no_chunk, .heir = no_chunk, .carried_share = 1};
  }
  for (std::int32_t i = 0; i < d.params.chunks.count; ++i) d.work(i).mark = d.work(i).moved = 0;
  for (std::int32_t place = d.params.chunks.count - 1; place >= 0; --place) {
    const std::int32_t chunk = d.chunk(place).placed_here;
    if (chunk == no_chunk || !d.is_whole(chunk)) continue;
    IslandWork& island = d.island_work(d.carrier_of(chunk));
    d.work(chunk).next_member = island.first_member;
    island.first_member = island.remainder = chunk;
    d.for_columns(chunk, [&](std::int32_t column) {
      if (d.load(column).impact != 0) island.impacted = 1;
    });
  }
}

/// A bond shows what broke it for one frame.
KILN_HOST_DEVICE void clear_broken_stress(const Destructible& d) {
  for (std::int32_t bond = 0; bond < d.params.bonds.count; ++bond) {
    if (d.bond_state(bond).health == 0) d.bond_state(bond).stress = {};
  }
}

KILN_HOST_DEVICE void damage_island(const Destructible& d, std::int32_t carrier) {
  const IslandWork& island = d.island_work(carrier);
  if (island.first_member == no_chunk || d.body(carrier).type == BodyType::absent) return;
  stress_island(d, carrier);
  if (island.impacted != 0) harm_by_impact(d, carrier);
  if (!(island.carried_share < 1)) return;
  d.w.kept_impulse[d.slot(carrier)].lower_to(island.carried_share);
  atomic_set(d.w.counters[Counter::still_sparing], 1);
}

KILN_HOST_DEVICE void damage_destructible(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  DestructibleWork& status = d.status();
  const DestructibleWork before = status;
  // A load that has gone is a change too.
  status = {.listed = before.listed, .restless = before.loaded};
  bool is_due = (before.loaded | before.stirring | before.restless) != 0;
  for_damage_events(d, [&](const DamageParams& /*event*/) { is_due = true; });
  if (!is_due || w.envs[d.env].running == 0) return;

  if (before.broke != 0) clear_broken_stress(d);
  list_island_members(d);
  const Range columns = d.params.bodies;
  for (std::int32_t at = columns.first; at < columns.end(); ++at) damage_island(d, at);
  for_damage_events(d, [&](const DamageParams& event) { apply_damage(d, event); });
  if (before.loaded == 0) return;
  for (std::int32_t at = columns.first; at < columns.end(); ++at) d.load(at) = {};
}

KILN_HOST_DEVICE void split_destructible(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  if (d.status().split == 0) return;
  rebuild_islands(d, [&](std::int32_t carrier) {
    keep_slot_live(w, d.slot(carrier));
    const Body& body = d.body(carrier);
    std::int64_t& expiry = d.island(carrier).expiry;
    if (expiry == 0 && body.type == BodyType::dynamic && body.mass <= d.params.debris_mass) {
      expiry = w.envs[d.env].step + d.params.debris_steps;
    }
  });
}

}  // namespace

void damage_destructibles(Executor& run) {
  if (run.data().sizes.destructibles == 0) return;
  run.for_each<damage_destructible>(all_destructibles(run), Cost::huge);
  KILN_ON_HOST(run_damage_programs(run));
  hold_blows(run);
}

void split_islands(Executor& run) {
  run.when(Counter::split,
           [&] { run.for_each<split_destructible>(all_destructibles(run), Cost::huge); });
}

}  // namespace kiln
