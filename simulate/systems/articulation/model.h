#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "simulate/systems/articulation/state.h"

namespace kiln::articulation {

/// One robot's share of the forest, and what is recorded of it.
struct RobotLayout {
  std::string name;
  Range links;
  Range axes;  ///< Its joints' axes. The six of a floating base lie just before them.
  std::vector<std::string> joint_names, link_names;
  bool floats = false;
  bool records_mass_matrix = false, records_jacobian = false, records_gravity_torque = false;
};

struct RobotModel {
  /// `copy` takes a `const std::vector<T>&` and returns a `Span<const T>`.
  template <class Copy>
  RobotView view_through(Copy&& copy) const {
    return {copy(trees), copy(links), copy(axes), copy(dofs), copy(columns), copy(joints)};
  }

  /// The number of axes, without those of floating bases.
  std::int64_t joint_axes() const {
    std::int64_t count = 0;
    for (const RobotLayout& robot : layouts) count += robot.axes.count;
    return count;
  }

  RobotSizes sizes{};
  std::vector<RobotLayout> layouts;
  std::vector<RobotTree> trees;
  std::vector<RobotLink> links;
  std::vector<RobotAxis> axes;
  std::vector<RobotDof> dofs;
  std::vector<std::int32_t> columns;
  std::vector<std::int32_t> joints;
};

struct RobotEpisodeParams {
  std::vector<RobotAxisParams> axes;
};

auto& model_of(auto& model) { return model.systems.template get<RobotModel>(); }
auto& params_of(auto& params) { return params.systems.template get<RobotEpisodeParams>(); }

}  // namespace kiln::articulation
