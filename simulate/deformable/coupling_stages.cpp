// What deformables and rigid bodies do to each other in a sub-step, by walls and attachments.
//
// A body answers here as if it were free, and its own constraints then take the impulse like any
// other force. Nothing is carried from one sub-step to the next, which keeps the exchange stable.
#include "simulate/articulation/link_pair.h"
#include "simulate/deformable/stages.h"
#include "simulate/deformable/walls.h"
#include "simulate/destruction/live.h"
#include "simulate/destruction/loads.h"

namespace kiln {
namespace {

/// The link that a body slot holds, if its robot can move it; otherwise -1.
KILN_INLINE std::int32_t moving_link(const Arrays& w, std::int32_t env, std::int32_t slot) {
  const std::int32_t link = link_at(w, env, slot);
  return link >= 0 && w.robots.links[link].last_dof >= 0 ? link : -1;
}

KILN_HOST_DEVICE void view_obstacle(const Arrays& w, std::int32_t slot) {
  const std::int32_t env = w.sizes.env_of(slot, w.sizes.bodies);
  if (w.envs[env].running == 0) return;
  if (w.counters[Counter::substep] == 0) w.deformable_forces[slot] = {};
  Obstacle& obstacle = w.obstacles[slot];
  obstacle = {.orientation = w.bodies[slot].motion.orientation, .load_slot = slot};
  w.reactions[slot] = {};
  const std::int32_t link = moving_link(w, env, slot);
  if (link < 0 && w.awake[slot] == 0) return;

  Twist<float> velocity = w.unconstrained[slot];
  obstacle.inverse_mass = w.solver_bodies[slot].inverse_mass;
  obstacle.inverse_inertia = w.solver_bodies[slot].inverse_inertia;
  if (link >= 0) {
    // The traces bound how a link answers in any direction.
    const RobotLanes<float> r(w, env);
    const RobotLinkWork& work = r.links[link];
    const float linear = r.get(work.linear_mobility);
    const float angular = r.get(work.angular_mobility);
    velocity = {r.get(work.motion.velocity), r.get(work.motion.spin)};
    obstacle.inverse_mass = {linear, linear, linear};
    obstacle.inverse_inertia = {angular, angular, angular, 0, 0, 0};
    obstacle.load_slot = slot_of_link(w, env, w.robots.links[link].root);
  }
  obstacle.travel = w.travels[slot];
  obstacle.orientation = w.orientations[slot];
  obstacle.step = {velocity.linear * w.settings.h, velocity.angular * w.settings.h};
}

/// A body, at one point of it.
struct BodySide {
  const EnvNodes& e;
  std::int32_t column, slot;
  Vec3f arm;

  KILN_INLINE const Obstacle& obstacle() const { return e.w.obstacles[slot]; }
  KILN_INLINE bool yields() const { return e.w.bodies[slot].type == BodyType::dynamic; }
  KILN_INLINE void add_load() const {
    if (yields()) atomic_add(e.w.reactions[obstacle().load_slot].load, 1);
  }

  /// Along a unit vector, once split. Friction acts at the same time, so it has a margin [1/kg].
  KILN_INLINE float mobility(const Vec3f& direction) const {
    if (!yields()) return 0;
    const Vec3f lever = cross(arm, direction);
    return 1.5F * static_cast<float>(e.w.reactions[obstacle().load_slot].load) *
           (dot(direction, scaled(obstacle().inverse_mass, direction)) +
            dot(lever, obstacle().inverse_inertia * lever));
  }

  /// An impulse times the sub-step [kg m].
  KILN_INLINE void push(const Vec3f& impulse) const {
    const double scale = e.space().impulse_scale;
    const Vec3f turn = cross(arm, impulse);
    Reaction& reaction = e.w.reactions[slot];
    for (int axis = 0; axis < 3; ++axis) {
      if (impulse[axis] != 0) add_fixed(reaction.impulse[axis], impulse[axis] * scale);
      if (yields()) add_fixed(reaction.impulse[3 + axis], turn[axis] * scale);
    }
    if (e.w.sizes.destructibles == 0) return;
    add_chunk_load(e.w, e.env, column, arm, impulse / e.w.settings.h, {}, false);
  }
};

KILN_INLINE BodySide side_of_wall(const EnvNodes& e, const Wall& wall) {
  return {e, e.w.colliders[wall.collider].column, wall.slot, wall.arm};
}

/// What a particle's pressure presses on a wall with [kg m].
KILN_INLINE float wall_pressure(const EnvNodes& e, const Primitive& corners, const Wall& wall) {
  if (wall.slope == 0) return 0;
  const float radius = e.space().kernel_radius;
  return max(e.node(e.w.flows, e.index).extra, 0.0F) * wall.slope * (radius * radius) /
         (20 * e.params(corners.owner).particles.share);
}

/// A viscous fluid clings to a wall that it does not press on.
KILN_INLINE bool acts_on_wall(const EnvNodes& e, const Primitive& corners, const Wall& wall) {
  const DeformableParams& params = e.params(corners.owner);
  return wall.depth > (params.particles.wall_drag > 1e-4F ? -0.5F * params.rest_offset : 0) ||
         wall_pressure(e, corners, wall) > 0;
}

KILN_INLINE Vec3f belt_step(const Arrays& w, const Wall& wall) {
  return w.collider_frames[wall.collider].surface_velocity * w.settings.h;
}

/// Where the feeler would end this sub-step if it went along with the wall.
template <class Nodes>
KILN_INLINE Vec3f fresh_grip(const Arrays& w, const Nodes& nodes, const Wall& wall) {
  return nodes.sum(w.node_starts) - moved_by(w.obstacles[wall.slot].travel, wall.arm) +
         belt_step(w, wall);
}

/// Passes after the first take only the walls that are still entered deeply, and without friction.
KILN_HOST_DEVICE void load_walls(const Arrays& w, std::int32_t item, bool first) {
  const EnvNodes e(w, item, w.sizes.deformables.feelers());
  if (!e.running() || w.feelers[item].walls == 0) return;
  const Primitive corners = feeler_corners(e, e.index);
  const float offset = feeler_offset(e, corners);
  for (int k = 0; k < w.feelers[item].walls; ++k) {
    Wall& wall = e.wall(e.index, k);
    if (!first && !(wall.depth > 0)) continue;
    const auto nodes = wall_stencil(e, corners, wall);
    const float closing =
        dot(wall.normal, moved_by(w.obstacles[wall.slot].step, wall.arm) - nodes.motion());
    const float excused = min(wall.excused, offset * excusable_share(e));
    wall.depth =
        depth_to_remove(offset - excused - wall_separation(w, wall, nodes.sum(w.node_travels)),
                        closing, w.settings.h);
    if (!first && !(wall.depth > 0.3F * offset)) wall.depth = 0;
    const bool acts = first ? acts_on_wall(e, corners, wall) : wall.depth > 0;
    if (first) {
      const bool grips = acts && e.params(corners.owner).static_friction > 0;
      wall.grip = grips ? wall.grip + belt_step(w, wall) : fresh_grip(w, nodes, wall);
    }
    if (!acts) continue;
    nodes.add_load();
    side_of_wall(e, wall).add_load();
  }
}

KILN_INLINE void push_out_of_wall(const EnvNodes& e, const Primitive& corners, const Wall& wall) {
  if (!(wall.depth > 0)) return;
  const auto nodes = wall_stencil(e, corners, wall);
  const BodySide body = side_of_wall(e, wall);
  const Vec3f impulse =
      wall.normal *
      (wall.depth * reciprocal_above(nodes.mobility() + body.mobility(wall.normal), 0.0F));
  nodes.push(impulse);
  body.push(-impulse);
}

KILN_INLINE void push_off_wall(const EnvNodes& e, const Primitive& corners, Wall& wall) {
  const Arrays& w = e.w;
  if (!acts_on_wall(e, corners, wall)) return;
  const auto nodes = wall_stencil(e, corners, wall);
  const BodySide body = side_of_wall(e, wall);
  const float own = nodes.mobility();
  const float mass = reciprocal_above(own + body.mobility(wall.normal), 0.0F);
  // A light body could not take the whole pressure at once, and leaves the rest to the contact.
  const float load = max(wall.depth, wall_pressure(e, corners, wall) * own) * mass;

  // Friction pulls back to where it gripped, so what one sub-step leaves undone is no creep.
  const Vec3f motion = relative_travel(w, wall, nodes.sum(w.node_travels)) - wall.grip;
  const Vec3f slip = motion - wall.normal * dot(motion, wall.normal);
  Vec3f impulse = wall.normal * load;
  if (const float distance = length(slip); distance > 1e-20F) {
    const Vec3f along = slip / distance;
    const float sticking = distance * reciprocal_above(own + body.mobility(along), 0.0F);
    const DeformableParams& params = e.params(corners.owner);
    const Collider& collider = w.colliders[wall.collider];
    const float grip =
        grip_share(sticking, load, sqrt(params.static_friction * collider.static_friction),
                   sqrt(params.dynamic_friction * collider.dynamic_friction));
    const float share = max(grip, params.particles.wall_drag);
    impulse -= along * (sticking * share);
    wall.grip += (fresh_grip(w, nodes, wall) - wall.grip) * (1 - share);
  }
  nodes.push(impulse);
  body.push(-impulse);
}

KILN_HOST_DEVICE void push_off_walls(const Arrays& w, std::int32_t item, bool first) {
  const EnvNodes e(w, item, w.sizes.deformables.feelers());
  if (!e.running() || w.feelers[item].walls == 0) return;
  const Primitive corners = feeler_corners(e, e.index);
  for (int k = 0; k < w.feelers[item].walls; ++k) {
    if (first) {
      push_off_wall(e, corners, e.wall(e.index, k));
    } else {
      push_out_of_wall(e, corners, e.wall(e.index, k));
    }
  }
}

KILN_INLINE auto attached_nodes(const EnvNodes& e, const Attachment& attachment) {
  return stencil(e, [&](auto visit) {
    for (int k = 0; k < attachment.count; ++k) visit(attachment.nodes[k], attachment.weights[k]);
  });
}

KILN_INLINE BodySide attached_body(const EnvNodes& e, const Attachment& attachment) {
  const std::int32_t slot = carrier_slot(e.w, e.env, attachment.column);
  return {e, attachment.column, slot,
          rotate(e.w.obstacles[slot].orientation,
                 to_float(attachment.anchor) - e.w.bodies[slot].local_center)};
}

KILN_HOST_DEVICE void load_attachment(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.attachments);
  if (!e.running()) return;
  const Attachment& attachment = w.attachments[item];
  attached_nodes(e, attachment).add_load();
  if (attachment.column >= 0) attached_body(e, attachment).add_load();
}

KILN_HOST_DEVICE void pull_attachment(const Arrays& w, std::int32_t item) {
  const EnvNodes e(w, item, w.sizes.deformables.attachments);
  if (!e.running()) return;
  const Attachment& attachment = w.attachments[item];
  const auto nodes = attached_nodes(e, attachment);
  const Vec3d first = e.origin(attachment.nodes[0]);
  Vec3d apart{};
  nodes.for_nodes(
      [&](std::int32_t node, float weight) { apart += (e.origin(node) - first) * weight; });
  Vec3f error = nodes.sum(w.node_travels);
  Vec3f parting = nodes.motion();
  if (attachment.column == world_body) apart += first - attachment.anchor;
  if (attachment.column >= 0) {
    const BodySide body = attached_body(e, attachment);
    const Vec3f step = moved_by(body.obstacle().step, body.arm);
    apart += first - w.bodies[body.slot].center - to_double(body.arm);
    error -= body.obstacle().travel.linear + step;
    parting -= step;
  }
  error += to_float(apart);
  const float distance = length(error);
  if (!(distance > 1e-20F)) return;
  const Vec3f back = error / -distance;
  const float depth = depth_to_remove(distance, -dot(parting, back), w.settings.h);
  float mobility = nodes.mobility();
  if (attachment.column >= 0) mobility += attached_body(e, attachment).mobility(back);
  const Vec3f impulse = back * (depth * reciprocal_above(mobility, 0.0F));
  nodes.push(impulse);
  if (attachment.column >= 0) attached_body(e, attachment).push(-impulse);
}

KILN_HOST_DEVICE void apply_node_push(const Arrays& w, std::int32_t item) {
  if (item == 0) w.counters[Counter::touching] = 0;
  NodePush& push = w.node_pushes[item];
  if (!EnvNodes(w, item, w.sizes.deformables.nodes).running() || push.load == 0) return;
  w.node_travels[item].vector += to_float(
      Vec3d{fixed_value(push.shift[0]), fixed_value(push.shift[1]), fixed_value(push.shift[2])} *
      shift_unit);
  push = {.zone = no_zone};
}

/// It goes into the free velocity too, or the warm start would apply it again.
KILN_HOST_DEVICE void apply_reaction(const Arrays& w, std::int32_t slot) {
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
  const Vec3f push = vector(0);
  const Vec3f turn = vector(3);
  obstacle.received.linear += push;
  obstacle.received.angular += turn;
  w.deformable_forces[slot] += push / static_cast<float>(w.settings.dt);
  if (w.bodies[slot].type != BodyType::dynamic) return;
  const Vec3f linear = scaled(obstacle.inverse_mass, push);
  const Vec3f angular = obstacle.inverse_inertia * turn;
  obstacle.step.linear += linear * w.settings.h;
  obstacle.step.angular += angular * w.settings.h;
  if (moving_link(w, e.env, slot) >= 0) return;
  w.nudged[slot] = 1;
  w.solver_bodies[slot].linear += linear;
  w.solver_bodies[slot].angular += angular;
  w.unconstrained[slot].linear += linear;
  w.unconstrained[slot].angular += angular;
}

KILN_HOST_DEVICE void push_env_links(const Arrays& w, std::int32_t env, RobotPhase phase) {
  if (w.envs[env].running == 0 || sits_out(w, env, phase)) return;
  for (std::int32_t link = 0; link < w.sizes.robots.links; ++link) {
    if (w.robots.links[link].last_dof < 0) continue;
    const Twist<float>& impulse = w.obstacles[slot_of_link(w, env, link)].received;
    if (impulse.linear == Vec3f{} && impulse.angular == Vec3f{}) continue;
    const LinkEnd<float> end{{{static_cast<float>(link)}}};
    end.push(RobotLanes<float>(w, env), &RobotDofWork::speed, impulse.linear, impulse.angular);
  }
}

}  // namespace

void view_obstacles(Executor& run) { for_each_live_body<view_obstacle>(run, Cost::light); }

void apply_node_pushes(Executor& run) {
  run.for_each<apply_node_push>(in_each_env(run, run.data().sizes.deformables.nodes), Cost::tiny);
}

void collide_walls(Executor& run) {
  const Sizes& n = run.data().sizes;
  const Items feelers = in_each_env(run, n.colliders > 0 ? n.deformables.feelers() : 0);
  const Items attachments = in_each_env(run, n.deformables.attachments);
  constexpr int passes = 10;
  run.for_each<load_walls>(feelers, Cost::tiny, true);
  run.for_each<load_attachment>(attachments, Cost::light);
  for (int pass = 1; pass <= passes; ++pass) {
    run.when(Counter::touching, [&] {
      run.for_each<push_off_walls>(feelers, Cost::tiny, pass == 1);
      if (pass == 1) run.for_each<pull_attachment>(attachments, Cost::light);
      apply_node_pushes(run);
      for_each_live_body<apply_reaction>(run, Cost::light);
      if (pass < passes) run.for_each<load_walls>(feelers, Cost::tiny, false);
    });
  }
  push_links_by_deformables(run, RobotPhase::goes_on);
}

void push_links_by_deformables(Executor& run, RobotPhase phase) {
  if (!has_deformables(run) || !has_robots(run)) return;
  run.for_each<push_env_links>(in_each_env(run, 1), Cost::light, phase);
}

}  // namespace kiln
