// Moves the states of bodies to and from Bodies::exchange, which a program sees.
#include "simulate/engine/column_state.h"
#include "simulate/engine/exchange.h"
#include "simulate/engine/stages.h"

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

KILN_HOST_DEVICE void export_body(const Bodies& w, std::int32_t slot) {
  w.exchange[slot] = column_state(w, slot / w.sizes.bodies, slot % w.sizes.bodies);
}

KILN_INLINE bool follows_its_joint(const Colliders& w, std::int32_t column) {
  const std::int32_t link = link_at(w, 0, column);
  return link >= 0 && w.link_filters[link].root != link;
}

KILN_HOST_DEVICE void validate_body(const Colliders& w, std::int32_t slot) {
  const std::int32_t env = slot / w.sizes.bodies;
  const std::int32_t column = slot % w.sizes.bodies;
  const ColumnState& given = w.exchange[slot];
  if (follows_its_joint(w, column) || is_same_state(given, column_state(w, env, column))) return;
  const BodyParams& params = w.body_params[slot];
  const Vec3d sizes = abs(given.pose.position) + abs(given.velocity) + abs(given.angular_velocity);
  const double norm = dot(given.pose.orientation, given.pose.orientation);
  if (sizes.x + sizes.y + sizes.z < 1e15 && norm > 1e-12 && norm < 1e12 &&
      params.type != BodyType::absent && params.keyframes.count == 0 &&
      assembly_at(w, env, column) < 0) {
    return;
  }
  atomic_min(w.counters[Counter::refused], slot);
}

/// A mover takes only the position. Returns whether it moved.
KILN_INLINE bool place_mover(Body& body, const Vec3d& position) {
  if (position == body.center) return false;
  body.center = position;
  body.rebuilt = teleported;
  return true;
}

/// Takes a body's state from the exchange. Returns whether its pose changed.
KILN_INLINE bool import_body(const Colliders& w, std::int32_t env, std::int32_t column) {
  const std::int32_t slot = env * w.sizes.bodies + column;
  const ColumnState& given = w.exchange[slot];
  const ColumnState present = column_state(w, env, column);
  if (follows_its_joint(w, column) || is_same_state(given, present)) return false;
  Body& body = w.bodies[slot];
  if (is_mover(w, column)) return place_mover(body, given.pose.position);
  wake_body(body);
  body.rest_time = 0;
  if (body.type != BodyType::fixed) {
    const std::uint32_t locks = w.body_params[slot].locked_axes;
    body.motion.velocity = unsigned_zeros(scaled(to_float(given.velocity), free_axes(locks)));
    body.motion.angular_velocity =
        unsigned_zeros(scaled(to_float(given.angular_velocity), free_axes(locks >> 3)));
  }
  if (is_same_pose(given.pose, present.pose) && link_at(w, 0, column) < 0) return false;
  body.motion.orientation = to_float(normalized(given.pose.orientation));
  body.center = given.pose.position +
                rotate(to_double(body.motion.orientation), to_double(body.local_center));
  body.rebuilt = teleported;
  return true;
}

KILN_HOST_DEVICE void import_env_bodies(const Colliders& w, std::int32_t env) {
  if (w.counters[Counter::refused] != no_fault) return;
  bool has_moved = false;
  for (std::int32_t column = 0; column < w.sizes.bodies; ++column) {
    has_moved = import_body(w, env, column) || has_moved;
  }
  if (has_moved) wake_env(w, env);
}

}  // namespace

void export_bodies(EngineExecutor& run) { run.for_each<export_body>(all_bodies(run), Cost::light); }

void import_bodies(EngineExecutor& run) {
  run.once<forget_refusal>();
  run.for_each<validate_body>(all_bodies(run), Cost::light);
  run.for_each<import_env_bodies>(all_envs(run), Cost::heavy);
}

}  // namespace kiln
