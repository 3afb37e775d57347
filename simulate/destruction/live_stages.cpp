// Keeps the lists of live.h. Their order is left to chance, and changes no result.
#include "simulate/destruction/destructible.h"
#include "simulate/destruction/live.h"
#include "simulate/destruction/loads.h"

namespace kiln {
namespace {

constexpr std::int32_t colliders_per_batch = 64;

KILN_HOST_DEVICE void greet_new_episode(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  if (w.envs[d.env].change == Change::none) return;
  d.status() = {.stirring = 1, .broke = 1};
  for (std::int32_t at = d.params.bodies.first; at < d.params.bodies.end(); ++at) d.load(at) = {};
  atomic_set(w.counters[Counter::relist], 1);
}

KILN_HOST_DEVICE void empty_lists(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::live_slots] = 0;
  w.counters[Counter::plain_colliders] = 0;
}

KILN_HOST_DEVICE void list_live_block(const Arrays& w, std::int32_t block) {
  w.idle_blocks[block] = 1;
  for (std::int32_t slot = block * block_lanes; slot < (block + 1) * block_lanes; ++slot) {
    w.awake[slot] = 0;
    if (slot >= w.sizes.world_slot() || w.carriers[slot] == slot % w.sizes.bodies) {
      keep_slot_live(w, slot);
    }
  }
}

/// Colliders that are no chunk's head the list in every step.
KILN_HOST_DEVICE void list_plain_colliders(const Arrays& w, std::int32_t batch) {
  const std::int32_t first = batch * colliders_per_batch;
  const std::int32_t end = min(first + colliders_per_batch, w.sizes.envs * w.sizes.colliders);
  const auto is_plain = [&](std::int32_t i) {
    return destructible_of(w, i / w.sizes.colliders, w.colliders[i].column) < 0;
  };
  std::int32_t count = 0;
  for (std::int32_t i = first; i < end; ++i) count += is_plain(i) ? 1 : 0;
  std::int32_t at = atomic_add(w.counters[Counter::plain_colliders], count);
  for (std::int32_t i = first; i < end; ++i) {
    if (is_plain(i)) w.listed_colliders[at++] = i;
  }
}

KILN_HOST_DEVICE void unlist_chunks(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::listed_colliders] = w.counters[Counter::plain_colliders];
}

KILN_HOST_DEVICE void note_stirring_island(const Arrays& w, std::int32_t slot) {
  if (w.chunk_owners[slot] == 0) return;
  const Body& body = w.bodies[slot];
  if (!is_moving(body) && body.rebuilt == 0 && w.nudged[slot] == 0) return;
  const std::int32_t env = w.sizes.env_of(slot, w.sizes.bodies);
  atomic_set(w.destructible_work[destructible_of(w, env, slot - env * w.sizes.bodies)].stirring, 1);
}

KILN_INLINE Range colliders_of(const Destructible& d) {
  const Range own = d.params.colliders;
  return {d.env * d.w.sizes.colliders + own.first, own.count};
}

KILN_HOST_DEVICE void list_if_stirring(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  if (d.status().stirring == 0 || d.status().listed != 0) return;
  d.status().listed = 1;
  const Range own = colliders_of(d);
  const std::int32_t at = atomic_add(w.counters[Counter::listed_colliders], own.count);
  for (std::int32_t i = 0; i < own.count; ++i) w.listed_colliders[at + i] = own.first + i;
}

/// A body stays listed until each of its colliders has been placed at rest.
KILN_HOST_DEVICE void list_if_unsettled(const Arrays& w, std::int32_t index) {
  const Destructible d(w, index);
  DestructibleWork& status = d.status();
  const Range own = colliders_of(d);
  for (std::int32_t i = own.first; status.listed != 0 && status.stirring == 0 && i < own.end();
       ++i) {
    if ((w.placed[i].flags & ~Placed::settled) != 0) status.stirring = 1;
  }
  status.listed = 0;
  list_if_stirring(w, index);
}

KILN_HOST_DEVICE void count_listed(const Arrays& w, std::int32_t /*item*/) {
  const std::int32_t listed = w.counters[Counter::listed_colliders];
  w.counters[Counter::listed_lanes] = Sizes::padded(listed);
  w.counters[Counter::placings] = min(w.counters[Counter::placings] + listed, 1 << 30);
}

}  // namespace

void list_live_bodies(Executor& run) {
  const Sizes& n = run.data().sizes;
  if (n.destructibles == 0) return;
  run.for_each<greet_new_episode>(all_destructibles(run), Cost::tiny);
  run.when(Counter::relist, [&] {
    run.once<empty_lists>();
    run.for_each<list_live_block>(Items::fixed(n.body_slots() / block_lanes), Cost::tiny);
    run.for_each<list_plain_colliders>(Items::fixed(n.envs * n.colliders / colliders_per_batch + 1),
                                       Cost::heavy);
  });
}

void list_colliders(Executor& run) {
  if (run.data().sizes.destructibles == 0) return;
  run.once<unlist_chunks>();
  for_each_live_body<note_stirring_island>(run, Cost::tiny);
  run.for_each<list_if_unsettled>(all_destructibles(run), Cost::light);
  run.once<count_listed>();
}

void list_woken_colliders(Executor& run) {
  if (run.data().sizes.destructibles == 0 || !run.data().settings.sleep) return;
  for_each_live_body<note_stirring_island>(run, Cost::tiny);
  run.for_each<list_if_stirring>(all_destructibles(run), Cost::light);
}

}  // namespace kiln
