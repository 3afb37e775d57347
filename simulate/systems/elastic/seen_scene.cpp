#include "simulate/systems/elastic/seen_scene.h"

#include <utility>

#include "simulate/engine/deformable_piece.h"
#include "simulate/geometry/queries.h"

namespace kiln::elastic {
namespace {

/// A character walks on what is held and level enough, and around what is too heavy to kick aside.
/// A curtain that it has lifted is level too, but was not so at rest.
bool stops_characters(const Deformable& own, const Primitive& primitive,
                      const std::vector<Vec3d>& at) {
  constexpr double least_mass = 10;  // kg
  if (own.kind == Kind::solid) return own.is_held || own.mass > least_mass;
  const auto is_level = [&](const std::vector<Vec3d>& places) {
    const auto [a, b, c] = primitive.points;
    const Vec3d normal = cross(places[b] - places[a], places[c] - places[a]);
    return 2 * normal.z * normal.z > length_squared(normal);
  };
  return own.is_held && is_level(at) && is_level(own.first_positions);
}

DeformablePiece piece_of(const HostEnv& env, std::int32_t index, std::int32_t primitive) {
  const Deformable& own = env.params->all[index];
  const std::vector<Vec3d>& at = env.standing[index].surface.now;
  const auto [a, b, c] = own.surface->primitives[primitive].points;
  DeformablePiece piece{index, {at[a], at[b], at[c]}, static_cast<float>(own.rod.radius), false};
  piece.stops_characters = stops_characters(own, own.surface->primitives[primitive], at);
  return piece;
}

template <class Visit>
void for_pieces_of(const HostEnv& env, std::int32_t index, const Boundsd& box, Visit visit) {
  const SweptSurface& surface = env.standing[index].surface;
  surface.for_primitives_near({box, {}}, env.params->all[index].rod.radius, [&](std::int32_t i) {
    return surface.is_gone(i) || visit(piece_of(env, index, i));
  });
}

/// The share of `path` at which a ray meets the piece, or a negative number.
double ray_share(const DeformablePiece& piece, const Vec3d& origin, const Vec3d& path) {
  const PieceCore target(piece);
  if (piece.radius == 0)
    return collide::cross_triangle(target.corners, origin - piece.corners[0], path).fraction;
  Hit hit{};
  const collide::ConvexCore point = collide::make_core({}, Shape{});
  return collide::sweep_cores({target.core, point, Mat3d::identity(), origin - piece.corners[0]},
                              path, {}, hit)
             ? hit.fraction
             : -1;
}

bool ray_meets(const Boundsd& box, const Vec3d& origin, const Vec3d& inverse_direction,
               double reach) {
  const Vec3d first = scaled(box.low - origin, inverse_direction);
  const Vec3d last = scaled(box.high - origin, inverse_direction);
  return max(max_component(min(first, last)), 0.0) <= min(min_component(max(first, last)), reach);
}

bool reaches_into(const View& w, const HostEnv& env, std::int32_t index, const Collider& trigger,
                  const Body& body) {
  const Posed pose = shape_pose(body, trigger, {body.center, to_double(body.motion.orientation)});
  const Vec3d center = transform(pose, to_double(trigger.center));
  bool is_inside = false;
  for_pieces_of(
      env, index, inflated(Boundsd{center, center}, trigger.outer_radius),
      [&](const DeformablePiece& piece) {
        if (is_convex(trigger.shape)) {
          const PieceCore target(piece);
          const collide::ConvexCore core = collide::make_core(w.geometry, trigger.shape);
          Distance unused{};
          is_inside = collide::core_distance(
              {target.core, core, to_matrix(pose.orientation), pose.position - piece.corners[0]}, 0,
              unused);
        }
        for (int k = 0; k < 3 && !is_convex(trigger.shape) && !is_inside; ++k) {
          const Shape ball{
              .margin = max(piece.radius, static_cast<float>(env.params->all[index].rest_offset))};
          is_inside = overlap(w.geometry, trigger.shape, ball,
                              {to_float(untransform(pose, piece.corners[k])), Quatf::identity()});
        }
        return !is_inside;
      });
  return is_inside;
}

}  // namespace

void note_standing(const StoredDeformable& stored, Standing& standing) {
  standing.positions.resize(stored.blocks.size());
  std::ranges::transform(stored.blocks, standing.positions.begin(), &BlockState::position);
  standing.tensions.assign(stored.tensions.begin(), stored.tensions.end());
  standing.is_stale = true;
}

void fit_standing(HostEnv& env) {
  for (std::size_t i = 0; i < env.standing.size(); ++i) {
    Standing& own = env.standing[i];
    const Vec3d* at = own.positions.data();
    if (std::exchange(own.is_stale, false))
      own.surface.refit(env.params->all[i], {at, at, at}, own.tensions,
                        SweptSurface::Purpose::queries);
  }
}

void SeenScene::select_env(std::int32_t env) { fit_standing(host_.envs[first_env_ = env]); }

std::int32_t SeenScene::cast_ray(std::int32_t env, const Vec3d& origin, const Vec3d& direction,
                                 std::uint32_t mask, double& reach) const {
  const HostEnv& own = of(env);
  Vec3d inverse_direction{};
  for (int k = 0; k < 3; ++k) inverse_direction[k] = direction[k] == 0 ? 1e200 : 1 / direction[k];
  std::int32_t found = -1;
  for (std::int32_t index = 0; index < std::ssize(own.standing); ++index) {
    if ((own.params->all[index].group & mask) == 0) continue;
    const SweptSurface& surface = own.standing[index].surface;
    const double padding =
        own.params->all[index].rod.radius + 1e-6 * own.params->all[index].feature_size;
    surface.walk(
        [&](const Sweep& box) {
          return ray_meets(inflated(box.at, padding), origin, inverse_direction, reach);
        },
        [&](std::int32_t i) {
          if (surface.is_gone(i)) return true;
          const double share = ray_share(piece_of(own, index, i), origin, direction * reach);
          if (share >= 0 && share < 1) {
            reach *= share;
            found = index;
          }
          return true;
        });
  }
  return found;
}

void SeenScene::for_pieces(std::int32_t env, const Boundsd& box, std::uint32_t group,
                           std::uint32_t mask,
                           const std::function<void(const DeformablePiece&)>& visit) const {
  const HostEnv& own = of(env);
  for (std::int32_t index = 0; index < std::ssize(own.standing); ++index) {
    const Deformable& deformable = own.params->all[index];
    if ((deformable.group & mask) == 0 || (group != ~0U && (deformable.mask & group) == 0))
      continue;
    for_pieces_of(own, index, box, [&](const DeformablePiece& piece) {
      visit(piece);
      return true;
    });
  }
}

void SeenScene::push(std::int32_t env, std::int32_t deformable, const DeformablePush& push) {
  using Push = DeformablePush::Kind;
  const Deformable& own = of(env).params->all[deformable];
  const StoredDeformable stored(arrays_, env, deformable);
  stored.state.rest_time = 0;
  std::vector<Vec3d> positions;
  std::vector<Vec3d> velocities;
  for (const BlockState& block : stored.blocks) {
    positions.push_back(block.position);
    velocities.push_back(block.velocity);
  }
  const RigidMotion fit = fit_rigid_motion(own, positions.data(), velocities.data());
  const Vec3d linear =
      push.kind == Push::velocity ? push.linear - fit.velocity : push.linear / own.mass;
  const Vec3d angular = push.kind == Push::angular_velocity ? push.angular - fit.spin
                                                            : fit.inverse_inertia * push.angular;
  if (push.kind == Push::force) {
    RigidMotion& sum = of(env).accelerations[deformable];
    sum = {fit.center, sum.velocity + linear, sum.spin + angular};
    return;
  }
  for (std::int32_t i = 0; i < own.blocks(); ++i) {
    if (own.pinned[i] == 0)
      stored.blocks[i].velocity +=
          i < own.nodes ? linear + cross(angular, positions[i] - fit.center) : angular;
  }
}

void sense_triggers(const View& w, std::int32_t env) {
  HostEnv& own = w.elastic_host->envs[env];
  own.overlaps.clear();
  const auto count = static_cast<std::int32_t>(own.standing.size());
  for (std::int32_t column = 0; column < w.sizes.bodies; ++column) {
    const std::int32_t slot = env * w.sizes.bodies + column;
    const Range range = w.body_params[slot].colliders;
    const std::span colliders(w.colliders.data + (env * w.sizes.colliders + range.first),
                              range.count);
    if (colliders.empty() || !colliders[0].trigger) continue;
    for (std::int32_t index = 0; index < count; ++index) {
      const bool is_inside = w.bodies[slot].type != BodyType::absent &&
                             std::ranges::any_of(colliders, [&](const Collider& trigger) {
                               return groups_collide(trigger, own.params->all[index]) &&
                                      reaches_into(w, own, index, trigger, w.bodies[slot]);
                             });
      const bool was_inside =
          std::exchange(w.trigger_visits[slot * count + index], is_inside ? 1 : 0) != 0;
      if (is_inside || was_inside) own.overlaps.push_back({column, index, is_inside, was_inside});
    }
  }
}

}  // namespace kiln::elastic
