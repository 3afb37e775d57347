// A joint whose rows a plug-in's code gives, as a direct island solves it. It lies in the host's
// memory.
#pragma once

#include <kiln/joint.h>
#include <span>

#include "simulate/engine/joint_constraint.h"
#include "simulate/geometry/public_values.h"

namespace kiln {

struct GivenRow {
  api::Row start;                   ///< At the sub-step's start.
  api::Row solved;                  ///< Its Jacobians are those of the latest solve.
  double force;                     ///< The warm start.
  double impulse;                   ///< Of the latest solve.
  double applied;                   ///< The part of that which the bodies had already.
  double first_impulse, mean_rate;  ///< Of the sub-step's first half.
  double total;                     ///< The step's impulse so far.
};

struct GivenJoint {
  // The system sets these.
  const api::Joint* code;
  std::span<const double> memory;
  double time;  ///< Of the step's start [s].
  double first_forces[api::max_joint_rows];

  // The solver sets these.
  std::int32_t count, most_rows;  ///< At present, and in the step.
  GivenRow rows[api::max_joint_rows];
  Vec3d linear_on_a, angular_on_a;  ///< The step's impulse, about A's anchor. World frame.
};

/// The anchor at `frame` from a body's centre of mass.
inline api::Anchor anchor_on(const Posed& center, const Vec3d& velocity, const Vec3d& spin,
                             const Posed& frame) {
  const Vec3d arm = rotate(center.orientation, frame.position);
  return {to_public(Posed{center.position + arm, center.orientation * frame.orientation}),
          to_public(velocity + cross(spin, arm)), to_public(spin)};
}

}  // namespace kiln
