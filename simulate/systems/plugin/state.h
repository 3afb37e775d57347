// What the arrays of a world hold for plug-ins.
#pragma once

#include <kiln/joint.h>

#include <cstdint>

#include "simulate/engine/body.h"

namespace kiln::plugin {

/// Counts for each env.
struct PluginSizes {
  std::int32_t joints, rules;
  std::int32_t memory;
};

/// A joint's impulse on one body, about its centre of mass. World frame [N s, N m s].
struct EndImpulse {
  Vec3f linear, angular;
};

struct PluginJointState {
  float impulses[api::max_joint_rows];  ///< Each row's warm start, from the last sub-step.
  float totals[api::max_joint_rows];    ///< Each row's impulse over the last step.
  EndImpulse applied[2];                ///< On each body, in the last sub-step.
  EndImpulse total_on_a;                ///< In the last step, about A's anchor.
  std::int32_t rows;                    ///< The largest row count in the last step.
};

}  // namespace kiln::plugin
