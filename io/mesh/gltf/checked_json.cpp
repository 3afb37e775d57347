#include "io/mesh/gltf/checked_json.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/error.h"
#include "io/mesh/limits.h"
#include "io/text/text_cursor.h"
#include "io/text/unicode.h"

namespace kiln {
namespace {

/// The members that are used, by example: 0 is an index or a count, and 0.5 any number. A list of
/// one has any length, "*" is any key, and "texture" stands for the second schema.
constexpr std::string_view gltf_schema = R"({
  "asset": {"version": ""},
  "extensionsRequired": [""],
  "scene": 0,
  "scenes": [{"nodes": [0]}],
  "nodes": [{"children": [0], "mesh": 0, "skin": 0,
    "translation": [0.5, 0.5, 0.5], "rotation": [0.5, 0.5, 0.5, 0.5], "scale": [0.5, 0.5, 0.5],
    "matrix": [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5],
    "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"*": 0}}}}],
  "skins": [{"joints": [0], "inverseBindMatrices": 0}],
  "meshes": [{"primitives": [{"attributes": {"*": 0}, "indices": 0, "material": 0, "mode": 0,
    "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"*": 0}}}}]}],
  "accessors": [{"bufferView": 0, "byteOffset": 0, "componentType": 0, "count": 0, "type": "",
    "normalized": true,
    "sparse": {"count": 0, "values": {"bufferView": 0, "byteOffset": 0},
      "indices": {"bufferView": 0, "byteOffset": 0, "componentType": 0}}}],
  "bufferViews": [{"buffer": 0, "byteOffset": 0, "byteLength": 0, "byteStride": 0,
    "extensions": {"EXT_meshopt_compression": {"buffer": 0, "byteOffset": 0, "byteLength": 0,
      "byteStride": 0, "count": 0, "mode": "", "filter": ""}}}],
  "buffers": [{"uri": ""}],
  "images": [{"name": "", "uri": "", "bufferView": 0}],
  "textures": [{"source": 0, "extensions": {"*": {"source": 0}}}],
  "materials": [{"name": "", "normalTexture": "texture",
    "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 0.5], "metallicFactor": 0.5,
      "roughnessFactor": 0.5, "baseColorTexture": "texture"},
    "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": "texture"}}}]
})";
constexpr std::string_view gltf_texture_schema = R"({"index": 0, "texCoord": 0, "extensions": {
  "KHR_texture_transform": {"texCoord": 0, "offset": [0.5, 0.5], "scale": [0.5, 0.5], "rotation": 0.5}
}})";

/// Empty if `value` is of the kind of `example`.
std::string expected_json_kind(const nlohmann::json& value, const nlohmann::json& example) {
  if (example.is_number_integer()) {
    const double number = value.is_number() ? value.get<double>() : -1;
    const bool is_index = number >= 0 && number <= INT_MAX && number == std::floor(number);
    return is_index ? "" : "an index or a count";
  }
  if (example.is_number()) return value.is_number() ? "" : "a number";
  if (example.is_array() && example.size() > 1) {
    const bool fits = value.is_array() && (value.empty() || value.size() == example.size());
    return fits ? "" : fmt::format("a list of {} numbers", example.size());
  }
  if (value.type() == example.type()) return "";
  return fmt::format("a JSON {}", example.type_name());
}

/// Removes the members of `value` that `example` lacks, and checks the others.
void conform_json(nlohmann::json& value, const nlohmann::json& example, const std::string& place,
                  const std::string& path) {
  static const nlohmann::json texture = nlohmann::json::parse(gltf_texture_schema);
  if (example == "texture") {
    conform_json(value, texture, place, path);
  } else if (const std::string kind = expected_json_kind(value, example); !kind.empty()) {
    throw InputError({path},
                     fmt::format("{} should be {}, and is {:.60}", place, kind, value.dump()),
                     "correct it, or export the model again");
  } else if (example.is_number_integer()) {
    value = value.get<int>();
  } else if (example.is_array()) {
    for (std::size_t i = 0; i < value.size(); ++i)
      conform_json(value[i], example[0], fmt::format("{}/{}", place, i), path);
  } else if (example.is_object()) {
    for (auto member = value.begin(); member != value.end();) {
      const auto known = example.find(example.contains("*") ? "*" : member.key());
      if (known == example.end() || member->is_null()) {
        member = value.erase(member);
        continue;
      }
      const std::string key = example.contains("*") ? quoted_word(member.key()) : member.key();
      conform_json(*member, *known, fmt::format("{}/{}", place, key), path);
      ++member;
    }
  }
}

bool is_nested_past(const nlohmann::json& value, int levels) {
  if (!value.is_structured()) return false;
  return levels == 0 || std::any_of(value.begin(), value.end(), [&](const nlohmann::json& item) {
           return is_nested_past(item, levels - 1);
         });
}

/// The data of the chunk whose header is at `start`. Version 1 has its JSON in the same place.
std::string_view glb_chunk(std::string_view bytes, std::size_t start, const std::string& path) {
  const std::size_t data = start + 8;
  std::uint32_t size = 0;
  if (data <= bytes.size()) std::memcpy(&size, &bytes[start], sizeof size);
  if (data + size <= bytes.size()) return bytes.substr(data, size);
  throw InputError({path},
                   fmt::format("the file is cut short: it needs {} bytes, and has {}", data + size,
                               bytes.size()),
                   "copy or export it again");
}

nlohmann::json parse_gltf_json(std::string_view text, bool has_lines, const std::string& path) {
  text = text.substr(0, std::min(text.find('\x1a'), text.find('\0')));
  nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_discarded()) return json;
  const std::string wide = to_clean_text(text, path, "ISO-8859-1");  // As some write names.
  try {
    return nlohmann::json::parse(wide);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > wide.size()) {
      throw InputError({path}, "the file is cut short: its JSON does not end",
                       "copy or export it again");
    }
    const std::string_view before = std::string_view(wide).substr(0, error.byte - 1);
    const auto line = static_cast<int>(has_lines ? 1 + std::ranges::count(before, '\n') : 0);
    throw InputError({path, line},
                     "the JSON is not valid at " + quoted_word(wide.substr(before.size())),
                     "correct it, or export the model again");
  } catch (const nlohmann::json::out_of_range&) {
    throw InputError({path}, "a number in the JSON is too large",
                     "correct it, or export the model again");
  }
}

}  // namespace

std::optional<CheckedGltf> read_checked_gltf(std::string_view bytes, const std::string& path) {
  CheckedGltf file;
  const bool is_glb = bytes.starts_with("glTF");
  const std::string_view text = is_glb ? glb_chunk(bytes, 12, path) : bytes;
  const std::size_t next = (20 + text.size() + 3) / 4 * 4;
  if (is_glb && next + 8 <= bytes.size() && bytes.substr(next + 4).starts_with("BIN"))
    file.binary_chunk = glb_chunk(bytes, next, path);

  nlohmann::json& json = file.json = parse_gltf_json(text, !is_glb, path);
  if (is_nested_past(json, max_gltf_nesting)) {
    throw InputError({path}, fmt::format("the JSON is nested more than {} deep", max_gltf_nesting),
                     "copy or export it again");
  }
  if (json.contains("meshes") && json["meshes"].is_object()) return std::nullopt;
  conform_json(json, nlohmann::json::parse(gltf_schema), "", path);
  const std::string version = json.value("/asset/version"_json_pointer, "2.0");
  if (!version.starts_with('2')) {
    throw InputError({path}, fmt::format("glTF version {} is not read", quoted_word(version)),
                     "export the model as glTF 2.0");
  }
  return file;
}

}  // namespace kiln
