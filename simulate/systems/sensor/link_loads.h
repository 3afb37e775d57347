// The wrench in each joint of a robot, as a mean over the step.
//
// A direct island gives it for the links that move. For all others it follows from inverse
// dynamics, leaves first: a joint gives its link what that needs to change its momentum and to
// carry its children, less what the link gets from outside.
#pragma once

#include "simulate/systems/sensor/arrays.h"

namespace kiln::sensor {

using Wrench = articulation::Wrench<float>;

KILN_INLINE Wrench momentum_of(const Body& body) {
  const Motion<float>& motion = body.motion;
  return {motion.velocity * body.mass,
          rotate(motion.orientation,
                 body.inertia * unrotate(motion.orientation, motion.angular_velocity))};
}

/// Notes what the bodies' new state will overwrite.
KILN_HOST_DEVICE inline void begin_link_balance(const View& w, std::int32_t item) {
  const std::int32_t env = item / w.sizes.links.count;
  const Body& body = w.bodies[slot_of_link(w, env, item % w.sizes.links.count)];
  const Wrench momentum = momentum_of(body);
  const auto dt = static_cast<float>(w.settings.dt);
  const Vec3f weight = w.envs[env].gravity * (body.mass * body.gravity_scale);
  Wrench given{(body.motion.force + weight) * dt, body.motion.torque * dt};
  if (w.coupling_impulses.size > 0) {
    given = {given.linear + w.coupling_impulses[item].linear,
             given.angular + w.coupling_impulses[item].angular};
  }
  w.link_balances[item] = {
      .center = body.center, .origin = body_origin(body), .momentum = momentum, .given = given};
}

/// Adds an impulse at `arm` from the centre of mass, if the body is a link.
KILN_INLINE void add_link_impulse(const View& w, std::int32_t env, std::int32_t slot,
                                  const Vec3f& arm, const Wrench& impulse, float sign) {
  const std::int32_t link = link_at(w, env, slot);
  if (link < 0) return;
  ExactSum* sums = w.link_balances[env * w.sizes.links.count + link].sums;
  const Vec3f angular = impulse.angular + cross(arm, impulse.linear);
  for (int k = 0; k < 3; ++k) {
    add_exactly(sums[k], sign * impulse.linear[k]);
    add_exactly(sums[3 + k], sign * angular[k]);
  }
}

/// `impulse` is that on B, about `point`, which counts from the centre of collider A.
KILN_INLINE void add_contact_impulse(const View& w, std::int32_t slot, const Vec3f& point,
                                     const Wrench& impulse) {
  const Contact& contact = w.contacts[slot];
  const std::int32_t env = contact.collider_a / w.sizes.colliders;
  const Vec3f apart =
      to_float(w.placed[contact.collider_b].position - w.placed[contact.collider_a].position);
  add_link_impulse(w, env, slot_of(w.contact_edges[slot].body_a),
                   w.collider_frames[contact.collider_a].arm + point, impulse, -1);
  add_link_impulse(w, env, slot_of(w.contact_edges[slot].body_b),
                   w.collider_frames[contact.collider_b].arm + (point - apart), impulse, 1);
}

KILN_HOST_DEVICE inline void balance_solved_contact(const View& w, std::int32_t item) {
  const ContactImpulse& result = w.contact_impulses[item];
  if (result.contact < 0 || !(result.normal.x > 0)) return;
  Vec3f center{};
  for (int i = 0; i < result.count; ++i)
    center += result.points[i].position * (result.points[i].impulse / result.normal.x);
  const Vec3f rolling =
      w.contacts[result.contact].impulses.rolling * static_cast<float>(w.settings.substeps);
  add_contact_impulse(w, result.contact, center,
                      {result.linear_impulse(), result.frame.normal * result.friction.z + rolling});
}

/// What sleeps on a link that cannot move goes on loading it, as in its last sub-step.
KILN_HOST_DEVICE inline void balance_sleeping_contact(const View& w, std::int32_t slot) {
  if (!is_sleeping_contact(w, slot)) return;
  // Links in reduced coordinates are not marked as awake yet.
  const ContactEdge edge = w.contact_edges[slot];
  const auto moves = [&](BodyEnd end) { return is_writable(end) && w.bodies[end].asleep == 0; };
  if (moves(edge.body_a) || moves(edge.body_b)) return;
  const Patch<float>& patch = w.contacts[slot].patch;
  const PatchImpulses<float>& last = w.contacts[slot].impulses;
  float normal = 0;
  Vec3f moment{};
  for (int i = 0; i < edge.points; ++i) {
    normal += last.normal[i];
    moment += patch.points[i].position * last.normal[i];
  }
  if (!(normal > 0)) return;
  const auto substeps = static_cast<float>(w.settings.substeps);
  add_contact_impulse(w, slot, patch.offset + moment / normal,
                      {(patch.normal * normal + last.friction) * substeps,
                       (patch.normal * last.twist + last.rolling) * substeps});
}

/// Adds the load of an ordinary joint to the links that it holds.
KILN_HOST_DEVICE inline void balance_joint(const View& w, std::int32_t joint) {
  const std::int32_t env = joint / w.joint_count;
  if (w.envs[env].running == 0) return;
  const joints::JointParams& params = w.joint_params[joint];
  const joints::JointLoad& load = w.joint_loads[joint];
  const std::int32_t a = owner_slot(w, env, params.body_a);
  const std::int32_t b = owner_slot(w, env, params.body_b);
  const Vec3d anchor = body_origin(w.bodies[b]) +
                       rotate(to_double(w.bodies[b].motion.orientation), params.frame_b.position);
  const auto dt = static_cast<float>(w.settings.dt);
  const Wrench impulse{load.force * dt, load.torque * dt};
  add_link_impulse(w, env, a, to_float(anchor - w.bodies[a].center), impulse, -1);
  add_link_impulse(w, env, b, to_float(anchor - w.bodies[b].center), impulse, 1);
}

/// Where the link's origin was in the middle of the step.
KILN_INLINE Vec3d middle_origin(const LinkBalance& balance, const Body& body) {
  return (balance.origin + body_origin(body)) * 0.5;
}

/// The load of a link's joint, if the link had no children.
KILN_INLINE Wrench own_load(const LinkBalance& balance, const Body& body, double dt) {
  const auto summed = [&](int first) {
    return to_float(Vec3d{total_of(balance.sums[first]), total_of(balance.sums[first + 1]),
                          total_of(balance.sums[first + 2])});
  };
  const Wrench momentum = momentum_of(body);
  const auto rate = static_cast<float>(1 / dt);
  const Vec3f force =
      (momentum.linear - balance.momentum.linear - balance.given.linear - summed(0)) * rate;
  const Vec3f torque =
      (momentum.angular - balance.momentum.angular - balance.given.angular - summed(3)) * rate;
  const Vec3f arm = to_float((balance.center + body.center) * 0.5 - middle_origin(balance, body));
  return {force, torque + cross(arm, force)};
}

/// A sleeping link keeps the load of its last step.
KILN_HOST_DEVICE inline void find_link_loads(const View& w, std::int32_t env) {
  if (w.envs[env].running == 0) return;
  LinkBalance* balances = &w.link_balances[env * w.sizes.links.count];
  const Body* bodies = &w.bodies[slot_of_link(w, env, 0)];
  for (std::int32_t index = w.sizes.links.count - 1; index >= 0; --index) {
    const articulation::RobotLink& link = w.robots.links[index];
    if (link.parent < 0) continue;
    Wrench& load = w.link_loads[env * w.sizes.links.count + index];
    if (link.last_dof < 0 || method_of(w, slot_of_link(w, env, index)) != IslandMethod::direct) {
      const Wrench own = own_load(balances[index], bodies[index], w.settings.dt);
      const Wrench& children = balances[index].children;
      load = {own.linear + children.linear, own.angular + children.angular};
    } else if (bodies[index].asleep == 0) {
      const JointResult& result =
          w.joint_results[env * w.sizes.joint_constraints + w.robot_sizes.first_constraint + index];
      const auto rate = static_cast<float>(1 / w.settings.dt);
      load = {result.linear * rate, result.angular * rate};
    }
    load = {unsigned_zeros(load.linear), unsigned_zeros(load.angular)};
    LinkBalance& parent = balances[link.parent];
    const Vec3f arm = to_float(middle_origin(balances[index], bodies[index]) -
                               middle_origin(parent, bodies[link.parent]));
    parent.children.linear += load.linear;
    parent.children.angular += load.angular + cross(arm, load.linear);
  }
}

}  // namespace kiln::sensor
