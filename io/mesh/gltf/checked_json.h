// tinygltf takes a value of the wrong type for one that is absent, even an index written as 3.0,
// and would so lose meshes and transforms in silence. It is given only JSON that is checked here.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace kiln {

struct CheckedGltf {
  nlohmann::json json;            ///< Only the members that cooking uses, each of the right type.
  std::string_view binary_chunk;  ///< Of a GLB.
};

/// Nothing for version 1. Damage throws InputError.
std::optional<CheckedGltf> read_checked_gltf(std::string_view bytes, const std::string& path);

}  // namespace kiln
