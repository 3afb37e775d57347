// The liquid's own model of the bodies that it may touch, which it takes through its sub-steps.
//
// The rigid-body solvers never see the liquid's inertia, only its mean force in the step. So that
// force must be the one under which they move as they do here, and this model has their joints and
// contacts too. World frame and SI units.
#pragma once

#include <array>
#include <vector>

#include "simulate/systems/liquid/arrays.h"

namespace kiln::liquid {

/// A twist or a wrench, about a centre of mass.
struct Spatial {
  Vec3d linear, angular;

  double operator[](int k) const { return k < 3 ? linear[k] : angular[k - 3]; }
  Spatial operator*(double s) const { return {linear * s, angular * s}; }
  Spatial operator+(const Spatial& b) const { return {linear + b.linear, angular + b.angular}; }
  Spatial operator-(const Spatial& b) const { return {linear - b.linear, angular - b.angular}; }
  Spatial& operator+=(const Spatial& b) { return *this = *this + b; }
};

inline double dot(const Spatial& a, const Spatial& b) {
  return kiln::dot(a.linear, b.linear) + kiln::dot(a.angular, b.angular);
}
using kiln::dot;

/// A symmetric mass matrix, or its inverse.
struct SpatialMatrix {
  std::array<Spatial, 6> rows;

  Spatial operator*(const Spatial& v) const {
    return {{dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)},
            {dot(rows[3], v), dot(rows[4], v), dot(rows[5], v)}};
  }
  void add(const SpatialMatrix& other, double share) {
    for (int k = 0; k < 6; ++k) rows[k] += other.rows[k] * share;
  }
  void add_outer(const Spatial& row, double weight) {
    for (int k = 0; k < 6; ++k) rows[k] += row * (weight * row[k]);
  }
};

/// Returns false, and leaves `inverse` undefined, unless the matrix is positive definite.
bool invert(const SpatialMatrix& matrix, SpatialMatrix& inverse);

struct Mover {
  /// It stands for a triangle of a deformable, and has only that triangle's own mass.
  bool is_facet() const { return column < 0; }
  /// Its velocity follows from the forecast of deformables: see deformables.cpp.
  bool is_forecast() const { return is_facet() || in_forecast >= 0; }

  std::int32_t column;  ///< One that owns a body.
  bool is_dynamic;      ///< Otherwise it keeps its velocity.
  bool is_small;        ///< It is too thin for the grid, and takes a drag law.
  bool is_near;         ///< It may touch the liquid itself, and not only another mover.
  bool is_touched;
  bool is_held;     ///< A joint or a contact has borne on it in this step.
  bool is_covered;  ///< The grid holds its whole surface, wet or dry.
  double radius;
  Vec3d local_center;  ///< As the step began, since the body may split.
  Displacement space;
  double gap;          ///< To the nearest other body, but at most a cell.
  Posed pose, before;  ///< Of its centre of mass: now, and where the particles last met it.
  Spatial velocity, first_velocity;  ///< The latter as the sub-step began.
  Spatial surprise;  ///< How the last step's velocity differed from the one expected.
  Spatial force;     ///< With its weight.
  Spatial support;   ///< The part of that which stands for its wheels.
  Spatial impulse;   ///< From the liquid, in this step.
  Spatial travel;    ///< In this step [m, rad].
  SpatialMatrix mass;
  SpatialMatrix attached;         ///< Of the liquid that moves with its walls: see walls.cpp.
  SpatialMatrix inverse;          ///< Of those two together; 0 unless it is dynamic.
  std::int32_t in_forecast = -1;  ///< Its point, if the body is solved with deformables.
  Spatial passed_on;              ///< The part of `impulse` that the forecast has had.

  Spatial row_at(const Vec3d& point, const Vec3d& direction) const {
    return {direction, cross(point - pose.position, direction)};
  }
  Vec3d velocity_at(const Vec3d& point) const {
    return velocity.linear + cross(velocity.angular, point - pose.position);
  }
  double highest_speed() const {
    return length(velocity.linear) + length(velocity.angular) * radius;
  }
  /// Takes an impulse from the liquid.
  void push(const Spatial& wrench) {
    impulse += wrench;
    is_touched = true;
    if (is_dynamic) velocity += inverse * wrench;
  }
};

/// One row of a joint or a contact. Its rate is the sum of jacobian . velocity over its two ends.
struct Row {
  enum class Law : std::uint8_t { lock, stop, friction, drive };

  Law law;
  std::array<std::int32_t, 2> movers;  ///< -1 for the world.
  std::array<Spatial, 2> jacobians;
  double position = 0;                ///< A stop's gap, or a drive's distance beyond its target.
  double speed = 0;                   ///< The rate that friction or a drive aims at.
  double stiffness = 0, damping = 0;  ///< Of a drive.
  double limit = 0;                   ///< The most force; for friction with `stops`, over theirs.
  Range stops{};
  std::int32_t followers = 0;  ///< For the first row of friction: the other tangent, and any twist.

  // In one sub-step: rate + compliance x impulse = target, unless the impulse is at a bound.
  double target = 0, compliance = 0, low = 0, high = 0;
  std::array<Spatial, 2> responses{};  ///< The twists that a unit impulse gives.
  double mobility = 0;                 ///< And the rate.
  double impulse = 0;
  bool slides = false;   ///< For the first row of a contact's friction.
  bool is_free = false;  ///< It is between its bounds.
  bool was_solved = false;
};

struct Movers {
  std::vector<Mover> all;
  std::vector<std::int32_t> of_column;  ///< [bodies]. -1 for none.
  std::vector<Row> rows;
  bool lacks_rows = false;  ///< A dynamic body has come near since the rows were made.
};

}  // namespace kiln::liquid
