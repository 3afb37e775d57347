// Removes small pieces whose time is up.
#include "simulate/destruction/live.h"

namespace kiln {
namespace {

KILN_INLINE bool has_joint(const Arrays& w, std::int32_t env, std::int32_t slot) {
  for (std::int32_t joint = env * w.sizes.joints; joint < (env + 1) * w.sizes.joints; ++joint) {
    const JointParams& params = w.joint_params[joint];
    if (w.joint_loads[joint].broken == 0 && (carrier_slot(w, env, params.body_a) == slot ||
                                             carrier_slot(w, env, params.body_b) == slot)) {
      return true;
    }
  }
  return false;
}

/// The body keeps its last pose, for the recording.
KILN_HOST_DEVICE void expire_island(const Arrays& w, std::int32_t slot) {
  Body& body = w.bodies[slot];
  const std::int32_t env = w.sizes.env_of(slot, w.sizes.bodies);
  const std::int64_t expiry = w.chunk_islands[slot].expiry;
  if (expiry == 0 || w.envs[env].step < expiry || w.envs[env].running == 0 ||
      body.type != BodyType::dynamic || has_joint(w, env, slot)) {
    return;
  }
  const Body last = body;
  body = absent_body();
  body.center = last.center;
  body.local_center = last.local_center;
  body.motion.orientation = last.motion.orientation;
  w.nudged[slot] = 1;
  atomic_set(w.counters[Counter::expired], 1);
}

KILN_HOST_DEVICE void wake_what_lay_on_debris(const Arrays& w, std::int32_t slot) {
  const Link link = w.links[slot];
  if (link.points == 0 || !is_writable(link.body_a) || !is_writable(link.body_b)) return;
  if (w.bodies[link.body_a].type == BodyType::absent) atomic_set(w.nudged[link.body_b], 1);
  if (w.bodies[link.body_b].type == BodyType::absent) atomic_set(w.nudged[link.body_a], 1);
}

}  // namespace

void expire_debris(Executor& run) {
  if (!run.data().settings.has_debris) return;
  for_each_live_body<expire_island>(run, Cost::tiny);
  run.when(Counter::expired,
           [&] { run.for_each<wake_what_lay_on_debris>(all_contacts(), Cost::tiny); });
}

}  // namespace kiln
