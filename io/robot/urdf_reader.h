#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "io/robot/urdf_warnings.h"
#include "simulate/scene/robot_description.h"

namespace kiln {

inline constexpr std::size_t largest_urdf_bytes = std::size_t{8} << 20;

struct UrdfOptions {
  bool repairs_from_shapes = false;  ///< An impossible inertia is left out, not corrected.
  bool mimics = true;                ///< Otherwise <mimic> is not read.
  /// The text is from a recording, which must load though its kiln skipped a faulty quat_xyzw.
  bool is_stored = false;
  /// Whether the scene gives the joint of that name its limits, so that the URDF need not.
  std::function<bool(const std::string&)> has_scene_limits;
};

/// Reads clean UTF-8, and opens no file. `file` names it in messages. Throws InputError.
RobotDescription read_urdf(const std::string& text, const std::string& file,
                           const UrdfOptions& options, UrdfWarnings& warnings);

}  // namespace kiln
