#include "io/mesh/gltf/model.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.h"
#include "io/mesh/gltf/checked_json.h"
#include "io/mesh/side_files.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

void check_required_extensions(const GltfModel& model) {
  // The first four are read. The others change only how the model looks or moves.
  constexpr std::array harmless{"KHR_draco_mesh_compression",
                                "EXT_meshopt_compression",
                                "KHR_mesh_quantization",
                                "EXT_mesh_gpu_instancing",
                                "_materials_",
                                "_texture_",
                                "_lights_",
                                "_technique",
                                "_animation_",
                                "KHR_xmp"};
  for (const std::string& name : model.extensionsRequired) {
    if (std::ranges::any_of(harmless,
                            [&](const char* p) { return name.find(p) != std::string::npos; }))
      continue;
    model.fail(
        fmt::format("the file needs the glTF extension {}, which is not read", quoted_word(name)),
        name.ends_with("_meshopt_compression")
            ? "export the model again with EXT_meshopt_compression, as gltfpack -c or -cc does"
            : "export the model again without that extension");
  }
}

nlohmann::json take_json_list(nlohmann::json& json, const char* key) {
  return std::exchange(json[key], nullptr);
}

/// tinygltf 2.7 refuses these, so they go round it: a buffer without data (meshopt), indices
/// without a view (Draco), an image without data or of a newer type, and a stride that is no
/// multiple of 4.
void load_with_tinygltf(nlohmann::json& json, GltfModel& model) {
  const nlohmann::json buffers = take_json_list(json, "buffers");
  const nlohmann::json images = take_json_list(json, "images");
  std::vector<std::size_t> strides;
  for (nlohmann::json& view : json["bufferViews"]) {
    strides.push_back(view.value("byteStride", 0));
    view.erase("byteStride");
  }
  std::vector<int> views;
  for (nlohmann::json& accessor : json["accessors"]) {
    views.push_back(accessor.value("bufferView", -1));
    accessor["bufferView"] = strides.size();
  }
  json["bufferViews"].push_back({{"buffer", 0}, {"byteLength", 0}});

  const std::string text = json.dump();
  std::string error;
  std::string warning;
  if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &error, &warning, text.data(), text.size(),
                                                "", tinygltf::NO_REQUIRE)) {
    throw_unreadable_as(model.path, "glTF", error.substr(0, error.find('\n')));
  }

  model.bufferViews.pop_back();
  for (std::size_t i = 0; i < strides.size(); ++i) model.bufferViews[i].byteStride = strides[i];
  for (std::size_t i = 0; i < views.size(); ++i) model.accessors[i].bufferView = views[i];
  for (const nlohmann::json& buffer : buffers)
    model.buffers.emplace_back().uri = buffer.value("uri", "");
  for (const nlohmann::json& given : images) {
    tinygltf::Image& image = model.images.emplace_back();
    image.name = given.value("name", "");
    image.uri = given.value("uri", "(unnamed)");
    image.bufferView = given.value("bufferView", -1);
  }
}

const tinygltf::Value no_gltf_value;

}  // namespace

void GltfModel::fail(const std::string& cause, const std::string& remedy) const {
  throw InputError({path}, cause, remedy);
}

std::optional<GltfModel> load_gltf_model(std::string_view bytes, const std::string& path) {
  std::optional<CheckedGltf> file = read_checked_gltf(bytes, path);
  if (!file) return std::nullopt;
  GltfModel model;
  model.path = path;
  model.binary_chunk = file->binary_chunk;
  model.extensionsRequired = file->json.value("extensionsRequired", std::vector<std::string>());
  check_required_extensions(model);
  load_with_tinygltf(file->json, model);
  return model;
}

const tinygltf::Value& gltf_extension(const tinygltf::ExtensionMap& extensions, const char* name) {
  const auto found = extensions.find(name);
  return found != extensions.end() ? found->second : no_gltf_value;
}

const tinygltf::Value& gltf_member(const tinygltf::Value& object, const std::string& key) {
  return object.Has(key) ? object.Get(key) : no_gltf_value;
}

}  // namespace kiln
