// Moves the states of bodies and robots' joints to and from the exchanges, which a program sees.
#include "simulate/collide/probe.h"
#include "simulate/destruction/loads.h"
#include "simulate/rigid/column_state.h"
#include "simulate/stages.h"

namespace kiln {
namespace {

KILN_INLINE bool is_same_pose(const Posed& a, const Posed& b) {
  return a.position == b.position && a.orientation.vector() == b.orientation.vector() &&
         a.orientation.w == b.orientation.w;
}

KILN_INLINE bool is_same_state(const ColumnState& a, const ColumnState& b) {
  return is_same_pose(a.pose, b.pose) && a.velocity == b.velocity &&
         a.angular_velocity == b.angular_velocity;
}

KILN_HOST_DEVICE void export_body(const Arrays& w, std::int32_t slot) {
  w.exchange[slot] = column_state(w, slot / w.sizes.bodies, slot % w.sizes.bodies);
}

/// Calls `visit(axis, state, item)` for each of an env's items in Arrays::axis_exchange.
template <class Visit>
KILN_INLINE void for_joint_axes(const Arrays& w, std::int32_t env, Visit visit) {
  std::int32_t item = env * (w.axis_exchange.size / w.sizes.envs);
  for (std::int32_t index = 0; index < w.robots.axes.size; ++index) {
    if (w.robots.links[w.robots.axes[index].link].parent < 0) continue;
    visit(index, w.robot_axes[env * w.sizes.robots.axes + index], item++);
  }
}

KILN_HOST_DEVICE void export_env_axes(const Arrays& w, std::int32_t env) {
  for_joint_axes(w, env, [&](std::int32_t, const RobotAxisState& state, std::int32_t item) {
    w.axis_exchange[item] = {state.position, state.memory.velocity};
  });
}

/// The link that a column is, or null.
KILN_INLINE const RobotLink* link_in_column(const Arrays& w, std::int32_t column) {
  const std::int32_t link = column - w.sizes.robots.first_link;
  return link >= 0 && link < w.sizes.robots.links ? &w.robots.links[link] : nullptr;
}

KILN_INLINE bool follows_its_joint(const Arrays& w, std::int32_t column) {
  const RobotLink* link = link_in_column(w, column);
  return link != nullptr && link->parent >= 0;
}

KILN_HOST_DEVICE void forget_refusal(const Arrays& w, std::int32_t /*item*/) {
  w.counters[Counter::refused] = no_fault;
}

KILN_HOST_DEVICE void vet_body(const Arrays& w, std::int32_t slot) {
  const std::int32_t env = slot / w.sizes.bodies;
  const std::int32_t column = slot % w.sizes.bodies;
  const ColumnState& given = w.exchange[slot];
  if (follows_its_joint(w, column) || is_same_state(given, column_state(w, env, column))) return;
  const BodyParams& params = w.columns[slot];
  const Vec3d sizes = abs(given.pose.position) + abs(given.velocity) + abs(given.angular_velocity);
  const double norm = dot(given.pose.orientation, given.pose.orientation);
  if (sizes.x + sizes.y + sizes.z < 1e15 && norm > 1e-12 && norm < 1e12 &&
      params.type != BodyType::absent && params.keyframes.count == 0 &&
      destructible_of(w, env, column) < 0) {
    return;
  }
  atomic_min(w.counters[Counter::refused], slot);
}

/// It stays upright, and starts in the air. Returns whether it moved.
KILN_INLINE bool place_character(const Arrays& w, std::int32_t env, std::int32_t column,
                                 const Vec3d& position) {
  const std::int32_t first = env * w.sizes.characters;
  CharacterState& state = w.characters[first + column - w.character_params[first].column];
  Body& body = w.bodies[env * w.sizes.bodies + column];
  if (position == body.center) return false;
  state = {.position = position,
           .ground_collider = -1,
           .ground_column = -1,
           .waypoint = state.waypoint,
           .push = {.column = -1}};
  body.center = position;
  body.rebuilt = teleported;
  return true;
}

/// Returns whether it moved.
KILN_INLINE bool import_body(const Arrays& w, std::int32_t env, std::int32_t column) {
  const std::int32_t slot = env * w.sizes.bodies + column;
  const ColumnState& given = w.exchange[slot];
  const ColumnState present = column_state(w, env, column);
  if (follows_its_joint(w, column) || is_same_state(given, present)) return false;
  if (is_character(w, env, column)) return place_character(w, env, column, given.pose.position);
  Body& body = w.bodies[slot];
  wake_body(body);
  body.rest_time = 0;
  if (body.type != BodyType::fixed) {
    const std::uint32_t locks = w.columns[slot].locked_axes;
    body.motion.velocity = unsigned_zeros(scaled(to_float(given.velocity), free_axes(locks)));
    body.motion.angular_velocity =
        unsigned_zeros(scaled(to_float(given.angular_velocity), free_axes(locks >> 3)));
  }
  if (is_same_pose(given.pose, present.pose) && link_in_column(w, column) == nullptr) return false;
  body.motion.orientation = to_float(normalized(given.pose.orientation));
  body.center = given.pose.position +
                rotate(to_double(body.motion.orientation), to_double(body.local_center));
  body.rebuilt = teleported;
  return true;
}

/// Anything may have slept on what has gone.
KILN_INLINE void wake_env(const Arrays& w, std::int32_t env) {
  for (std::int32_t column = 0; column < w.sizes.bodies; ++column) {
    Body& body = w.bodies[env * w.sizes.bodies + column];
    wake_body(body);
    body.rest_time = 0;
  }
}

KILN_HOST_DEVICE void import_env_bodies(const Arrays& w, std::int32_t env) {
  if (w.counters[Counter::refused] != no_fault) return;
  bool has_moved = false;
  for (std::int32_t column = 0; column < w.sizes.bodies; ++column) {
    has_moved = import_body(w, env, column) || has_moved;
  }
  if (has_moved) wake_env(w, env);
}

KILN_HOST_DEVICE void vet_env_axes(const Arrays& w, std::int32_t env) {
  for_joint_axes(w, env, [&](std::int32_t, const RobotAxisState&, std::int32_t item) {
    const AxisExchange& given = w.axis_exchange[item];
    if (!(abs(given.position) + abs(given.velocity) < 1e15))
      atomic_min(w.counters[Counter::refused], item);
  });
}

KILN_HOST_DEVICE void import_env_axes(const Arrays& w, std::int32_t env) {
  if (w.counters[Counter::refused] != no_fault) return;
  bool has_moved = false;
  for_joint_axes(w, env, [&](std::int32_t index, RobotAxisState& state, std::int32_t item) {
    const AxisExchange& given = w.axis_exchange[item];
    const bool is_mimic = w.robots.dofs[w.robots.axes[index].dof].axis != index;
    if (is_mimic || (given.position == state.position && given.velocity == state.memory.velocity))
      return;
    for (std::int32_t axis = index; axis >= 0; axis = w.robots.axes[axis].next_mimic) {
      const RobotAxis& own = w.robots.axes[axis];
      w.robot_axes[env * w.sizes.robots.axes + axis] = {
          given.position * own.ratio + own.offset,
          {static_cast<float>(given.velocity) * own.ratio + 0.0F}};
    }
    has_moved = true;
  });
  if (!has_moved) return;
  w.bodies[env * w.sizes.bodies + w.sizes.robots.first_link].rebuilt = teleported;
  wake_env(w, env);
}

}  // namespace

void export_states(Executor& run) {
  run.for_each<export_body>(all_bodies(run), Cost::light);
  run.for_each<export_env_axes>(all_envs(run), Cost::light);
}

void import_bodies(Executor& run) {
  run.once<forget_refusal>();
  run.for_each<vet_body>(all_bodies(run), Cost::light);
  run.for_each<import_env_bodies>(all_envs(run), Cost::heavy);
  place_moved_robots(run);
}

void import_axes(Executor& run) {
  run.once<forget_refusal>();
  run.for_each<vet_env_axes>(all_envs(run), Cost::light);
  run.for_each<import_env_axes>(all_envs(run), Cost::heavy);
  place_moved_robots(run);
}

}  // namespace kiln
