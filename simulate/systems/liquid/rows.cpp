// The joints and contacts of the bodies near a liquid, linearised at the start of the step.
//
// Without them a light cup on a table would fall freely with its water in the pressure solve, and
// pass on none of its weight. They only predict what the rigid-body solver will do. What they miss,
// such as a plug-in's joint, shows as a change of velocity that the liquid takes up in the next
// step.
#include <algorithm>

#include "simulate/engine/keyframes.h"
#include "simulate/engine/pair_filter.h"
#include "simulate/geometry/contact.h"
#include "simulate/geometry/mesh_contact.h"
#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {
namespace {

/// Bodies that are only reached through others. Any beyond these keep their velocities.
constexpr std::int32_t most_dry_movers = 64;

class RowFinder {
 public:
  explicit RowFinder(Pool& pool)
      : pool_(pool), w_(*pool.w), movers_(pool.movers), first_slot_(pool.env * w_.sizes.bodies) {}

  /// Walks outwards, a layer of bodies at a time.
  void run() {
    movers_.rows.clear();
    layers_.assign(w_.sizes.bodies, unreached);
    for (const Mover& mover : movers_.all) {
      if (mover.is_near && mover.is_dynamic && !mover.is_forecast()) layers_[mover.column] = 0;
    }
    for (layer_ = 0; has_grown_; ++layer_) {
      has_grown_ = false;
      for (const JointConstraint& joint :
           items_of(w_.joint_constraints, pool_.env, w_.sizes.joint_constraints)) {
        if (joint.acts && is_due(column_at(joint.body_a), column_at(joint.body_b)))
          add_joint(joint);
      }
      for (const auto& [key, slot] : due_pairs()) add_pair(w_.contacts[slot]);
    }
  }

 private:
  static constexpr std::int32_t unreached = INT32_MAX;

  std::int32_t column_at(BodyEnd end) const {
    return slot_of(end) == w_.sizes.world_slot() ? world_body : slot_of(end) - first_slot_;
  }

  bool is_due(std::int32_t a, std::int32_t b) const {
    return min(a < 0 ? unreached : layers_[a], b < 0 ? unreached : layers_[b]) == layer_;
  }

  std::vector<std::pair<std::uint64_t, std::int32_t>> due_pairs() const {
    std::vector<std::pair<std::uint64_t, std::int32_t>> pairs;
    for (std::int32_t slot = 0; slot < w_.counters[Counter::contact_slots]; ++slot) {
      const Contact& contact = w_.contacts[slot];
      if (contact.collider_a >= 0 && contact.part == 0 &&
          contact.collider_a / w_.sizes.colliders == pool_.env && is_collidable(w_, contact) &&
          is_due(pool_.owner_of(w_.colliders[contact.collider_a].column),
                 pool_.owner_of(w_.colliders[contact.collider_b].column)))
        pairs.emplace_back(contact_key(w_, contact), slot);
    }
    std::ranges::sort(pairs);
    return pairs;
  }

  std::int32_t reach(std::int32_t column) {
    if (column == world_body) return -1;
    column = pool_.owner_of(column);
    const std::int32_t index = mover_of(pool_, column, dry_ < most_dry_movers);
    if (movers_.all[index].is_dynamic && !movers_.all[index].is_forecast() &&
        layers_[column] == unreached) {
      layers_[column] = layer_ + 1;
      has_grown_ = true;
      ++dry_;
    }
    return index;
  }

  Vec3d center_of(std::int32_t mover) const {
    return mover < 0 ? Vec3d{} : w_.bodies[first_slot_ + movers_.all[mover].column].center;
  }

  /// B's rate less A's, along or about a direction.
  Row& add_row(Row::Law law, const Vec3d& point, const Vec3d& linear, const Vec3d& angular) {
    const auto jacobian = [&](int end) {
      return Spatial{linear, cross(point - center_of(ends_[end]), linear) + angular};
    };
    return movers_.rows.emplace_back(Row{law, ends_, {jacobian(0) * -1, jacobian(1)}});
  }

  void add_manifold(const Manifold& manifold, const Posed& frame, double range, double slop,
                    double friction, const Vec3d& belt) {
    const Vec3d normal = rotate(frame.orientation, to_double(manifold.normal));
    Range stops{count_of(movers_.rows), 0};
    std::array<Vec3d, max_manifold_points> points{};
    Vec3d center{};
    for (int k = 0; k < manifold.count; ++k) {
      const double gap = manifold.points[k].separation;
      for (const std::int32_t end : ends_) movers_.all[end].gap = min(movers_.all[end].gap, gap);
      if (gap > range) continue;
      const Vec3d point = transform(frame, to_double(manifold.points[k].position));
      add_row(Row::Law::stop, point, normal, {}).position = max(gap - slop, 0.0);
      center += points[stops.count++] = point;
    }
    if (stops.count == 0 || !(friction > 0)) return;
    center = center / stops.count;
    const Vec3d tangent = perpendicular(normal);
    const auto add_friction = [&](const Vec3d& linear, const Vec3d& angular, double limit) {
      Row& row = add_row(Row::Law::friction, center, linear, angular);
      row.speed = dot(linear, belt);
      row.limit = limit;
      row.stops = stops;
    };
    add_friction(tangent, {}, friction);
    movers_.rows.back().followers = stops.count > 1 ? 2 : 1;
    add_friction(cross(normal, tangent), {}, friction);
    double radius = 0;
    for (int k = 0; k < stops.count; ++k) radius += length(points[k] - center) / stops.count;
    if (stops.count > 1) add_friction({}, normal, friction * radius);
  }

  void add_pair(const Contact& contact) {
    const Collider* pair[2] = {&w_.colliders[contact.collider_a],
                               &w_.colliders[contact.collider_b]};
    if (pool_.owner_of(pair[0]->column) == pool_.owner_of(pair[1]->column)) return;
    const double dt = w_.settings.dt;
    Posed frames[2];
    Vec3d belts[2];
    double range = 0.1 * pool_.cell + length(pool_.gravity) * dt * dt;
    for (int end = 0; end < 2; ++end) {
      const Body& body = pool_.body_of(pair[end]->column);
      frames[end] = collider_pose(body, *pair[end]);
      frames[end].position -= rotate(frames[end].orientation, to_double(pair[end]->center));
      const std::int32_t index = end == 0 ? contact.collider_a : contact.collider_b;
      belts[end] =
          to_double(rotate(body.motion.orientation, w_.collider_states[index].surface_velocity));
      if (!is_moving(body)) continue;
      range += 1.5 * dt *
               (length(body.motion.velocity) +
                length(body.motion.angular_velocity) * min(body.radius, 1e4F));
    }
    const Posed relative = inverse(frames[0]) * frames[1];
    const Posef pose{to_float(relative.position), to_float(relative.orientation)};
    const auto farthest = static_cast<float>(max(range, pool_.cell));
    Manifold manifolds[max_mesh_manifolds];
    int count = 1;
    const Shape& a = pair[0]->shape;
    const Shape& b = pair[1]->shape;
    if (pair[0]->is_custom || pair[1]->is_custom) {
      count = collide_custom(w_.geometry, a, b, pose, farthest, manifolds);
    } else if (a.type == ShapeType::mesh) {
      count = collide_mesh(w_.geometry, a, b, pose, farthest, manifolds);
    } else {
      PairCache cache{};
      collide_convex(w_.geometry, a, b, pose, farthest, cache, manifolds[0]);
    }
    for (const Manifold& manifold : std::span(manifolds, count)) {
      if (manifold.count == 0) continue;
      ends_ = {reach(pair[0]->column), reach(pair[1]->column)};
      add_manifold(manifold, frames[1], range, 0.1 * w_.settings.tolerance * contact.size,
                   sqrt(pair[0]->dynamic_friction * pair[1]->dynamic_friction),
                   belts[0] - belts[1]);
    }
  }

  /// A coordinate's row, with its present value as Row::position.
  Row coordinate_row(const Posed (&frames)[2], std::int32_t coordinate, double turns) {
    const Mat3d axes = transposed(to_matrix(frames[0].orientation));
    const Vec3d offset = frames[1].position - frames[0].position;
    Vec3d linear{};
    Vec3d angular{};
    double position = turns;
    if (coordinate <= joint_z) {
      linear = axes[coordinate];
      position = dot(linear, offset);
    } else if (coordinate == joint_distance) {
      position = length(offset);
      linear = position > 0 ? offset / position : axes.x;
    } else if (coordinate >= joint_spin_x) {
      angular = axes[coordinate - joint_spin_x];
    } else {
      const Vec3d along = rotate(frames[1].orientation, {1, 0, 0});
      const Vec3d tilt = cross(axes.x, along);
      const Vec3d about = length(tilt) > 1e-9 ? normalized(tilt) : axes.y;
      const double swing = kiln::atan2(length(tilt), dot(axes.x, along));
      if (coordinate == joint_twist) {
        angular = (axes.x + along) / max(1 + dot(axes.x, along), 0.1);
      } else {
        angular = coordinate == joint_swing ? about : axes[coordinate - joint_twist];
        position = swing * dot(about, angular);
      }
    }
    Row row = add_row(Row::Law::lock, frames[1].position, linear, angular);
    movers_.rows.pop_back();
    row.position = position;
    return row;
  }

  void add_limit(Row row, const AxisConstraint& axis, double limit, double sign) {
    if (!(abs(limit) < unlimited)) return;
    row.jacobians = {row.jacobians[0] * sign, row.jacobians[1] * sign};
    row.position = (row.position - limit) * sign;
    row.law = Row::Law::stop;
    if (axis.limit_stiffness + axis.limit_damping > 0) {
      if (row.position > 0) return;
      row.law = Row::Law::drive;
      row.stiffness = axis.limit_stiffness;
      row.damping = axis.limit_damping;
      row.limit = unlimited;
    }
    movers_.rows.push_back(row);
  }

  void add_axis(Row row, const AxisConstraint& axis) {
    if (axis.low == axis.high && axis.limit_stiffness + axis.limit_damping == 0)
      return movers_.rows.push_back(row);
    add_limit(row, axis, axis.low, 1);
    add_limit(row, axis, axis.high, -1);
    double mobility = 1e-30;
    for (int end = 0; end < 2; ++end) {
      if (ends_[end] >= 0)
        mobility += dot(row.jacobians[end], movers_.all[ends_[end]].inverse * row.jacobians[end]);
    }
    const double scale = axis.acceleration ? 1 / mobility : 1;
    const auto add = [&](Row::Law law, double stiffness, double damping, double speed,
                         double limit) {
      movers_.rows.push_back({law, ends_, row.jacobians, row.position - axis.target, speed,
                              stiffness, damping, limit});
    };
    if (axis.stiffness + axis.damping > 0) {
      add(Row::Law::drive, axis.stiffness * scale, axis.damping * scale, axis.target_velocity,
          axis.max_force);
    }
    if (axis.passive_damping > 0) add(Row::Law::drive, 0, axis.passive_damping, 0, unlimited);
    if (axis.friction > 0) add(Row::Law::friction, 0, 0, 0, axis.friction);
    // An effort is a motor that never reaches its speed.
    if (axis.effort != 0)
      add(Row::Law::friction, 0, 0, axis.effort > 0 ? 1e6 : -1e6, abs(axis.effort));
  }

  void add_joint(const JointConstraint& joint) {
    ends_ = {reach(column_at(joint.body_a)), reach(column_at(joint.body_b))};
    const auto placed = [&](int end, const Posed& frame) {
      if (ends_[end] < 0) return frame;
      const Body& body = w_.bodies[first_slot_ + movers_.all[ends_[end]].column];
      return Posed{body.center, to_double(body.motion.orientation)} * frame;
    };
    const Posed frames[2] = {placed(0, joint.frame_a), placed(1, joint.frame_b)};
    for (int coordinate = 0; coordinate < lockable_coordinates; ++coordinate) {
      if ((joint.locks >> coordinate & 1U) != 0)
        movers_.rows.push_back(coordinate_row(frames, coordinate, 0));
    }
    for (std::int32_t i = joint.axes.first; i < joint.axes.end(); ++i) {
      const AxisConstraint& axis = w_.axis_constraints[i];
      add_axis(coordinate_row(frames, axis.coordinate, axis.position), axis);
    }
  }

  Pool& pool_;
  const View& w_;
  Movers& movers_;
  std::int32_t first_slot_;
  std::vector<std::int32_t> layers_;  ///< [bodies]. How many joints and contacts from the liquid.
  std::int32_t layer_ = 0, dry_ = 0;
  bool has_grown_ = true;
  std::array<std::int32_t, 2> ends_{};  ///< The movers of the joint or the pair in hand.
};

}  // namespace

void find_rows(Pool& pool) {
  if (pool.movers.lacks_rows) RowFinder(pool).run();
  pool.movers.lacks_rows = false;
}

}  // namespace kiln::liquid
