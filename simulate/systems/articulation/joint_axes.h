#pragma once

#include <array>
#include <vector>

#include "simulate/scene/robot_description.h"

namespace kiln::articulation {

/// One coordinate of a joint. Its name is the joint's, with `suffix`.
struct NamedAxis {
  const char* suffix;
  Vec3d direction;
  bool slides;
};

inline std::vector<NamedAxis> axes_of_joint(JointKind kind, const Vec3d& axis) {
  constexpr std::array<NamedAxis, 6> all{{{"_x", {1, 0, 0}, true},
                                          {"_y", {0, 1, 0}, true},
                                          {"_z", {0, 0, 1}, true},
                                          {"_rx", {1, 0, 0}, false},
                                          {"_ry", {0, 1, 0}, false},
                                          {"_rz", {0, 0, 1}, false}}};
  switch (kind) {
    case JointKind::fixed:
      return {};
    case JointKind::spherical:
      return {all.begin() + 3, all.end()};
    case JointKind::floating:
      return {all.begin(), all.end()};
    case JointKind::planar:
      return {{"_x", perpendicular(axis), true},
              {"_y", cross(axis, perpendicular(axis)), true},
              {"_rz", axis, false}};
    default:
      return {{"", axis, kind == JointKind::prismatic}};
  }
}

}  // namespace kiln::articulation
