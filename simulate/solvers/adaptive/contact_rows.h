// The rows of contacts: for each point a normal row and a disc of friction, and for each manifold
// three rows of rolling friction.
//
//   normal:    impulse >= 0,   rate >= -(gap - floor) / h
//   friction:  |impulse| <= mu (normal impulse),   mu = sqrt(mu_a mu_b)
//   rolling:   |angular impulse| <= c (sum of the normal impulses),   c = max(c_a, c_b) [m]
//
// No row asks for a positive rate, so a contact never does work. depenetration.h takes overlap out.
#pragma once

#include "simulate/solvers/adaptive/rows.h"

namespace kiln::adaptive {

/// The geometry that a point's rows have in this problem.
KILN_INLINE PointGeometry row_geometry(const ContactPoint& point, Problem problem) {
  if (problem != Problem::mean_velocity || !point.is_corrected) return point.start;
  return {normalized(point.start.normal + point.end.normal),
          (point.start.arm_a + point.end.arm_a) * 0.5, (point.start.arm_b + point.end.arm_b) * 0.5,
          point.start.gap};
}

KILN_INLINE Jacobian<double> along(const PointGeometry& at, const Vec3d& direction) {
  return {direction, cross(at.arm_a, direction), cross(at.arm_b, direction)};
}

/// B's velocity relative to A's, or its acceleration.
KILN_INLINE Vec3d relative_at(const PointGeometry& at, const Vec6& a, const Vec6& b) {
  return point_velocity(b, at.arm_b) - point_velocity(a, at.arm_a);
}

/// The velocity of B's belt relative to A's, if they are conveyors.
KILN_INLINE Vec3d belt_velocity(const IslandSolve& s, const Contact& contact) {
  return to_double(s.w.collider_frames[contact.collider_b].surface_velocity -
                   s.w.collider_frames[contact.collider_a].surface_velocity);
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

KILN_INLINE void write_rolling_rows(RowWriter& out, PairWork& pair, const Vec3d& normal,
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
KILN_INLINE void limit_mover_row(const RowWriter& out, Row& row) {
  const Node& node = out.s.node(max(row.body_a, row.body_b));
  if (out.problem == Problem::displacement) {
    row.penalty = 0.3 * node.mass;
    return;
  }
  const double speed = abs(row.bias) + surface_speed(node, node.now.velocity);
  row.high = max(row.low, 2 * (node.mass * speed + length(node.external.linear()) * out.s.h));
  row.multiplier = row.impulse = min(row.multiplier, row.high);
}

KILN_ROUTINE void write_contact_rows(RowWriter& out, std::int32_t slot, PairWork& pair) {
  const IslandSolve& s = out.s;
  const bool has_friction =
      out.problem != Problem::displacement &&
      pair.static_friction + pair.dynamic_friction + pair.rolling_friction > 0;
  const Vec3d belt = belt_velocity(s, s.w.contacts[slot]);
  Range normals{out.count, 0};
  Vec3d normal{};
  for (int i = 0; i < pair.count; ++i) {
    ContactPoint& point = pair.points[i];
    if (!point.is_active) continue;
    const PointGeometry at = row_geometry(point, out.problem);
    normal = at.normal;
    const Range own{out.count, 1};
    ++normals.count;
    Row& normal_row =
        out.add(pair.body_a, pair.body_b, along(at, normal), normal_law(out, pair, point));
    if (pair.has_mover) limit_mover_row(out, normal_row);
    Vec3d start{};
    if (out.problem == Problem::end_velocity) start = point.first_friction;
    if (out.problem == Problem::mean_velocity)
      start = point.is_solved ? friction_impulse(point) : point.friction * (0.5 * s.h);
    point.tangents[0] = perpendicular(normal);
    point.tangents[1] = cross(normal, point.tangents[0]);
    for (int k = 0; k < 2 && has_friction; ++k) {
      const double impulse = dot(start, point.tangents[k]);
      Row& row = out.add(pair.body_a, pair.body_b, along(at, point.tangents[k]),
                         {.kind = k == 0 ? RowKind::disc : RowKind::second,
                          .multiplier = impulse,
                          .applied = out.problem == Problem::end_velocity ? impulse : 0,
                          .result = &point.impulses[1 + k]});
      row.bias += dot(belt, point.tangents[k]);
      row.friction = point.is_sliding ? pair.dynamic_friction : pair.static_friction;
      row.normals = own;
    }
  }
  if (has_friction && pair.rolling_friction > 0) write_rolling_rows(out, pair, normal, normals);
}

}  // namespace kiln::adaptive
