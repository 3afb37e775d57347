// The JSON and the buffers of a glTF or GLB file.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "cook/soup.h"

namespace kiln {

inline constexpr std::size_t gltf_float_type = 5126;

/// An index or a count. The JSON library would cast any number to one.
struct GltfInteger {
  std::size_t value = 0;
};
void from_json(const nlohmann::json& json, GltfInteger& integer);

/// JSON of the wrong shape throws nlohmann's exceptions, and other damage InputError.
class GltfDocument {
 public:
  /// The files that it looks for are noted in `soup`.
  GltfDocument(std::string_view bytes, std::string path, Soup& soup);

  /// Call it before read_accessor().
  void load_buffers();

  /// The values of an accessor whose elements have `width` of them, however they are stored.
  std::vector<float> read_accessor(std::size_t index, std::size_t width) const;

  /// Stores values in a new buffer, and returns the index of their accessor.
  std::size_t add_accessor(const std::vector<float>& values, std::size_t width);

  [[noreturn]] void fail(const std::string& cause,
                         const std::string& remedy = "copy or export it again") const;

  nlohmann::json json;
  std::vector<std::string> buffers;

 private:
  std::string_view split_glb(std::string_view bytes);
  void parse(std::string_view text, bool has_lines);
  std::string load_buffer(const nlohmann::json& buffer, bool is_first);
  /// `source` names a buffer view and an offset.
  std::vector<double> read_view(const nlohmann::json& source, std::size_t type, std::size_t count,
                                std::size_t width) const;

  std::string path_;
  Soup& soup_;
  std::string_view glb_body_;
};

}  // namespace kiln
