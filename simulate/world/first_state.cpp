#include "simulate/world/first_state.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <tuple>

#include "simulate/character/state.h"
#include "simulate/collide/shape_bounds.h"
#include "simulate/control/readings.h"
#include "simulate/destruction/episode_state.h"
#include "simulate/rigid/extent.h"
#include "simulate/vehicle/vehicle.h"
#include "simulate/world/array_list.h"

namespace kiln {
namespace {

template <class T>
void copy_draws(const std::vector<T>& draws, Span<T> array) {
  if (std::ssize(draws) != array.size) throw std::logic_error("the draws do not fit the model");
  std::ranges::copy(draws, array.begin());
}

Body first_body(const BodyParams& params, float h) {
  Body body = absent_body();
  if (params.type == BodyType::absent) return body;
  body.type = params.type;
  body.local_center = params.center_of_mass;
  body.center =
      params.position + rotate(to_double(params.orientation), to_double(params.center_of_mass));
  body.motion.orientation = params.orientation;
  if (params.type != BodyType::fixed) {
    body.motion.velocity = scaled(params.velocity, free_axes(params.locked_axes));
    body.motion.angular_velocity =
        scaled(params.angular_velocity, free_axes(params.locked_axes >> 3));
  }
  body.mass = params.mass;
  body.inertia = to_symmetric(params.inertia);
  body.gravity_scale = params.gravity_scale;
  if (params.type == BodyType::dynamic) {
    body.flight = {
        {}, damping_decay(params.linear_damping, h), damping_decay(params.angular_damping, h)};
  }
  body.bullet = params.bullet ? 1 : 0;
  derive_response(body, params);
  return body;
}

Collider first_collider(const Arrays& episode, const ColliderParams& params) {
  const GeometryView& geometry = episode.geometry;
  const Vec3f center = shape_center(geometry, params.shape);
  return {.shape = params.shape,
          .center = center,
          .inner_radius = inner_radius(geometry, params.shape),
          .outer_radius = outer_radius(geometry, params.shape),
          .pose = {transform(params.pose, center), params.pose.orientation},
          .column = params.body,
          .group = params.group,
          .mask = params.mask,
          .trigger = params.trigger,
          .is_static = episode.columns[params.body].type == BodyType::fixed,
          .is_custom = is_custom_mesh(geometry, params.shape),
          .has_rule = params.has_rule,
          .static_friction = params.static_friction,
          .dynamic_friction = params.dynamic_friction,
          .rolling_friction = params.rolling_friction,
          .restitution = params.restitution};
}

void build_first_joints(const Arrays& episode) {
  for (std::int32_t joint = 0; joint < episode.sizes.joints; ++joint) {
    const JointParams& params = episode.joint_params[joint];
    JointState state{};
    for (int k = 0; k < joint_coordinate_count; ++k) {
      state.target[k] = params.axes[k].drive.target;
      state.target_velocity[k] = params.axes[k].drive.target_velocity;
    }
    episode.joint_loads[joint].rows = joint_row_set(params, state);
    episode.joints[joint] = state;
    episode.jointed_pairs[joint] = {
        params.collide ? UINT64_MAX : column_pair(params.body_a, params.body_b), joint};
  }
  std::ranges::sort(episode.jointed_pairs, [](const JointedPair& a, const JointedPair& b) {
    return std::tie(a.columns, a.joint) < std::tie(b.columns, b.joint);
  });
}

void build_first_robots(const Arrays& episode) {
  for (std::int32_t axis = 0; axis < episode.sizes.robots.axes; ++axis) {
    const RobotAxisParams& params = episode.robot_axis_params[axis];
    episode.robot_axes[axis] = {params.position, {params.velocity}};
  }
}

void build_first_deformables(const Arrays& episode, const DeformableDraws& draws) {
  if (episode.sizes.deformables.count == 0) return;
  episode.deformable_spaces[0] = draws.space;
  copy_draws(draws.all, episode.deformable_params);
  copy_draws(draws.nodes, episode.node_params);
  copy_draws(draws.first_states, episode.nodes);
  copy_draws(draws.attachments, episode.attachments);
  for (std::int32_t block = 0; block < episode.cell_turns.size; ++block) {
    const Quatf& q = draws.all[episode.deformables.cells[block].ends.owner].orientation;
    Quat<Block>& turns = episode.cell_turns[block];
    std::ranges::fill(turns.x.lane, q.x);
    std::ranges::fill(turns.y.lane, q.y);
    std::ranges::fill(turns.z.lane, q.z);
    std::ranges::fill(turns.w.lane, q.w);
  }
}

/// Sets what the broad phase and the checks for tunnelling need to know of the whole episode.
void survey_colliders(const Arrays& episode) {
  Env& env = episode.envs[0];
  double sizes = 0;
  std::int32_t moving = 0;
  for (std::int32_t index = 0; index < episode.sizes.colliders; ++index) {
    const Collider& collider = episode.colliders[index];
    if (collider.column < 0) continue;
    const std::int32_t slot = carrier_slot(episode, 0, collider.column);
    episode.collider_states[index].body = end_of(episode, slot);
    const Body& body = episode.bodies[slot];
    const bool solid = !collider.trigger && collider.shape.type != ShapeType::plane;
    if (solid && (body.type != BodyType::dynamic || body.bullet != 0)) env.has_obstacles = 1;
    if (episode.columns[collider.column].type != BodyType::dynamic) continue;
    sizes += collider.outer_radius;
    ++moving;
  }
  if (moving > 0) env.cell = static_cast<float>(sizes / moving);
}

/// Such a joint is solved with its robot, and has no colour.
bool holds_link(const Params& params, const JointParams& joint) {
  const auto is_link = [&](std::int32_t column) {
    return column != world_body && params.bodies[column].articulated;
  };
  return is_link(joint.body_a) || is_link(joint.body_b);
}

}  // namespace

void build_idle_state(const Arrays& episode) {
  visit_arrays(episode.sizes, [&]<class T>(Span<T> Arrays::* member, Role role, std::int32_t) {
    if (role == Role::drawn || role == Role::carried) std::ranges::fill(episode.*member, T{});
  });
  episode.envs[0] = {.fault = no_fault, .change = Change::replaced, .cell = 1};
  std::ranges::fill(episode.bodies, absent_body());
  std::iota(episode.carriers.begin(), episode.carriers.end(), 0);
  std::ranges::fill(episode.colliders, Collider{.column = -1});
  std::ranges::fill(episode.collider_states, ColliderState{.fat_box = Boundsf::empty()});
}

void build_first_state(const Arrays& episode, const Params& params) {
  build_idle_state(episode);
  episode.envs[0].running = 1;
  episode.envs[0].gravity = params.gravity;
  copy_draws(params.inputs, episode.inputs);
  copy_draws(params.inputs, episode.former_inputs);
  copy_draws(params.sensors, episode.sensors);
  copy_draws(params.bodies, episode.columns);
  copy_draws(params.keyframes, episode.keyframes);
  copy_draws(params.characters, episode.character_params);
  copy_draws(params.waypoints, episode.waypoints);
  copy_draws(params.vehicles, episode.vehicle_params);
  copy_draws(params.wheels, episode.wheel_params);
  copy_draws(params.joints, episode.joint_params);
  copy_draws(params.robot_axes, episode.robot_axis_params);
  copy_draws(params.events, episode.events);
  copy_draws(params.queries, episode.queries);
  copy_draws(params.destructibles, episode.destructibles);
  copy_draws(params.bonds, episode.bond_params);
  if (std::ssize(params.colliders) > episode.sizes.colliders) {
    throw std::logic_error("the draws have more colliders than the model");
  }
  for (std::int32_t index = 0; index < std::ssize(params.colliders); ++index) {
    episode.colliders[index] = first_collider(episode, params.colliders[index]);
    episode.collider_states[index].surface_velocity = params.colliders[index].surface_velocity;
  }
  for (std::int32_t column = 0; column < episode.sizes.bodies; ++column) {
    episode.bodies[column] = first_body(episode.columns[column], episode.settings.h);
    enclose_colliders(episode, 0, column);
  }
  build_first_joints(episode);
  build_first_robots(episode);
  build_first_islands(episode, params);
  build_first_deformables(episode, params.deformables);
  survey_colliders(episode);
  start_characters(episode);
  start_vehicles(episode);
  build_first_samples(episode);
}

JointColours colour_joints(const Params& params, std::int32_t envs) {
  // Any two chunks of a fractured body may ride on one body, so they count as one.
  std::vector<std::int32_t> group(params.bodies.size());
  for (std::int32_t column = 0; column < std::ssize(group); ++column) {
    const BodyType type = params.bodies[column].type;
    group[column] = type == BodyType::fixed || type == BodyType::kinematic ? world_body : column;
  }
  for (const DestructibleParams& destructible : params.destructibles) {
    std::fill_n(group.begin() + destructible.bodies.first, destructible.bodies.count,
                destructible.bodies.first);
  }

  std::vector<std::vector<bool>> taken(group.size());
  std::vector<std::vector<std::int32_t>> members;
  for (std::int32_t joint = 0; joint < std::ssize(params.joints); ++joint) {
    if (holds_link(params, params.joints[joint])) continue;
    std::vector<std::vector<bool>*> ends;
    for (const std::int32_t column : {params.joints[joint].body_a, params.joints[joint].body_b}) {
      if (column != world_body && group[column] != world_body)
        ends.push_back(&taken[group[column]]);
    }
    std::size_t colour = 0;
    const auto is_taken = [&](const auto* end) { return colour < end->size() && (*end)[colour]; };
    while (std::ranges::any_of(ends, is_taken)) ++colour;
    for (auto* end : ends) {
      end->resize(std::max(end->size(), colour + 1));
      (*end)[colour] = true;
    }
    members.resize(std::max(members.size(), colour + 1));
    members[colour].push_back(joint);
  }

  JointColours result;
  const auto joints = static_cast<std::int32_t>(params.joints.size());
  for (const std::vector<std::int32_t>& colour : members) {
    const auto first = static_cast<std::int32_t>(result.order.size());
    for (std::int32_t env = 0; env < envs; ++env) {
      for (const std::int32_t joint : colour) result.order.push_back(env * joints + joint);
    }
    const std::int32_t end = Sizes::padded(static_cast<std::int32_t>(result.order.size()));
    result.order.resize(static_cast<std::size_t>(end), ~result.order.back());
    result.colours.push_back({first, end - first});
  }
  return result;
}

}  // namespace kiln
