#include <algorithm>

#include "core/lane_access.h"
#include "simulate/systems/joints/colours.h"
#include "simulate/systems/joints/model.h"

namespace kiln::joints {

namespace {

/// A joint on a robot's link is solved with that robot, and has no colour.
bool holds_link(const Params& params, const JointParams& joint) {
  const auto is_link = [&](std::int32_t column) {
    return column != world_body && params.bodies[column].articulated;
  };
  return is_link(joint.body_a) || is_link(joint.body_b);
}

}  // namespace

JointColours colour_joints(const Params& params, std::int32_t envs) {
  const std::vector<JointParams>& all = params_of(params).all;
  // Any two columns of an assembly may share a body, so they count as one.
  std::vector<std::int32_t> group(params.bodies.size());
  for (std::int32_t column = 0; column < std::ssize(group); ++column) {
    const BodyType type = params.bodies[column].type;
    group[column] = type == BodyType::fixed || type == BodyType::kinematic ? world_body : column;
  }
  for (const AssemblyParams& assembly : params.assemblies) {
    std::fill_n(group.begin() + assembly.bodies.first, assembly.bodies.count,
                assembly.bodies.first);
  }

  std::vector<std::vector<bool>> taken(group.size());
  std::vector<std::vector<std::int32_t>> members;
  for (std::int32_t joint = 0; joint < std::ssize(all); ++joint) {
    if (holds_link(params, all[joint])) continue;
    std::vector<std::vector<bool>*> ends;
    for (const std::int32_t column : {all[joint].body_a, all[joint].body_b}) {
      if (column != world_body && group[column] != world_body)
        ends.push_back(&taken[group[column]]);
    }
    std::size_t colour = 0;
    const auto is_taken = [&](const auto* end) { return colour < end->size() && (*end)[colour]; };
    while (std::ranges::any_of(ends, is_taken)) ++colour;
    for (auto* end : ends) {
      end->resize(std::max(end->size(), colour + 1));
      (*end)[colour] = true;
    }
    members.resize(std::max(members.size(), colour + 1));
    members[colour].push_back(joint);
  }

  JointColours result;
  const auto count = static_cast<std::int32_t>(all.size());
  for (const std::vector<std::int32_t>& colour : members) {
    const auto first = static_cast<std::int32_t>(result.order.size());
    for (std::int32_t env = 0; env < envs; ++env) {
      for (const std::int32_t joint : colour) result.order.push_back(env * count + joint);
    }
    const std::int32_t end = Sizes::padded(static_cast<std::int32_t>(result.order.size()));
    result.order.resize(static_cast<std::size_t>(end), ~result.order.back());
    result.colours.push_back({first, end - first});
  }
  return result;
}

}  // namespace kiln::joints
