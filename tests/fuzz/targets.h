// What is fuzzed: each reader, followed by the code that relies on what it read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiln {

struct FuzzTarget {
  std::string_view name;
  /// Throws Error to refuse the input. Any other exception is a finding.
  void (*read)(std::string_view input);
  std::vector<std::string> (*seeds)();
};

extern const FuzzTarget scene_target, urdf_target, mesh_target, actions_target, asset_target,
    recording_target, journal_target;

inline std::vector<const FuzzTarget*> fuzz_targets() {
  return {&scene_target, &urdf_target,      &mesh_target,   &actions_target,
          &asset_target, &recording_target, &journal_target};
}

}  // namespace kiln
