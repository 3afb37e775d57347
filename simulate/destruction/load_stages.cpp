// Turns what contacts and joints did in this step into loads on chunks.
#include "simulate/destruction/loads.h"
#include "simulate/rigid/row_result.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

/// A contact that closes faster than this is an impact; a slower one is a resting load [m/s].
constexpr float impact_speed = 0.25F;

KILN_HOST_DEVICE void load_chunks_by_contact(const Arrays& w, std::int32_t row) {
  const RowEnds& ends = w.row_ends[row];
  if (ends.contact < 0) return;
  const RowResult result(w, row);
  if (!(result.push.x > 0)) return;
  const auto velocity = [&](BodyEnd end) {
    const Motion<float>& motion = w.bodies[slot_of(end)].motion;
    return Twist<float>{motion.velocity, motion.angular_velocity, {}};
  };
  const Link& link = w.links[ends.contact];
  const Vec3f opening = result.frame.opening(velocity(link.body_a), velocity(link.body_b));
  const bool impact = -dot(opening, result.push) > impact_speed * result.push.x;

  const Contact& contact = w.contacts[ends.contact];
  const std::int32_t env = contact.collider_a / w.sizes.colliders;
  const Vec3f linear = result.frame.normal * result.push.x + result.friction_impulse();
  const Vec3f angular = result.angular_impulse();
  add_chunk_load(w, env, w.colliders[contact.collider_a].column, result.frame.arm_a, -linear,
                 -angular, impact);
  add_chunk_load(w, env, w.colliders[contact.collider_b].column, result.frame.arm_b, linear,
                 angular, impact);
}

/// Whether a body sleeps on, or hangs asleep from, one that cannot move.
KILN_INLINE bool bears_sleeper(const Arrays& w, BodyEnd a, BodyEnd b) {
  return is_writable(a) != is_writable(b) && w.bodies[max(a, b)].asleep != 0;
}

/// What sleeps on a pinned island goes on pressing as it last did.
KILN_HOST_DEVICE void load_chunk_by_sleeper(const Arrays& w, std::int32_t slot) {
  const Link link = w.links[slot];
  if (link.points == 0 || !bears_sleeper(w, link.body_a, link.body_b)) return;
  const Contact& contact = w.contacts[slot];
  const bool on_b = is_writable(link.body_a);
  const std::int32_t collider = on_b ? contact.collider_b : contact.collider_a;
  const Vec3f center = w.collider_frames[collider].arm + (on_b ? Vec3f{} : contact.patch.offset);
  const auto scale = static_cast<float>(on_b ? w.settings.substeps : -w.settings.substeps);
  const Vec3f friction = contact.impulses.friction / static_cast<float>(link.points);
  for (int i = 0; i < link.points; ++i) {
    add_chunk_load(w, collider / w.sizes.colliders, w.colliders[collider].column,
                   center + contact.patch.points[i].position,
                   (contact.patch.normal * contact.impulses.normal[i] + friction) * scale, {},
                   false);
  }
}

KILN_HOST_DEVICE void load_chunks_by_joint(const Arrays& w, std::int32_t joint) {
  const JointWork& work = w.joint_work[joint];
  const bool idle = is_empty(work.rows);
  if (idle && (work.usable == 0 || !bears_sleeper(w, work.body_a, work.body_b))) return;
  const auto dt = static_cast<float>(w.settings.dt);
  const Vec3f linear = idle ? w.joint_loads[joint].force * dt : w.joint_tallies[joint].total.linear;
  const Vec3f angular =
      idle ? w.joint_loads[joint].torque * dt : w.joint_tallies[joint].total.angular;
  const auto arm = [&](BodyEnd end, const Vec3f& anchor) {
    return rotate(w.bodies[slot_of(end)].motion.orientation, anchor);
  };
  const Vec3f arm_b = arm(work.body_b, work.anchors.b);
  const Vec3f arm_a = idle ? arm(work.body_a, work.anchors.a) : work.anchors.offset + arm_b;
  const std::int32_t env = joint / w.sizes.joints;
  add_chunk_load(w, env, w.joint_params[joint].body_a, arm_a, -linear, -angular, false);
  add_chunk_load(w, env, w.joint_params[joint].body_b, arm_b, linear, angular, false);
}

}  // namespace

void load_chunks(Executor& run) {
  if (run.data().sizes.destructibles == 0) return;
  run.for_each<load_chunks_by_contact>(all_rows(), Cost::light);
  if (run.data().settings.sleep) run.for_each<load_chunk_by_sleeper>(all_contacts(), Cost::tiny);
  run.for_each<load_chunks_by_joint>(all_joints(run), Cost::light);
}

}  // namespace kiln
