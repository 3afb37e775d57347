// What the arrays of a world hold for plug-ins.
#pragma once

#include <kiln/joint.h>

#include <cstdint>

#include "simulate/rigid/body.h"

namespace kiln {

struct PluginHost;

/// For each env.
struct PluginSizes {
  std::int32_t joints, rules, programs;
  std::int32_t memory;
};

/// What a joint gave one body, about its centre of mass. World frame.
struct EndImpulse {
  Vec3f linear, angular;
};

struct PluginJointState {
  float impulses[api::max_joint_rows];  ///< Of the last sub-step.
  float totals[api::max_joint_rows];    ///< Of the last step.
  EndImpulse applied[2];                ///< In the last sub-step.
  EndImpulse total_on_a;                ///< In the last step, about A's anchor.
  std::int32_t rows;                    ///< The most that it had in the last step.
};

}  // namespace kiln
