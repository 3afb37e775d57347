// The bodies and colliders that stages walk.
//
// Each column of an assembly has a slot and colliders from the start, but costs nothing until it
// moves by itself. In a world with assemblies, stages therefore go over the lists of ActiveSet.
#pragma once

#include "simulate/engine/bodies.h"
#include "simulate/engine/phase.h"

namespace kiln {

/// The items of a wide kernel over bodies, which finds its first slot with active_slot().
template <class Executor>
Items active_slots(const Executor& run) {
  const Sizes& n = run.sizes();
  return n.assemblies == 0 ? Items::fixed(n.body_slots()) : run.counted(Counter::active_slots);
}

/// The body slot of an item of active_slots().
KILN_INLINE std::int32_t active_slot(const Bodies& w, std::int32_t item) {
  if (w.sizes.assemblies == 0) return item;
  return w.active.blocks[item / block_lanes] * block_lanes + item % block_lanes;
}

/// Adds a slot's block to the active set. Call it when a column of an assembly becomes an owner.
KILN_INLINE void activate_slot(const Bodies& w, std::int32_t slot) {
  const std::int32_t block = slot / block_lanes;
  if (atomic_min(w.active.idle_blocks[block], 0) == 0) return;
  w.active.blocks[atomic_add(w.counters[Counter::active_slots], block_lanes) / block_lanes] = block;
}

template <auto Kernel, class Data>
KILN_HOST_DEVICE void on_active_body(const Data& w, std::int32_t item) {
  const std::int32_t slot = active_slot(w, item);
  if (slot < w.sizes.world_slot()) Kernel(w, slot);
}

/// Visits every body slot but most of those that another owns.
template <auto Kernel, template <class> class Executor, class Data>
void for_each_active_body(Executor<Data>& run, Cost cost) {
  if (run.sizes().assemblies == 0) {
    run.template for_each<Kernel>(all_bodies(run), cost);
  } else {
    run.template for_each<on_active_body<Kernel, Data>>(active_slots(run), cost);
  }
}

template <auto Kernel, class Data>
KILN_HOST_DEVICE void on_active_collider(const Data& w, std::int32_t item) {
  Kernel(w, w.active.colliders[item]);
}

/// Visits every collider but those of assemblies in which nothing moves.
template <auto Kernel, template <class> class Executor, class Data>
void for_each_active_collider(Executor<Data>& run, Cost cost) {
  if (run.sizes().assemblies == 0) {
    run.template for_each<Kernel>(all_colliders(run), cost);
  } else {
    run.template for_each<on_active_collider<Kernel, Data>>(run.counted(Counter::active_colliders),
                                                            cost);
  }
}

}  // namespace kiln
