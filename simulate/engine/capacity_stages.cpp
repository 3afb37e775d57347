// Holds each episode to its capacity of pairs, before any memory is found for them.

#include "simulate/engine/new_pairs.h"
#include "simulate/engine/stages.h"

namespace kiln {
namespace {

KILN_INLINE bool is_over_capacity(const Contacts& w, std::int32_t env) {
  return atomic_load(w.pair_counts[env]) > static_cast<std::uint64_t>(w.sizes.pair_capacity());
}

KILN_HOST_DEVICE void clear_pair_count(const Contacts& w, std::int32_t env) {
  w.pair_counts[env] = 0;
}

KILN_HOST_DEVICE void count_kept_pair(const Contacts& w, std::int32_t slot) {
  const Contact& contact = w.contacts[slot];
  if (contact.part != 0 || contact.collider_a < 0) return;
  atomic_add(w.pair_counts[contact.collider_a / w.sizes.colliders], std::uint64_t{1});
}

/// How far past the capacity a count gets is left to chance; whether it gets past is not.
KILN_HOST_DEVICE void count_new_pairs(const Contacts& w, std::int32_t self) {
  const std::int32_t env = self / w.sizes.colliders;
  if ((w.placed[self].flags & Placed::refitted) == 0 || is_over_capacity(w, env)) return;
  std::uint64_t found = 0;
  query_bvh<float>(w, env, w.collider_states[self].fat_aabb, [&](std::int32_t other) {
    if (FindNewPairs::is_new(w, self, other)) ++found;
  });
  if (found > 0) atomic_add(w.pair_counts[env], found);
}

KILN_HOST_DEVICE void stop_overfull_env(const Contacts& w, std::int32_t index) {
  Env& env = w.envs[index];
  if (env.running == 0 || !is_over_capacity(w, index)) return;
  ++env.step;
  env.running = 0;
  env.fault = too_many_pairs;
  atomic_set(w.counters[Counter::faulted], 1);
}

KILN_HOST_DEVICE void unplace_stopped_collider(const Colliders& w, std::int32_t index) {
  if (w.envs[index / w.sizes.colliders].running == 0) w.placed[index].flags = 0;
}

}  // namespace

void enforce_pair_capacity(EngineExecutor& run) {
  const Items envs = all_envs(run);
  run.for_each<clear_pair_count>(envs, Cost::tiny);
  run.for_each<count_kept_pair>(all_contacts(run), Cost::tiny);
  run.for_each<count_new_pairs>(all_colliders(run), Cost::light);
  run.for_each<stop_overfull_env>(envs, Cost::tiny);
  run.when(Counter::faulted, [&] {
    run.for_each<unplace_stopped_collider>(all_colliders(run), Cost::tiny);
    find_new_pairs(run);
  });
}

}  // namespace kiln
