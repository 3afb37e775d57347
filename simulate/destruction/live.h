// A chunk has a body slot and colliders from the start, but costs nothing until it moves. In a
// world with fractured bodies, stages go over lists of the slots and colliders that matter.
#pragma once

#include "simulate/stages.h"

namespace kiln {

inline Items all_destructibles(const Executor& run) {
  return Items::fixed(run.data().sizes.envs * run.data().sizes.destructibles);
}

/// For a wide kernel, which finds its first slot with live_slot().
inline Items live_slots(const Executor& run) {
  const Sizes& n = run.data().sizes;
  return n.destructibles == 0 ? Items::fixed(n.body_slots()) : Items::counted(Counter::live_slots);
}

KILN_INLINE void keep_slot_live(const Arrays& w, std::int32_t slot) {
  const std::int32_t block = slot / block_lanes;
  if (atomic_min(w.idle_blocks[block], 0) == 0) return;
  w.live_blocks[atomic_add(w.counters[Counter::live_slots], block_lanes) / block_lanes] = block;
}

template <auto Kernel>
KILN_HOST_DEVICE void on_live_body(const Arrays& w, std::int32_t item) {
  const std::int32_t slot = live_slot(w, item);
  if (slot < w.sizes.world_slot()) Kernel(w, slot);
}

/// Visits every body slot but most of those whose chunks ride on another.
template <auto Kernel>
void for_each_live_body(Executor& run, Cost cost) {
  if (run.data().sizes.destructibles == 0) {
    run.for_each<Kernel>(all_bodies(run), cost);
  } else {
    run.for_each<on_live_body<Kernel>>(live_slots(run), cost);
  }
}

template <auto Kernel>
KILN_HOST_DEVICE void on_listed_collider(const Arrays& w, std::int32_t item) {
  Kernel(w, w.listed_colliders[item]);
}

/// Visits every collider but those of fractured bodies in which nothing stirs.
template <auto Kernel>
void for_each_listed_collider(Executor& run, Cost cost) {
  if (run.data().sizes.destructibles == 0) {
    run.for_each<Kernel>(all_colliders(run), cost);
  } else {
    run.for_each<on_listed_collider<Kernel>>(Items::counted(Counter::listed_colliders), cost);
  }
}

}  // namespace kiln
