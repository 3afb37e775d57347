// Hands the islands' results to the engine and the systems.
#include "simulate/engine/active_set.h"
#include "simulate/engine/contact_graph.h"
#include "simulate/solvers/adaptive/collision.h"
#include "simulate/solvers/adaptive/misses.h"
#include "simulate/solvers/adaptive/pair_points.h"
#include "simulate/solvers/adaptive/stages.h"

namespace kiln::adaptive {

namespace {

/// A body rests once it would take five seconds to move by its tolerance. Sweeps leave more noise.
KILN_INLINE bool is_resting(const View& w, const Node& node) {
  const double speed =
      length(node.now.velocity.linear()) + length(node.now.velocity.angular()) * node.radius;
  return speed == 0 ||
         (node.is_held && speed < (node.was_swept ? 2 : 0.2) * w.settings.tolerance * node.size);
}

KILN_HOST_DEVICE void publish_body(const View& w, std::int32_t slot) {
  if (slot == 0) w.counters[Counter::solved_contacts] = w.counters[Counter::contact_slots];
  if (w.awake[slot] == 0) return;
  const Body& body = w.bodies[slot];
  const bool is_dynamic = body.type == BodyType::dynamic;
  if (is_dynamic && method_of(w, slot) != IslandMethod::direct) {
    w.body_memory[slot] = {};
    return;
  }
  const BodyState end = is_dynamic ? w.nodes[slot].now : prescribed_state(body, w.settings.dt);
  w.delta_poses[slot].linear = to_float(end.center - body.center);
  w.orientations[slot] = to_float(normalized(end.orientation));
  if (!is_dynamic) return;
  const Node& node = w.nodes[slot];
  w.solver_bodies[slot].linear = to_float(end.velocity.linear());
  w.solver_bodies[slot].angular = to_float(end.velocity.angular());
  w.body_memory[slot] = node.memory;
  if (!is_resting(w, node)) w.woken[slot] = 1;
  const std::int32_t env = w.sizes.env_of(slot, w.sizes.bodies);
  if (node.miss != no_miss) report_miss(w, w, env, miss_code(w, node.miss, slot, node.culprit));
  report_errors(w, env, w.island_errors[slot]);
}

KILN_INLINE PatchImpulses<float> warm_start_of(const PairWork& pair, double dt) {
  PatchImpulses<float> warm{};
  double load = 0;
  Vec3d center{};
  Vec3d friction{};
  for (int i = 0; i < pair.count; ++i) {
    const ContactPoint& point = pair.points[i];
    warm.normal[i] = static_cast<float>(point.force * dt) + 0.0F;
    load += point.force;
    center += point.start.arm_b * point.force;
    friction += point.friction;
  }
  warm.initial_penetration = static_cast<float>(pair.initial_penetration);
  if (!(load > 0)) return warm;
  double twist = 0;
  for (int i = 0; i < pair.count; ++i) {
    const ContactPoint& point = pair.points[i];
    twist += dot(point.start.normal, cross(point.start.arm_b - center / load, point.friction));
  }
  warm.friction = to_float(friction * dt);
  warm.twist = static_cast<float>(twist * dt);
  warm.rolling = to_float(pair.rolling * dt);
  return warm;
}

KILN_INLINE void publish_impulse(const PairWork& pair, ContactImpulse& out) {
  double sum = 0;
  for (int i = 0; i < pair.total_count; ++i) sum += max(pair.totals[i].impulse, 0.0);
  const double normal_impulse = length(pair.total_normal);
  if (!(sum > 0 && normal_impulse > 0)) {
    out.contact = -1;
    return;
  }
  const Vec3f normal = to_float(pair.total_normal / normal_impulse);
  const Vec3f tangent = perpendicular(normal);
  const Vec3f total = to_float(pair.total_impulse);
  out.count = pair.total_count;
  out.frame = {normal, tangent, cross(normal, tangent), {}, pair.totals[0].arm_b};
  out.friction = {dot(total, tangent), dot(total, out.frame.tangent_2), 0};
  for (int i = 0; i < out.count; ++i) {
    const PointTotal& point = pair.totals[i];
    const auto impulse = static_cast<float>(max(point.impulse, 0.0) / sum * dot(total, normal));
    const Vec3f lever = point.arm_b - out.frame.arm_b;
    out.points[i] = {dot(lever, out.frame.tangent_2),
                     -dot(lever, tangent),
                     point.gap,
                     point.gap,
                     impulse,
                     point.position,
                     impulse};
  }
  out.sum_points();
}

KILN_INLINE bool is_solved_directly(const Bodies& w, BodyEnd end) {
  return is_awake(w, end) && method_of(w, end) == IslandMethod::direct;
}

KILN_INLINE bool was_solved(const Contacts& w, std::int32_t slot) {
  const ContactEdge edge = w.contact_edges[slot];
  return edge.may_touch != 0 && is_solved_directly(w, max(edge.body_a, edge.body_b));
}

KILN_HOST_DEVICE void publish_pair(const View& w, std::int32_t slot) {
  const bool is_solved = was_solved(w, slot);
  if (w.keeps_impulses) w.contact_impulses[slot].contact = is_solved ? slot : -1;
  if (!is_solved) return;
  const PairWork& pair = w.pair_work[slot];
  Contact& contact = w.contacts[slot];
  store_collision(pair.now, contact);
  const double nearest = pair.count > 0 ? nearest_gap(pair) : max(contact.patch.nearest, 0.0F);
  contact.patch.shift = static_cast<float>(nearest) - contact.patch.nearest;
  contact.impulses = warm_start_of(pair, w.settings.dt);
  w.contact_edges[slot].points = static_cast<std::int16_t>(pair.count);
  release_colour(w, w.contact_edges[slot]);
  if (w.keeps_impulses) publish_impulse(pair, w.contact_impulses[slot]);
}

KILN_HOST_DEVICE void publish_joint(const View& w, std::int32_t index) {
  const JointConstraint& joint = w.joint_constraints[index];
  if (!joint.acts || !is_solved_directly(w, max(joint.body_a, joint.body_b))) return;
  const JointWork& work = w.joint_work[index];
  w.joint_memory[index] = work.memory;
  w.joint_results[index] = {to_float(work.total_linear), to_float(work.total_angular)};
  for (std::int32_t i = joint.axes.first; i < joint.axes.end(); ++i) {
    const AxisWork& axis = w.axis_work[i];
    w.axis_memory[w.axis_constraints[i].memory] = axis.memory;
    w.axis_results[i] = {axis.position, static_cast<float>(axis.velocity),
                         static_cast<float>(axis.drive_impulse)};
  }
}

KILN_HOST_DEVICE void clear_env_residuals(const Contacts& w, std::int32_t env) {
  w.residuals[env] = {};
}

KILN_HOST_DEVICE void add_pair_residuals(const View& w, std::int32_t slot) {
  if (!was_solved(w, slot)) return;
  const PairWork& pair = w.pair_work[slot];
  const auto velocity = [&](BodyEnd end) {
    return is_writable(end) ? w.nodes[end].now.velocity
                            : prescribed_state(w.bodies[slot_of(end)], 0).velocity;
  };
  FixedResiduals& worst = w.residuals[w.contacts[slot].collider_a / w.sizes.colliders];
  for (int i = 0; i < pair.count; ++i) {
    const PointGeometry& at = pair.points[i].start;
    lower_residual(worst.separation, static_cast<float>(at.gap));
    if (pair.points[i].force > 0)
      lower_residual(worst.normal_velocity,
                     static_cast<float>(dot(at.normal, relative_at(at, velocity(pair.body_a),
                                                                   velocity(pair.body_b)))));
  }
}

}  // namespace

void publish_results(Executor& run) {
  for_each_active_body<publish_body>(run, Cost::light);
  run.for_each<publish_pair>(all_contacts(run), Cost::light);
  run.for_each<publish_joint>(in_each_env(run, run.sizes().joint_constraints), Cost::light);
}

void measure_residuals(Executor& run) {
  run.for_each<clear_env_residuals>(all_envs(run), Cost::tiny);
  run.for_each<add_pair_residuals>(all_contacts(run), Cost::light);
}

}  // namespace kiln::adaptive
