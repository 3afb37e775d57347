// What other systems may know of joints when a scene is planned and built.
#pragma once

#include <string>
#include <vector>

#include "simulate/systems/joints/params.h"

namespace kiln::joints {

struct JointModel {
  std::vector<std::string> names;
  std::int32_t first_constraint = 0;  ///< Among Model::joint_constraints.
  std::int32_t first_axis = 0;        ///< Among Model::axis_constraints.
};

struct JointEpisodeParams {
  std::vector<JointParams> all;
};

auto& model_of(auto& model) { return model.systems.template get<JointModel>(); }
auto& params_of(auto& params) { return params.systems.template get<JointEpisodeParams>(); }

}  // namespace kiln::joints
