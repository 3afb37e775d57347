// Builds a binary glTF 2.0 file. glTF is Y up, so vectors are turned on their way in.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "io/export/writers.h"

namespace kiln {

using GltfJson = nlohmann::json;

inline Vec3f to_y_up(const Vec3f& v) { return {v.x, v.z, 0 - v.y}; }

template <class T>
std::string_view bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

/// Throws InputError if a file of this many bytes is past the format's 4 GiB.
void check_glb_size(double size, const Location& source = {});

class GltfBuilder {
 public:
  GltfBuilder();

  /// Appends to one of the file's lists, such as "nodes". Returns the item's number.
  std::size_t add(const char* list, GltfJson item);
  GltfJson& item(const char* list, std::size_t number) { return json_[list][number]; }
  void add_to_scene(std::size_t node) { json_["scenes"][0]["nodes"].push_back(node); }

  /// An accessor of floats, `width` to an element.
  std::size_t add_floats(std::string_view bytes, std::size_t width, int target = 0);
  /// An accessor of a vector for each vertex, with their bounds. They must already be Y up.
  std::size_t add_vectors(const std::vector<Vec3f>& vectors);
  /// An accessor of 32-bit vertex numbers.
  std::size_t add_indices(std::string_view bytes);
  /// Adds the materials and their textures, which keep their order. Returns the first's number.
  std::size_t add_materials(const Surface& surface);
  /// The primitives of an object, one for each material, with their data added.
  GltfJson add_primitives(const ExportModel& model, const ExportObject& object,
                          std::size_t first_material);

  /// Throws InputError past the format's 4 GiB.
  EncodedModel encode() &&;

 private:
  std::size_t add_view(std::string_view bytes, int target = 0);
  std::optional<std::size_t> add_texture(const Texture& texture);

  GltfJson json_;
  std::string buffer_;
  EncodedModel encoded_;
};

}  // namespace kiln
