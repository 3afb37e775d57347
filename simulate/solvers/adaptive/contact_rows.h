// The rows of contacts: for each point a normal row and a disc of friction, and for each manifold
// three rows of rolling friction.
//
//   normal:    impulse >= 0,   rate >= -(gap - floor) / h
//   friction:  |impulse| <= mu (normal impulse),   mu = sqrt(mu_a mu_b)
//   rolling:   |angular impulse| <= c (sum of the normal impulses),   c = max(c_a, c_b) [m]
//
// No row asks for a positive rate, so a contact never does work. depenetration.h takes overlap out.
#pragma once

#include "simulate/engine/contact_graph.h"
#include "simulate/solvers/adaptive/rows.h"

namespace kiln::adaptive {

/// The geometry that a point's rows have in this problem.
KILN_INLINE PointGeometry row_geometry(const ContactPoint& point, Problem problem) {
  if (problem != Problem::mean_velocity || !point.is_corrected) return point.start;
  return {normalized(point.start.normal + point.end.normal),
          (point.start.arm_a + point.end.arm_a) * 0.5, (point.start.arm_b + point.end.arm_b) * 0.5,
          point.start.gap};
}

/// B's velocity relative to A's, or its acceleration.
KILN_INLINE Vec3d relative_at(const PointGeometry& at, const Vec6& a, const Vec6& b) {
  return point_velocity(b, at.arm_b) - point_velocity(a, at.arm_a);
}

/// The velocity of B's belt relative to A's, if they are conveyors.
KILN_INLINE Vec3d belt_velocity(const IslandSolve& s, std::int32_t slot) {
  return to_double(contact_frame(s.w, slot, 1).surface_velocity -
                   contact_frame(s.w, slot, 0).surface_velocity);
}

/// The latest solve's impulse of friction on B.
KILN_INLINE Vec3d friction_impulse(const ContactPoint& point) {
  return point.tangents[0] * point.impulses[1] + point.tangents[1] * point.impulses[2];
}

KILN_INLINE RowLaw normal_law(const RowWriter& out, const PairWork& pair, ContactPoint& point) {
  const double h = out.s.h;
  RowLaw law{.low = 0, .result = &point.impulses[0]};
  switch (out.problem) {
    case Problem::mean_velocity:
      law.target = -max(point.start.gap - pair.floor, 0.0) / h;
      law.multiplier = point.is_solved ? point.impulses[0] : 0.5 * h * point.force;
      break;
    case Problem::end_velocity:
      law.multiplier = law.applied = point.first_normal;
      break;
    case Problem::restitution:
      law.multiplier = law.low = point.first_normal;
      break;
    case Problem::displacement:
      law.target = point.first_normal;
      law.penalty = 100 * out.cluster.mass;
      return law;
    case Problem::compression:
      break;
  }
  // A light link may have a whole mechanism behind it.
  if (out.s.node(out.cluster.root).first_joint >= 0)
    law.penalty = max(law.penalty, 100 * out.cluster.mass);
  // A loaded point starts stiff enough to give way by only a hundredth of the tolerance.
  law.penalty =
      max(law.penalty, min(point.force * h * h / (0.01 * pair.tolerance), 1e6 * out.cluster.mass));
  return law;
}

KILN_ROUTINE void write_rolling_rows(RowWriter& out, PairWork& pair, const Vec3d& normal,
                                     Range normals) {
  const Vec3d tangent = perpendicular(normal);
  const Vec3d axes[3] = {tangent, cross(normal, tangent), normal};
  const bool is_end = out.problem == Problem::end_velocity;
  const Vec3d start =
      is_end ? pair.first_rolling
             : pair.rolling * (out.problem == Problem::mean_velocity ? 0.5 * out.s.h : 0);
  for (int k = 0; k < 3; ++k) {
    pair.rolling_axes[k] = axes[k];
    const double impulse = dot(start, axes[k]);
    Row& row = out.add(pair.body_a, pair.body_b, {{}, axes[k], axes[k]},
                       {.kind = k == 0 ? RowKind::disc : (k == 1 ? RowKind::second : RowKind::tied),
                        .multiplier = impulse,
                        .applied = is_end ? impulse : 0,
                        .lever = 0.5 * pair.size,
                        .result = &pair.rolling_impulses[k]});
    row.friction = pair.rolling_friction;
    row.normals = normals;
  }
}

/// A character moves as it likes, so it could crush a body. It may push only a few times as hard as
/// it takes to move that one body out of its way.
KILN_ROUTINE void limit_mover_row(const RowWriter& out, Row& row) {
  const Node& node = out.s.node(max(row.body_a, row.body_b));
  if (out.problem == Problem::displacement) {
    row.penalty = 0.3 * node.mass;
    return;
  }
  const double speed = abs(row.bias) + surface_speed(node, node.now.velocity);
  row.high = max(row.low, 2 * (node.mass * speed + length(node.external.linear()) * out.s.h));
  row.multiplier = row.impulse = min(row.multiplier, row.high);
}

/// Writes the rows of one pair's points.
class PointRowWriter {
 public:
  KILN_INLINE PointRowWriter(RowWriter& out, std::int32_t slot, const PairWork& pair)
      : out_(out), body_a_(pair.body_a), body_b_(pair.body_b) {
    const IslandSolve& s = out.s;
    if (out.problem == Problem::displacement) return;
    belt_ = belt_velocity(s, slot);
    is_driven_ = s.is_kinematic(min(body_a_, body_b_)) || !(belt_ == Vec3d{});
  }

  /// A turning kinematic body has another velocity where the other has got to by the middle of the
  /// sub-step. Without that, what lies on a turntable would spiral outward [m/s].
  KILN_INLINE Vec3d turning_velocity() const {
    const IslandSolve& s = out_.s;
    const BodyEnd driver = min(body_a_, body_b_);
    if (out_.problem != Problem::mean_velocity || !s.is_kinematic(driver)) return {};
    const Vec3d apart =
        s.node(max(body_a_, body_b_)).now.velocity.linear() - s.velocity(driver).linear();
    return cross(s.velocity(driver).angular(), apart) * (driver == body_b_ ? s.h / 2 : -s.h / 2);
  }

  KILN_INLINE Row& add(const PointGeometry& at, const Vec3d& direction, const RowLaw& law) const {
    const IslandSolve& s = out_.s;
    Row& row = out_.add_law(body_a_, body_b_, law);
    row.on_a = is_writable(body_a_) ? joined(-direction, cross(direction, at.arm_a)) : Vec6{};
    row.on_b = is_writable(body_b_) ? joined(direction, cross(at.arm_b, direction)) : Vec6{};
    row.bias = 0;
    if (!is_driven_) return row;
    const Vec3d velocity = relative_at(at, is_writable(body_a_) ? Vec6{} : s.velocity(body_a_),
                                       is_writable(body_b_) ? Vec6{} : s.velocity(body_b_));
    row.bias = dot(direction, law.kind == RowKind::hard ? velocity : velocity + belt_);
    return row;
  }

 private:
  RowWriter& out_;
  BodyEnd body_a_, body_b_;
  Vec3d belt_{};
  bool is_driven_ = false;  ///< A kinematic body or a belt gives the rows a bias.
};

KILN_ROUTINE void write_contact_rows(RowWriter& out, std::int32_t slot, PairWork& pair) {
  const Problem problem = out.problem;
  const bool has_friction =
      problem != Problem::displacement &&
      pair.static_friction + pair.dynamic_friction + pair.rolling_friction > 0;
  const PointRowWriter rows(out, slot, pair);
  const Vec3d turning = rows.turning_velocity();
  Range normals{out.count, 0};
  Vec3d normal{};
  Vec3d tangents[2] = {};
  for (int i = 0; i < pair.count; ++i) {
    ContactPoint& point = pair.points[i];
    if (!point.is_active) continue;
    const PointGeometry at = row_geometry(point, problem);
    if (!(at.normal == normal)) {
      normal = at.normal;
      tangents[0] = perpendicular(normal);
      tangents[1] = cross(normal, tangents[0]);
    }
    const Range own{out.count, 1};
    ++normals.count;
    Row& normal_row = rows.add(at, normal, normal_law(out, pair, point));
    if (pair.has_mover) limit_mover_row(out, normal_row);
    Vec3d start{};
    if (problem == Problem::end_velocity) start = point.first_friction;
    if (problem == Problem::mean_velocity)
      start = point.is_solved ? friction_impulse(point) : point.friction * (0.5 * out.s.h);
    point.tangents[0] = tangents[0];
    point.tangents[1] = tangents[1];
    if (!has_friction) continue;
    KILN_UNROLL
    for (int k = 0; k < 2; ++k) {
      const double impulse = dot(start, tangents[k]);
      Row& row = rows.add(at, tangents[k],
                          {.kind = k == 0 ? RowKind::disc : RowKind::second,
                           .multiplier = impulse,
                           .applied = problem == Problem::end_velocity ? impulse : 0,
                           .result = &point.impulses[1 + k]});
      if (!(turning == Vec3d{}) && !point.is_corrected) row.bias += dot(tangents[k], turning);
      if (k == 1) continue;
      row.friction = point.is_sliding ? pair.dynamic_friction : pair.static_friction;
      row.normals = own;
    }
  }
  if (has_friction && pair.rolling_friction > 0) write_rolling_rows(out, pair, normal, normals);
}

}  // namespace kiln::adaptive
