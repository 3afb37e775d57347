// An island sleeps exactly when all its bodies have been at rest for long enough.
#include "simulate/engine/active_set.h"
#include "simulate/engine/islands.h"
#include "simulate/engine/sleep.h"
#include "simulate/engine/stages.h"

namespace kiln {
namespace {

KILN_HOST_DEVICE void begin_island(const Bodies& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  w.islands[slot] = body.asleep != 0 ? slot - slot % w.sizes.bodies + body.island : slot;
  w.stays_awake[slot] = 0;
}

KILN_HOST_DEVICE void keep_island_awake(const Bodies& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  if (body.type == BodyType::dynamic && (body.rest_time < time_to_sleep || w.woken[slot] != 0)) {
    atomic_set(w.stays_awake[island_root(w, slot)], 1);
  }
}

KILN_HOST_DEVICE void sleep_or_wake(const Bodies& w, std::int32_t slot) {
  Body& body = w.bodies[slot];
  if (body.type != BodyType::dynamic || w.envs[slot / w.sizes.bodies].running == 0) return;
  const std::int32_t root = island_root(w, slot);
  const bool sleeps = w.stays_awake[root] == 0;
  body.asleep = sleeps ? 1 : 0;
  body.island = sleeps ? root % w.sizes.bodies : 0;
  if (!sleeps) return;
  body.motion.velocity = {};
  body.motion.angular_velocity = {};
}

KILN_HOST_DEVICE void clear_sleep_pending(const Envs& w, std::int32_t /*item*/) {
  w.counters[Counter::sleep_pending] = 0;
}

}  // namespace

void update_sleep(EngineExecutor& run, const Stages& stages) {
  if (!run.settings().sleep) return;
  run.when(Counter::sleep_pending, [&] {
    for_each_active_body<begin_island>(run, Cost::tiny);
    run.for_each<join_by_contact>(all_contacts(run), Cost::tiny);
    stages.call_systems({Phase::join_islands});
    for_each_active_body<keep_island_awake>(run, Cost::tiny);
    for_each_active_body<sleep_or_wake>(run, Cost::tiny);
    run.once<clear_sleep_pending>();
  });
}

}  // namespace kiln
