// Builds the arrays of one episode on the host.
#pragma once

#include <vector>

#include "simulate/arrays.h"
#include "simulate/model.h"

namespace kiln {

/// Step 0 of an episode with these draws.
void build_first_state(const Arrays& episode, const Params& params);

/// An env with nothing in it.
void build_idle_state(const Arrays& episode);

/// Arrays::joint_order for all envs, and its ranges: joints of one colour share no moving body.
struct JointColours {
  std::vector<std::int32_t> order;
  std::vector<Range> colours;
};

/// Which bodies a joint ties is not drawn, so any episode's draws give the same answer.
JointColours colour_joints(const Params& params, std::int32_t envs);

}  // namespace kiln
