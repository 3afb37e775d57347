// Loads the description of a glTF or GLB file with tinygltf.
#pragma once

#include <tiny_gltf.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// Buffers and images hold only their URI or view: GltfData reads those that are used. Indices are
/// not yet checked against their lists.
struct GltfModel : tinygltf::Model {
  std::string path;
  std::string_view binary_chunk;  ///< Of a GLB.

  /// Throws InputError.
  [[noreturn]] void fail(const std::string& cause,
                         const std::string& remedy = "copy or export it again") const;

  /// The item of one of the lists. `kind`, such as "mesh", names it if it is not there.
  template <class Item>
  const Item& at(const std::vector<Item>& list, int index, const char* kind) const {
    if (static_cast<std::size_t>(index) >= list.size())
      fail(std::string(kind) + " " + std::to_string(index) + " is used, and is not there");
    return list[index];
  }
};

/// Nothing for version 1, which is another format. `bytes` must outlive the result.
std::optional<GltfModel> load_gltf_model(std::string_view bytes, const std::string& path);

/// These give a null value for what is not there.
const tinygltf::Value& gltf_extension(const tinygltf::ExtensionMap& extensions, const char* name);
const tinygltf::Value& gltf_member(const tinygltf::Value& object, const std::string& key);

inline int gltf_integer(const tinygltf::Value& object, const std::string& key, int otherwise) {
  const tinygltf::Value& value = gltf_member(object, key);
  return value.IsInt() ? value.GetNumberAsInt() : otherwise;
}

}  // namespace kiln
