// Joints at the two ends of a step.
#include "simulate/rigid/joint_coordinates.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_HOST_DEVICE void begin_joint(const Arrays& w, std::int32_t joint) {
  const std::int32_t env = w.sizes.envs == 1 ? 0 : joint / w.sizes.joints;
  const JointParams& params = w.joint_params[joint];
  const JointState& state = w.joints[joint];
  JointWork& work = w.joint_work[joint];
  const std::int32_t a = carrier_slot(w, env, params.body_a);
  const std::int32_t b = carrier_slot(w, env, params.body_b);
  const Body& body_a = w.bodies[a];
  const Body& body_b = w.bodies[b];
  work.body_a = end_of(w, a);
  work.body_b = end_of(w, b);
  const bool awake = (is_writable(work.body_a) && w.awake[a] != 0) ||
                     (is_writable(work.body_b) && w.awake[b] != 0);
  const bool present = (params.body_a == world_body || body_a.type != BodyType::absent) &&
                       (params.body_b == world_body || body_b.type != BodyType::absent);
  work.rows = awake && present && a != b && state.broken == 0 ? state.rows : JointRowSet{};

  // An anchor on the world stands in for its centre, so the offset stays small wherever it is.
  const auto center = [](const Body& body, std::int32_t column, const Posed& frame) {
    return column == world_body ? frame.position : body.center;
  };
  const auto anchor = [](const Body& body, std::int32_t column, const Posed& frame) {
    return column == world_body ? Vec3f{} : to_float(frame.position) - body.local_center;
  };
  work.anchors = {anchor(body_a, params.body_a, params.frame_a),
                  anchor(body_b, params.body_b, params.frame_b),
                  to_float(center(body_b, params.body_b, params.frame_b) -
                           center(body_a, params.body_a, params.frame_a)),
                  {}};
  work.total = {};
  if (w.envs[env].change == Change::none) return;

  work.axes.a = to_float(params.frame_a.orientation);
  work.axes.b = to_float(params.frame_b.orientation);
  for (int k = 0; k < lockable_coordinates; ++k) {
    work.axes.locked[k] = has_coordinate(state.rows.locks, k) ? 1 : 0;
  }
  work.axes.pinned = (state.rows.locks & offset_coordinates) == offset_coordinates ? 1 : 0;
  work.axes.counts_turns =
      has_coordinate(state.rows.limits | state.rows.drives, joint_twist) ? 1 : 0;
}

KILN_HOST_DEVICE void finish_joint(const Arrays& w, std::int32_t joint) {
  const JointWork& work = w.joint_work[joint];
  JointState& state = w.joints[joint];
  if (state.broken != 0) {
    state.force = {};
    state.torque = {};
  }
  if (is_empty(work.rows)) return;
  const auto rate = static_cast<float>(1 / w.settings.dt);
  state.force = unsigned_zeros(work.total.linear * rate);
  state.torque = unsigned_zeros(work.total.angular * rate);
  JointImpulses<float>& impulses = state.impulses;
  for (float& lock : impulses.lock) lock += 0.0F;
  impulses.applied = {unsigned_zeros(impulses.applied.linear),
                      unsigned_zeros(impulses.applied.angular_a),
                      unsigned_zeros(impulses.applied.angular_b)};
  impulses.twist += 0.0F;

  const JointParams& params = w.joint_params[joint];
  if (length(state.force) > params.break_force || length(state.torque) > params.break_torque) {
    state.broken = 1;
    atomic_set(w.nudged[slot_of(work.body_a)], 1);
    atomic_set(w.nudged[slot_of(work.body_b)], 1);
  }
}

}  // namespace

void begin_joints(Executor& run) { run.for_each<begin_joint>(all_joints(run), Cost::light); }

void finish_joints(Executor& run) { run.for_each<finish_joint>(all_joints(run), Cost::light); }

}  // namespace kiln
