#pragma once

#include <vector>

#include "simulate/engine/model.h"

namespace kiln::joints {

/// Arrays::joint_order for all envs, and its ranges.
struct JointColours {
  std::vector<std::int32_t> order;
  std::vector<Range> colours;
};

/// Greedy graph colouring. A joint's bodies are not sampled, so every episode gives the same
/// result.
JointColours colour_joints(const Params& params, std::int32_t envs);

}  // namespace kiln::joints
