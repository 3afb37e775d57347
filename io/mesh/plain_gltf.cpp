#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "core/elementary.h"
#include "io/mesh/child_process.h"
#include "io/mesh/gltf_document.h"
#include "io/mesh/limits.h"
#include "io/mesh/plain_forms.h"
#include "io/mesh/side_files.h"
#include "io/mesh/text_cursor.h"

namespace kiln {
namespace {

using GltfValue = nlohmann::json;
using GltfIndices = std::vector<std::size_t>;

/// Follows a path such as "/extensions/NAME". Null if nothing is there.
const GltfValue& gltf_member(const GltfValue& owner, const std::string& path) {
  static const GltfValue nothing;
  const GltfValue::json_pointer pointer(path);
  return owner.contains(pointer) ? owner.at(pointer) : nothing;
}

void check_required_extensions(const GltfDocument& document) {
  // The first three are read. The others change only how the model looks or moves.
  constexpr std::array harmless{"KHR_draco_mesh_compression",
                                "KHR_mesh_quantization",
                                "EXT_mesh_gpu_instancing",
                                "_materials_",
                                "_texture_",
                                "_lights_",
                                "_technique",
                                "_animation_",
                                "KHR_xmp"};
  for (const GltfValue& entry : gltf_member(document.json, "/extensionsRequired")) {
    const auto name = entry.get<std::string>();
    if (std::ranges::any_of(harmless,
                            [&](const char* p) { return name.find(p) != std::string::npos; }))
      continue;
    document.fail(
        fmt::format("the file needs the glTF extension {}, which is not read", quoted_word(name)),
        name.ends_with("_meshopt_compression")
            ? "export the model again without meshopt compression; with gltfpack, leave out -c"
            : "export the model again without that extension");
  }
}

/// Those of the default scene. A library without one stands for all that it holds.
GltfIndices root_nodes(GltfValue& json) {
  const GltfValue& given =
      gltf_member(json, fmt::format("/scenes/{}/nodes", json.value("scene", GltfInteger{}).value));
  GltfIndices roots;
  for (const GltfValue& node : given) roots.push_back(node.get<GltfInteger>().value);
  if (!roots.empty()) return roots;
  GltfValue& nodes = json["nodes"];
  if (std::none_of(nodes.begin(), nodes.end(), [](auto& node) { return node.contains("mesh"); })) {
    for (std::size_t mesh = 0; mesh < json["meshes"].size(); ++mesh)
      nodes.push_back({{"mesh", mesh}});
  }
  std::set<std::size_t> children;
  for (const GltfValue& node : nodes) {
    for (const GltfValue& child : gltf_member(node, "/children"))
      children.insert(child.get<GltfInteger>().value);
  }
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (!children.contains(node)) roots.push_back(node);
  }
  return roots;
}

std::set<std::size_t> nodes_under(const GltfValue& json, GltfIndices pending) {
  std::set<std::size_t> found;
  while (!pending.empty()) {
    const std::size_t node = pending.back();
    pending.pop_back();
    if (!found.insert(node).second) continue;
    for (const GltfValue& child : gltf_member(json.at("nodes").at(node), "/children"))
      pending.push_back(child.get<GltfInteger>().value);
  }
  return found;
}

class GltfRewriter {
 public:
  GltfRewriter(GltfDocument& document, const std::string& path, Soup& soup)
      : document_(document), json_(document.json), path_(path), soup_(soup) {}

  void run() {
    const GltfIndices roots = root_nodes(json_);
    json_["scene"] = 0;
    json_["scenes"] = GltfValue::array({{{"nodes", roots}}});
    const std::set<std::size_t> nodes = nodes_under(json_, roots);
    std::set<std::size_t> meshes;
    for (const std::size_t index : nodes) {
      const GltfValue node = json_["nodes"][index];
      for (const char* key : {"skin", "camera", "extensions", "extras"})
        json_["nodes"][index].erase(key);
      if (!node.contains("mesh")) continue;
      meshes.insert(node["mesh"].get<GltfInteger>().value);
      if (place_by_skin(node, nodes) || place_instances(node, index))
        json_["nodes"][index].erase("mesh");
    }
    for (const std::size_t mesh : meshes) rewrite_mesh(json_["meshes"].at(mesh));
    for (GltfValue& texture : json_["textures"]) take_image_from_extension(texture);
    for (GltfValue& image : json_["images"]) complete_image(image);
    for (const char* key : {"skins", "animations", "extensionsRequired"}) json_.erase(key);
  }

 private:
  void add_child(std::size_t parent, GltfValue child) {
    GltfValue& nodes = json_["nodes"];
    nodes[parent]["children"].push_back(nodes.size());
    nodes.push_back(std::move(child));
  }

  /// A skinned mesh ignores its own node. Its bind pose is carried by the first joint.
  bool place_by_skin(const GltfValue& node, const std::set<std::size_t>& scene) {
    if (!node.contains("skin")) return false;
    const GltfValue& skin = json_.at("skins").at(node["skin"].get<GltfInteger>().value);
    const auto joint = skin.at("joints").at(0).get<GltfInteger>().value;
    if (!scene.contains(joint)) return false;
    GltfValue child{{"mesh", node["mesh"]}};
    if (skin.contains("inverseBindMatrices")) {
      std::vector<float> matrices =
          document_.read_accessor(skin["inverseBindMatrices"].get<GltfInteger>().value, 16);
      matrices.resize(16);
      child["matrix"] = matrices;
    }
    add_child(joint, std::move(child));
    return true;
  }

  bool place_instances(const GltfValue& node, std::size_t index) {
    constexpr std::size_t bytes_of_a_node = 100;
    constexpr std::array<std::tuple<const char*, const char*, std::size_t>, 3> parts{
        {{"TRANSLATION", "translation", 3}, {"ROTATION", "rotation", 4}, {"SCALE", "scale", 3}}};
    const GltfValue& attributes =
        gltf_member(node, "/extensions/EXT_mesh_gpu_instancing/attributes");
    std::vector<GltfValue> instances;
    for (const auto& [attribute, key, width] : parts) {
      if (!attributes.contains(attribute)) continue;
      const std::vector<float> values =
          document_.read_accessor(attributes[attribute].get<GltfInteger>().value, width);
      const std::size_t count = values.size() / width;
      if (instances.empty()) {
        instances_ += static_cast<std::int64_t>(count);
        check_mesh_limit(path_, instances_, max_gpu_instances, "instances");
        allow_child_input(count * bytes_of_a_node);
        instances.assign(count, GltfValue{{"mesh", node["mesh"]}});
      }
      if (count != instances.size()) document_.fail("the lists of instances differ in length");
      for (std::size_t i = 0; i < values.size(); ++i)
        instances[i / width][key].push_back(values[i]);
    }
    for (GltfValue& instance : instances) add_child(index, std::move(instance));
    return !instances.empty();
  }

  void rewrite_mesh(GltfValue& mesh) {
    GltfValue kept = GltfValue::array();
    for (GltfValue& primitive : mesh["primitives"]) {
      if (is_empty(primitive)) continue;
      primitive.erase("targets");
      rewrite_attributes(primitive);
      kept.push_back(std::move(primitive));
    }
    mesh = {{"primitives", std::move(kept)}};
  }

  bool is_empty(const GltfValue& primitive) const {
    const GltfValue& positions = gltf_member(primitive, "/attributes/POSITION");
    if (positions.is_null()) return true;
    const auto drawn = primitive.value("indices", positions).get<GltfInteger>().value;
    return json_.at("accessors").at(drawn).at("count") == 0;
  }

  /// How the primitive's material refers to the texture that decides its UVs.
  const GltfValue& texture_use(const GltfValue& primitive) const {
    const GltfValue& material = gltf_member(
        json_, fmt::format("/materials/{}",
                           primitive.value("material", GltfInteger{SIZE_MAX >> 8}).value));
    for (const char* slot : {"/pbrMetallicRoughness/baseColorTexture",
                             "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"}) {
      if (const GltfValue& use = gltf_member(material, slot); !use.is_null()) return use;
    }
    return gltf_member(material, "/normalTexture");
  }

  void rewrite_attributes(GltfValue& primitive) {
    const GltfValue& use = texture_use(primitive);
    const GltfValue& transform = gltf_member(use, "/extensions/KHR_texture_transform");
    GltfValue& attributes = primitive["attributes"];
    if (!gltf_member(primitive, "/extensions/KHR_draco_mesh_compression").is_null()) {
      // Assimp unpacks these, to the type that they ask for.
      for (const GltfValue& accessor : attributes)
        json_["accessors"].at(accessor.get<GltfInteger>().value)["componentType"] = gltf_float_type;
      if (!transform.is_null())
        warn_once(soup_, "texture transforms are dropped; to keep them, export without Draco");
      return;
    }
    const GltfValue& set =
        gltf_member(transform.contains("texCoord") ? transform : use, "/texCoord");
    const std::string uvs =
        fmt::format("TEXCOORD_{}", set.is_null() ? 0 : set.get<GltfInteger>().value);
    GltfValue plain{{"POSITION", as_floats(attributes["POSITION"], 3, {})}};
    if (attributes.contains("NORMAL")) plain["NORMAL"] = as_floats(attributes["NORMAL"], 3, {});
    if (attributes.contains(uvs)) plain["TEXCOORD_0"] = as_floats(attributes[uvs], 2, transform);
    attributes = std::move(plain);
  }

  std::size_t as_floats(const GltfValue& accessor, std::size_t width, const GltfValue& transform) {
    const auto index = accessor.get<GltfInteger>().value;
    const auto [entry, is_new] = rewritten_.try_emplace({index, transform.dump()});
    if (!is_new) return entry->second;
    std::vector<float> values = document_.read_accessor(index, width);
    if (!transform.is_null()) transform_uvs(transform, values);
    return entry->second = document_.add_accessor(values, width);
  }

  static void transform_uvs(const GltfValue& transform, std::vector<float>& uvs) {
    const auto offset = transform.value("offset", std::array{0.0, 0.0});
    const auto scale = transform.value("scale", std::array{1.0, 1.0});
    const double sine = kiln::sin(transform.value("rotation", 0.0));
    const double cosine = kiln::cos(transform.value("rotation", 0.0));
    for (std::size_t i = 0; i < uvs.size(); i += 2) {
      const double u = uvs[i] * scale[0];
      const double v = uvs[i + 1] * scale[1];
      uvs[i] = static_cast<float>(offset[0] + cosine * u + sine * v);
      uvs[i + 1] = static_cast<float>(offset[1] - sine * u + cosine * v);
    }
  }

  /// WebP, KTX2 and DDS images are named by extensions.
  static void take_image_from_extension(GltfValue& texture) {
    for (const GltfValue& extension : gltf_member(texture, "/extensions")) {
      if (!texture.contains("source") && extension.contains("source"))
        texture["source"] = extension["source"];
    }
  }

  /// An image without data is then only a missing texture.
  static void complete_image(GltfValue& image) {
    if (image.contains("bufferView")) {
      image.emplace("mimeType", "image/png");  // The content decides later.
    } else {
      image.emplace("uri", "(unnamed)");
    }
  }

  GltfDocument& document_;
  GltfValue& json_;
  const std::string& path_;
  Soup& soup_;
  std::int64_t instances_ = 0;
  std::map<std::pair<std::size_t, std::string>, std::size_t> rewritten_;
};

MemoryFiles as_memory_files(GltfDocument& document) {
  MemoryFiles files;
  GltfValue buffers = GltfValue::array();
  for (std::string& bytes : document.buffers) {
    const std::string name = fmt::format("buffer.{}", buffers.size());
    buffers.push_back({{"uri", name}, {"byteLength", bytes.size()}});
    files[name] = std::move(bytes);
  }
  document.json["buffers"] = std::move(buffers);
  for (const char* key : {"nodes", "meshes", "textures", "images"}) {
    if (document.json[key].is_null()) document.json.erase(key);
  }
  files["mesh.gltf"] = document.json.dump();
  return files;
}

}  // namespace

MemoryFiles plain_gltf(std::string_view bytes, const std::string& path, Soup& soup) {
  try {
    GltfDocument document(bytes, path, soup);
    if (gltf_member(document.json, "/meshes").is_object()) return {};  // So it is in version 1.
    check_required_extensions(document);
    document.load_buffers();
    GltfRewriter(document, path, soup).run();
    return as_memory_files(document);
  } catch (const GltfValue::exception& error) {
    const std::string_view what = error.what();
    throw_unreadable_as(path, "glTF", what.substr(what.find(' ') + 1));
  }
}

}  // namespace kiln
