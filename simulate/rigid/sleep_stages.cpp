// An island sleeps exactly when all its bodies have been at rest for long enough. Islands are the
// connected components of contacts and joints between dynamic bodies.
#include "simulate/destruction/live.h"
#include "simulate/rigid/sleep.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

/// Parents only ever fall, so the root is the island's lowest body in whatever order items run.
KILN_INLINE std::int32_t island_root(const Arrays& w, std::int32_t body) {
  std::int32_t root = body;
  for (std::int32_t parent; (parent = atomic_load(w.islands[root])) != root;) root = parent;
  if (root != body) atomic_min(w.islands[body], root);
  return root;
}

KILN_INLINE void join_islands(const Arrays& w, std::int32_t a, std::int32_t b) {
  for (;;) {
    a = island_root(w, a);
    b = island_root(w, b);
    if (a == b) return;
    const std::int32_t higher = max(a, b);
    b = min(a, b);
    a = atomic_min(w.islands[higher], b);
    if (a == higher) return;
  }
}

KILN_HOST_DEVICE void begin_island(const Arrays& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  w.islands[slot] = body.asleep != 0 ? slot - slot % w.sizes.bodies + body.island : slot;
  w.restless[slot] = 0;
}

KILN_HOST_DEVICE void join_by_contact(const Arrays& w, std::int32_t slot) {
  const Link link = w.links[slot];
  if (link.points > 0 && is_writable(link.body_a) && is_writable(link.body_b)) {
    join_islands(w, link.body_a, link.body_b);
  }
}

KILN_HOST_DEVICE void nudge_by_joint(const Arrays& w, std::int32_t joint) {
  const std::int32_t env = joint / w.sizes.joints;
  if (w.envs[env].running == 0 || w.joint_loads[joint].broken != 0) return;
  const std::int32_t a = carrier_slot(w, env, w.joint_params[joint].body_a);
  const std::int32_t b = carrier_slot(w, env, w.joint_params[joint].body_b);
  const auto drives = [&](std::int32_t slot) {
    return w.bodies[slot].type == BodyType::kinematic && is_moving(w.bodies[slot]);
  };
  if (w.joint_loads[joint].rows.motorised == 0 && !drives(a) && !drives(b)) return;
  atomic_set(w.nudged[a], 1);
  atomic_set(w.nudged[b], 1);
}

KILN_HOST_DEVICE void join_by_joint(const Arrays& w, std::int32_t joint) {
  const std::int32_t env = joint / w.sizes.joints;
  if (w.envs[env].running == 0 || w.joint_loads[joint].broken != 0) return;
  const BodyEnd a = end_of(w, carrier_slot(w, env, w.joint_params[joint].body_a));
  const BodyEnd b = end_of(w, carrier_slot(w, env, w.joint_params[joint].body_b));
  if (is_writable(a) && is_writable(b)) join_islands(w, a, b);
}

KILN_HOST_DEVICE void mark_restless_island(const Arrays& w, std::int32_t slot) {
  const Body& body = w.bodies[slot];
  if (body.type == BodyType::dynamic && (body.rest_time < time_to_sleep || w.nudged[slot] != 0)) {
    atomic_set(w.restless[island_root(w, slot)], 1);
  }
}

KILN_HOST_DEVICE void sleep_or_wake(const Arrays& w, std::int32_t slot) {
  Body& body = w.bodies[slot];
  if (body.type != BodyType::dynamic || w.envs[slot / w.sizes.bodies].running == 0) return;
  const std::int32_t root = island_root(w, slot);
  const bool sleeps = w.restless[root] == 0;
  body.asleep = sleeps ? 1 : 0;
  body.island = sleeps ? root % w.sizes.bodies : 0;
  if (!sleeps) return;
  body.motion.velocity = {};
  body.motion.angular_velocity = {};
}

KILN_HOST_DEVICE void forget_sleepy(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::sleepy] = 0;
}

}  // namespace

void update_sleep(Executor& run) {
  if (!run.data().settings.sleep) return;
  run.for_each<nudge_by_joint>(all_joints(run), Cost::tiny);
  run.when(Counter::sleepy, [&] {
    for_each_live_body<begin_island>(run, Cost::tiny);
    run.for_each<join_by_contact>(all_contacts(), Cost::tiny);
    run.for_each<join_by_joint>(all_joints(run), Cost::tiny);
    for_each_live_body<mark_restless_island>(run, Cost::tiny);
    for_each_live_body<sleep_or_wake>(run, Cost::tiny);
    run.once<forget_sleepy>();
  });
}

}  // namespace kiln
