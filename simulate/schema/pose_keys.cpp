#include "simulate/schema/pose_keys.h"

#include "core/elementary.h"

namespace kiln {

Quatd from_euler_angles(const Vec3d& angles) {
  const Vec3d half = angles * 0.5;
  return Quatd{0, 0, sin(half.z), cos(half.z)} * Quatd{0, sin(half.y), 0, cos(half.y)} *
         Quatd{sin(half.x), 0, 0, cos(half.x)};
}

PoseKeys::PoseKeys(Section& section, std::string_view position_doc, bool has_defaults)
    : position(section.add({.name = "position",
                            .unit = "m",
                            .fallback = has_defaults ? "[0, 0, 0]" : "",
                            .doc = position_doc})),
      orientation(section.add({.name = "orientation",
                               .fallback = has_defaults ? "[0, 0, 0, 1]" : "",
                               .limits = {-1e9, 1e9},
                               .excludes = "euler",
                               .doc = "A quaternion x y z w, which is normalised."})),
      euler(section.add({.name = "euler",
                         .unit = "rad",
                         .limits = {-1e6, 1e6},
                         .excludes = "orientation",
                         .doc = "Turns about the fixed x, y and z axes, in that order."})) {}

Posed PoseKeys::read(const SampledEntry& entry, const Posed& otherwise) const {
  Posed pose = otherwise;
  if (entry.has(position)) pose.position = entry[position];
  if (entry.has(orientation)) pose.orientation = entry[orientation];
  if (entry.has(euler)) pose.orientation = from_euler_angles(entry[euler]);
  return pose;
}

}  // namespace kiln
