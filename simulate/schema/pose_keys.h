#pragma once

#include "simulate/schema/entry.h"

namespace kiln {

/// Turns about the fixed x, y and z axes, in that order.
Quatd from_euler_angles(const Vec3d& angles);

/// The keys that place something, for a section to include.
struct PoseKeys {
  /// Without `has_defaults`, what is not given comes from the pose that read() is handed.
  PoseKeys(Section& section, std::string_view position_doc, bool has_defaults = true);

  Posed read(const SampledEntry& entry, const Posed& otherwise = Posed::identity()) const;

  VectorKey position;
  RotationKey orientation;
  VectorKey euler;
};

}  // namespace kiln
