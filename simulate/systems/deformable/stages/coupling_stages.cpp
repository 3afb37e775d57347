// Two-way coupling of deformables and rigid bodies in a sub-step, by contacts and attachments.
//
//   lambda = depth / (w_nodes + w_body),   w_body = 1.5 N (n . M^-1 n + (r x n) . I^-1 (r x n))
//   friction = slip / (w_nodes + w_body) if that is at most mu_s lambda, and else mu_d lambda
//
// lambda is an impulse times the sub-step [kg m], n the normal, r the arm from the centre of mass,
// and N the number of contacts on the body; w_nodes is in mass_splitting.h. World axes.
//
// A body responds here as if it were free, and the rigid solver then treats the impulse like any
// external force. There is no warm start, which keeps the exchange stable.
#include "simulate/engine/active_set.h"
#include "simulate/engine/energy.h"
#include "simulate/engine/impulse.h"
#include "simulate/systems/articulation/link_pair.h"
#include "simulate/systems/deformable/stages/contact_planes.h"
#include "simulate/systems/deformable/stages/stages.h"

namespace kiln::deformable {
namespace {

/// The link that a body slot holds, if its robot can move it; otherwise -1.
KILN_INLINE std::int32_t moving_link(const View& w, std::int32_t env, std::int32_t slot) {
  const std::int32_t link = link_at(w, env, slot);
  return link >= 0 && w.robots.links[link].last_dof >= 0 ? link : -1;
}

KILN_HOST_DEVICE void update_obstacle(const View& w, std::int32_t slot) {
  const std::int32_t env = w.sizes.env_of(slot, w.sizes.bodies);
  if (w.envs[env].running == 0) return;
  Obstacle& obstacle = w.obstacles[slot];
  obstacle = {.orientation = w.bodies[slot].motion.orientation, .split_slot = slot};
  w.reactions[slot] = {};
  const std::int32_t link = moving_link(w, env, slot);
  if (link < 0 && w.awake[slot] == 0) return;

  Twist<float> velocity = w.free_velocities[slot];
  obstacle.inverse_mass = w.solver_bodies[slot].inverse_mass;
  obstacle.inverse_inertia = w.solver_bodies[slot].inverse_inertia;
  if (link >= 0) {
    // The traces bound a link's inverse effective mass in any direction.
    const articulation::RobotLanes<float> r(w, env);
    const articulation::RobotLinkWork& work = r.links[link];
    const float linear = r.get(work.linear_compliance_trace);
    const float angular = r.get(work.angular_compliance_trace);
    velocity = {r.get(work.motion.velocity), r.get(work.motion.angular_velocity)};
    obstacle.inverse_mass = {linear, linear, linear};
    obstacle.inverse_inertia = {angular, angular, angular, 0, 0, 0};
    obstacle.split_slot = slot_of_link(w, env, w.robots.links[link].root);
  }
  obstacle.delta_pose = w.delta_poses[slot];
  obstacle.orientation = w.orientations[slot];
  obstacle.step = {velocity.linear * w.settings.h, velocity.angular * w.settings.h};
}

/// The rigid side of a contact or an attachment.
struct BodySide {
  const EnvNodes& e;
  std::int32_t column, slot;
  Vec3f arm;

  KILN_INLINE const Obstacle& obstacle() const { return e.w.obstacles[slot]; }
  KILN_INLINE bool is_dynamic() const { return e.w.bodies[slot].type == BodyType::dynamic; }
  KILN_INLINE void add_split_weight() const {
    if (is_dynamic()) atomic_add(e.w.reactions[obstacle().split_slot].split_total, 1);
  }

  /// Along a unit vector, after mass splitting [1/kg]. The factor 1.5 allows for friction, which
  /// acts at the same time.
  KILN_INLINE float inverse_effective_mass(const Vec3f& direction) const {
    if (!is_dynamic()) return 0;
    const Vec3f lever = cross(arm, direction);
    return 1.5F * static_cast<float>(e.w.reactions[obstacle().split_slot].split_total) *
           (dot(direction, scaled(obstacle().inverse_mass, direction)) +
            dot(lever, obstacle().inverse_inertia * lever));
  }

  /// `impulse` is an impulse times the sub-step [kg m].
  KILN_INLINE void add_impulse(const Vec3f& impulse) const {
    const double scale = e.space().impulse_scale;
    const Vec3f angular_impulse = cross(arm, impulse);
    Reaction& reaction = e.w.reactions[slot];
    for (int axis = 0; axis < 3; ++axis) {
      if (impulse[axis] != 0) add_fixed(reaction.impulse[axis], impulse[axis] * scale);
      if (is_dynamic()) add_fixed(reaction.impulse[3 + axis], angular_impulse[axis] * scale);
    }
    if (e.w.sizes.assemblies == 0) return;
    apply_impulse(e.w, e.env, column, {arm, impulse / e.w.settings.h}, ForceMode::solved);
  }

  /// As add_impulse(), for a contact with a deformable, which may be an impact.
  KILN_INLINE void add_contact_impulse(std::int32_t deformable, const Vec3f& impulse) const {
    add_impulse(impulse);
    const View& w = e.w;
    if (assembly_at(w, e.env, column) < 0) return;
    atomic_set_bits(w.part_loads[e.env * w.sizes.bodies + column].deformables,
                    bit_of_deformable(deformable));
    SoftImpact& impact = w.soft_impacts[e.env * e.n.count + deformable];
    const float time = (static_cast<float>(w.counters[Counter::substep]) + 0.5F) /
                       static_cast<float>(w.settings.substeps);
    atomic_min(impact.first_substep, w.counters[Counter::substep] - w.settings.substeps);
    float moment = length(impulse) / w.settings.h;
    for (int k = 0; k < 3; ++k, moment *= time) {
      add_exactly(impact.impulse_sums[k], impulse[k] / w.settings.h);
      add_exactly(impact.moments[k], moment);
    }
  }
};

KILN_INLINE BodySide body_side(const EnvNodes& e, const ContactPlane& plane) {
  return {e, e.w.colliders[plane.collider].column, plane.slot, plane.arm};
}

/// The normal impulse of a particle's pressure on a plane, times the sub-step [kg m].
KILN_INLINE float pressure_impulse(const EnvNodes& e, const Primitive& corners,
                                   const ContactPlane& plane) {
  if (plane.slope == 0) return 0;
  const float radius = e.space().kernel_radius;
  return max(e.node(e.w.flow_states, e.index).extra, 0.0F) * plane.slope * (radius * radius) /
         (20 * e.params(corners.owner).particles.share);
}

/// A viscous fluid also drags on a nearby plane that it does not press on.
KILN_INLINE bool is_contact_active(const EnvNodes& e, const Primitive& corners,
                                   const ContactPlane& plane) {
  const DeformableParams& params = e.params(corners.owner);
  return plane.depth > (params.particles.boundary_drag > 1e-4F ? -0.5F * params.rest_offset : 0) ||
         pressure_impulse(e, corners, plane) > 0;
}

KILN_INLINE Vec3f surface_displacement(const Colliders& w, const ContactPlane& plane) {
  return w.collider_frames[plane.collider].surface_velocity * w.settings.h;
}

/// The friction anchor at which the contact has not slipped in this sub-step.
template <class Nodes>
KILN_INLINE Vec3f slip_free_anchor(const View& w, const Nodes& nodes, const ContactPlane& plane) {
  return nodes.sum(w.node_starts) - displacement_at(w.obstacles[plane.slot].delta_pose, plane.arm) +
         surface_displacement(w, plane);
}

/// Finds depths and split weights. Later passes take only deep contacts, without friction.
KILN_HOST_DEVICE void prepare_plane_contacts(const View& w, std::int32_t item, bool first) {
  const EnvNodes e(w, item, w.deformable_sizes.contact_caches());
  if (!e.running() || w.contact_caches[item].plane_count == 0) return;
  const Primitive corners = cached_primitive(e, e.index);
  const float offset = primitive_rest_offset(e, corners);
  for (int k = 0; k < w.contact_caches[item].plane_count; ++k) {
    ContactPlane& plane = e.plane(e.index, k);
    if (!first && !(plane.depth > 0)) continue;
    const auto nodes = plane_stencil(e, corners, plane);
    const float closing = dot(
        plane.normal, displacement_at(w.obstacles[plane.slot].step, plane.arm) - nodes.motion());
    const float allowed = min(plane.initial_penetration, offset * allowed_penetration_share(e));
    plane.depth = depth_to_remove(
        offset - allowed - plane_separation(w, plane, nodes.sum(w.node_displacements)), closing,
        w.settings.h);
    if (!first && !(plane.depth > 0.3F * offset)) plane.depth = 0;
    const bool acts = first ? is_contact_active(e, corners, plane) : plane.depth > 0;
    if (first) {
      const bool has_friction = acts && e.params(corners.owner).static_friction > 0;
      plane.friction_anchor = has_friction ? plane.friction_anchor + surface_displacement(w, plane)
                                           : slip_free_anchor(w, nodes, plane);
    }
    if (!acts) continue;
    nodes.add_split_weight();
    body_side(e, plane).add_split_weight();
  }
}

KILN_INLINE void solve_plane_penetration(const EnvNodes& e, const Primitive& corners,
                                         const ContactPlane& plane) {
  if (!(plane.depth > 0)) return;
  const auto nodes = plane_stencil(e, corners, plane);
  const BodySide body = body_side(e, plane);
  const Vec3f impulse =
      plane.normal * (plane.depth * reciprocal_above(nodes.inverse_effective_mass() +
                                                         body.inverse_effective_mass(plane.normal),
                                                     0.0F));
  nodes.add_impulse(impulse);
  body.add_contact_impulse(corners.owner, -impulse);
}

KILN_INLINE void solve_plane_contact(const EnvNodes& e, const Primitive& corners,
                                     ContactPlane& plane) {
  const View& w = e.w;
  if (!is_contact_active(e, corners, plane)) return;
  const auto nodes = plane_stencil(e, corners, plane);
  const BodySide body = body_side(e, plane);
  const float own = nodes.inverse_effective_mass();
  const float effective_mass =
      reciprocal_above(own + body.inverse_effective_mass(plane.normal), 0.0F);
  // A light body could not take the whole pressure at once, and leaves the rest to the contact.
  const float normal_impulse =
      max(plane.depth, pressure_impulse(e, corners, plane) * own) * effective_mass;

  // Friction pulls back to its anchor, so slip that one sub-step leaves does not add up to creep.
  const Vec3f motion =
      relative_displacement(w, plane, nodes.sum(w.node_displacements)) - plane.friction_anchor;
  const Vec3f slip = motion - plane.normal * dot(motion, plane.normal);
  Vec3f impulse = plane.normal * normal_impulse;
  if (const float distance = length(slip); distance > 1e-20F) {
    const Vec3f along = slip / distance;
    const float sticking =
        distance * reciprocal_above(own + body.inverse_effective_mass(along), 0.0F);
    const DeformableParams& params = e.params(corners.owner);
    const Collider& collider = w.colliders[plane.collider];
    const float coulomb = coulomb_share(sticking, normal_impulse,
                                        sqrt(params.static_friction * collider.static_friction),
                                        sqrt(params.dynamic_friction * collider.dynamic_friction));
    const float share = max(coulomb, params.particles.boundary_drag);
    impulse -= along * (sticking * share);
    plane.friction_anchor +=
        (slip_free_anchor(w, nodes, plane) - plane.friction_anchor) * (1 - share);
  }
  nodes.add_impulse(impulse);
  body.add_contact_impulse(corners.owner, -impulse);
}

KILN_HOST_DEVICE void solve_plane_contacts(const View& w, std::int32_t item, bool first) {
  const EnvNodes e(w, item, w.deformable_sizes.contact_caches());
  if (!e.running() || w.contact_caches[item].plane_count == 0) return;
  const Primitive corners = cached_primitive(e, e.index);
  for (int k = 0; k < w.contact_caches[item].plane_count; ++k) {
    if (first) {
      solve_plane_contact(e, corners, e.plane(e.index, k));
    } else {
      solve_plane_penetration(e, corners, e.plane(e.index, k));
    }
  }
}

KILN_INLINE auto attached_nodes(const EnvNodes& e, const Attachment& attachment) {
  return stencil(e, [&](auto visit) {
    for (int k = 0; k < attachment.count; ++k) visit(attachment.nodes[k], attachment.weights[k]);
  });
}

KILN_INLINE BodySide attached_body(const EnvNodes& e, const Attachment& attachment) {
  const std::int32_t slot = owner_slot(e.w, e.env, attachment.column);
  return {e, attachment.column, slot,
          rotate(e.w.obstacles[slot].orientation,
                 to_float(attachment.anchor) - e.w.bodies[slot].local_center)};
}

KILN_HOST_DEVICE void prepare_attachment(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.attachments);
  if (!e.running()) return;
  const Attachment& attachment = w.attachments[item];
  attached_nodes(e, attachment).add_split_weight();
  if (attachment.column >= 0) attached_body(e, attachment).add_split_weight();
}

KILN_HOST_DEVICE void solve_attachment(const View& w, std::int32_t item) {
  const EnvNodes e(w, item, w.deformable_sizes.attachments);
  if (!e.running()) return;
  const Attachment& attachment = w.attachments[item];
  const auto nodes = attached_nodes(e, attachment);
  const Vec3d first = e.origin(attachment.nodes[0]);
  Vec3d apart{};
  nodes.for_nodes(
      [&](std::int32_t node, float weight) { apart += (e.origin(node) - first) * weight; });
  Vec3f error = nodes.sum(w.node_displacements);
  Vec3f relative_motion = nodes.motion();
  if (attachment.column == world_body) apart += first - attachment.anchor;
  if (attachment.column >= 0) {
    const BodySide body = attached_body(e, attachment);
    const Vec3f step = displacement_at(body.obstacle().step, body.arm);
    apart += first - w.bodies[body.slot].center - to_double(body.arm);
    error -= body.obstacle().delta_pose.linear + step;
    relative_motion -= step;
  }
  error += to_float(apart);
  const float distance = length(error);
  if (!(distance > 1e-20F)) return;
  const Vec3f back = error / -distance;
  const float depth = depth_to_remove(distance, -dot(relative_motion, back), w.settings.h);
  float inverse_mass = nodes.inverse_effective_mass();
  if (attachment.column >= 0)
    inverse_mass += attached_body(e, attachment).inverse_effective_mass(back);
  const Vec3f impulse = back * (depth * reciprocal_above(inverse_mass, 0.0F));
  nodes.add_impulse(impulse);
  if (attachment.column >= 0) attached_body(e, attachment).add_impulse(-impulse);
}

KILN_HOST_DEVICE void apply_node_correction(const View& w, std::int32_t item) {
  if (item == 0) w.node_counters[NodeCounter::touching] = 0;
  NodeCorrection& sum = w.node_corrections[item];
  if (!EnvNodes(w, item, w.deformable_sizes.nodes).running() || sum.split_total == 0) return;
  w.node_displacements[item].vector += to_float(
      Vec3d{fixed_value(sum.shift[0]), fixed_value(sum.shift[1]), fixed_value(sum.shift[2])} *
      shift_unit);
  sum = {.zone = no_zone};
}

/// The impulse changes the free velocity too, or the warm start would apply it again.
KILN_HOST_DEVICE void apply_reaction(const View& w, std::int32_t slot) {
  const EnvNodes e(w, slot, w.sizes.bodies);
  if (!e.running()) return;
  const Reaction reaction = w.reactions[slot];
  const std::uint64_t* sums = reaction.impulse;
  w.reactions[slot] = {};
  if ((sums[0] | sums[1] | sums[2] | sums[3] | sums[4] | sums[5]) == 0) return;
  const double unit = 1 / (e.space().impulse_scale * w.settings.h);
  const auto vector = [&](int at) {
    return to_float(
        Vec3d{fixed_value(sums[at]), fixed_value(sums[at + 1]), fixed_value(sums[at + 2])} * unit);
  };
  Obstacle& obstacle = w.obstacles[slot];
  const Vec3f impulse = vector(0);
  const Vec3f angular_impulse = vector(3);
  obstacle.received.linear += impulse;
  obstacle.received.angular += angular_impulse;
  w.deformable_forces[slot] += impulse / static_cast<float>(w.settings.dt);
  if (w.bodies[slot].type != BodyType::dynamic) return;
  note_unknown_work(w, slot);
  const Vec3f linear = scaled(obstacle.inverse_mass, impulse);
  const Vec3f angular = obstacle.inverse_inertia * angular_impulse;
  obstacle.step.linear += linear * w.settings.h;
  obstacle.step.angular += angular * w.settings.h;
  if (moving_link(w, e.env, slot) >= 0) return;
  w.woken[slot] = 1;
  w.solver_bodies[slot].linear += linear;
  w.solver_bodies[slot].angular += angular;
  w.free_velocities[slot].linear += linear;
  w.free_velocities[slot].angular += angular;
}

KILN_HOST_DEVICE void apply_env_link_impulses(const View& w, std::int32_t env,
                                              articulation::RobotPhase phase) {
  if (w.envs[env].running == 0 || articulation::skips_pass(w, env, phase)) return;
  for (std::int32_t link = 0; link < w.robot_sizes.links; ++link) {
    if (w.robots.links[link].last_dof < 0) continue;
    const Twist<float>& impulse = w.obstacles[slot_of_link(w, env, link)].received;
    if (impulse.linear == Vec3f{} && impulse.angular == Vec3f{}) continue;
    const articulation::LinkEnd<float> end{{{static_cast<float>(link)}}};
    end.apply_impulse(articulation::RobotLanes<float>(w, env), &articulation::RobotDofWork::speed,
                      impulse.linear, impulse.angular);
    if (phase == articulation::RobotPhase::repeats) continue;
    articulation::Wrench<float>& total = w.coupling_impulses[env * w.robot_sizes.links + link];
    total = {total.linear + impulse.linear, total.angular + impulse.angular};
  }
}

}  // namespace

void update_obstacles(Executor& run) { for_each_active_body<update_obstacle>(run, Cost::light); }

void apply_node_corrections(Executor& run) {
  run.for_each<apply_node_correction>(in_each_env(run, run.read(&Arrays::deformable_sizes).nodes),
                                      Cost::tiny);
}

void solve_rigid_coupling(Executor& run) {
  const Sizes& n = run.sizes();
  const Items caches =
      in_each_env(run, n.colliders > 0 ? run.read(&Arrays::deformable_sizes).contact_caches() : 0);
  const Items attachments = in_each_env(run, run.read(&Arrays::deformable_sizes).attachments);
  constexpr int passes = 10;
  run.for_each<prepare_plane_contacts>(caches, Cost::tiny, true);
  run.for_each<prepare_attachment>(attachments, Cost::light);
  for (int pass = 1; pass <= passes; ++pass) {
    run.when(NodeCounter::touching, [&] {
      run.for_each<solve_plane_contacts>(caches, Cost::tiny, pass == 1);
      if (pass == 1) run.for_each<solve_attachment>(attachments, Cost::light);
      apply_node_corrections(run);
      for_each_active_body<apply_reaction>(run, Cost::light);
      if (pass < passes) run.for_each<prepare_plane_contacts>(caches, Cost::tiny, false);
    });
  }
  apply_link_impulses(run, articulation::RobotPhase::continues);
}

void apply_link_impulses(Executor& run, articulation::RobotPhase phase) {
  if (!run.sizes().features.articulated) return;
  run.for_each<apply_env_link_impulses>(in_each_env(run, 1), Cost::light, phase);
}

}  // namespace kiln::deformable
