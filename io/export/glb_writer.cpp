#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/bounds.h"
#include "core/error.h"
#include "core/version.h"
#include "io/export/writers.h"
#include "io/render/image.h"

namespace kiln {
namespace {

using GltfJson = nlohmann::json;

constexpr int gltf_float = 5126;
constexpr int gltf_unsigned_int = 5125;
constexpr int gltf_vertex_buffer = 34962;
constexpr int gltf_index_buffer = 34963;

Vec3f to_y_up(const Vec3f& v) { return {v.x, v.z, 0 - v.y}; }

/// The triangles of one material. glTF has one index a corner, so seams split vertices.
struct GltfPrimitive {
  std::map<std::tuple<std::int32_t, std::array<float, 2>, std::array<float, 3>>, std::uint32_t>
      numbers;
  std::string positions, uvs, normals, indices;
  Boundsf box = Boundsf::empty();

  void add_corner(const ExportModel& model, std::size_t t, int k) {
    const Surface& surface = model.surface;
    const std::int32_t vertex = model.mesh.triangles[t][k];
    const auto uv = surface.uvs.empty() ? std::array<float, 2>{} : surface.uvs[t][k];
    const Vec3f normal = surface.normals.empty() ? Vec3f{} : to_y_up(surface.normals[t][k]);
    const auto [entry, is_new] =
        numbers.try_emplace({vertex, uv, {normal.x, normal.y, normal.z}}, numbers.size());
    append_binary(indices, entry->second);
    if (!is_new) return;
    const Vec3f position = to_y_up(model.mesh.vertices[vertex]);
    box = merged(box, position);
    append_binary(positions, position);
    if (!surface.uvs.empty()) append_binary(uvs, std::array{uv[0], 1 - uv[1]});  // v points down.
    if (!surface.normals.empty()) append_binary(normals, normal);
  }
};

class GlbWriter {
 public:
  EncodedModel encode(const ExportModel& model) && {
    json_["asset"] = {{"version", "2.0"}, {"generator", fmt::format("kiln {}", kiln_version())}};
    json_["scene"] = 0;
    for (const Texture& texture : model.surface.textures)
      texture_numbers_.push_back(add_texture(texture));
    for (const SurfaceMaterial& material : model.surface.materials)
      add_material(material, !model.surface.uvs.empty());
    for (const ExportObject& object : model.objects) add_object(model, object);
    json_["buffers"][0]["byteLength"] = buffer_.size();

    std::string text = json_.dump(-1, ' ', false, GltfJson::error_handler_t::replace);
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const std::size_t size = 28 + text.size() + buffer_.size();
    if (size > UINT32_MAX) throw InputError({}, "a GLB file holds at most 4 GiB", "export as PLY");
    std::string& bytes = encoded_.bytes = "glTF";
    append_binary(bytes, std::array{2U, static_cast<std::uint32_t>(size),
                                    static_cast<std::uint32_t>(text.size())});
    append_binary(bytes.append("JSON").append(text), static_cast<std::uint32_t>(buffer_.size()));
    bytes.append("BIN\0", 4).append(buffer_);
    return std::move(encoded_);
  }

 private:
  std::size_t add(const char* list, GltfJson item) {
    json_[list].push_back(std::move(item));
    return json_[list].size() - 1;
  }

  std::size_t add_view(std::string_view bytes, int target = 0) {
    GltfJson view = {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}};
    if (target != 0) view["target"] = target;
    buffer_ += bytes;
    buffer_.resize((buffer_.size() + 3) / 4 * 4);
    return add("bufferViews", std::move(view));
  }

  /// Of indices for a width of 1, else of float vectors.
  std::size_t add_accessor(std::string_view bytes, std::size_t width) {
    const bool is_index = width == 1;
    return add("accessors",
               {{"bufferView", add_view(bytes, is_index ? gltf_index_buffer : gltf_vertex_buffer)},
                {"componentType", is_index ? gltf_unsigned_int : gltf_float},
                {"count", bytes.size() / (4 * width)},
                {"type", is_index ? "SCALAR" : fmt::format("VEC{}", width)}});
  }

  /// glTF allows only PNG and JPEG.
  std::optional<std::size_t> add_texture(const Texture& texture) {
    std::string bytes(texture.bytes.begin(), texture.bytes.end());
    const bool is_jpeg = texture.media_type == "image/jpeg";
    if (!is_jpeg && texture.media_type != "image/png") {
      const std::optional<Image> image = decode_image(texture.bytes);
      if (!image) {
        encoded_.warnings.push_back(fmt::format(
            "a texture of type {} is left out; export as OBJ to keep it", texture.media_type));
        return std::nullopt;
      }
      bytes = encode_png(*image);
    }
    const std::size_t image = add("images", {{"name", texture.name},
                                             {"mimeType", is_jpeg ? "image/jpeg" : "image/png"},
                                             {"bufferView", add_view(bytes)}});
    return add("textures", {{"source", image}});
  }

  void add_material(const SurfaceMaterial& source, bool has_uvs) {
    GltfJson material = {{"name", source.name}};
    GltfJson& pbr = material["pbrMetallicRoughness"];
    pbr = {{"baseColorFactor", source.base_color},
           {"metallicFactor", source.metallic},
           {"roughnessFactor", source.roughness}};
    const auto link = [&](GltfJson& owner, const char* key, std::int32_t texture) {
      if (!has_uvs || texture < 0) return;
      if (const auto number = texture_numbers_[texture]) owner[key]["index"] = *number;
    };
    link(pbr, "baseColorTexture", source.base_color_texture);
    link(material, "normalTexture", source.normal_texture);
    if (source.base_color[3] < 1) material["alphaMode"] = "BLEND";
    add("materials", std::move(material));
  }

  GltfJson add_primitive(const GltfPrimitive& primitive, std::int32_t material) {
    const std::size_t positions = add_accessor(primitive.positions, 3);
    const auto& [low, high] = primitive.box;
    json_["accessors"][positions]["min"] = {low.x, low.y, low.z};
    json_["accessors"][positions]["max"] = {high.x, high.y, high.z};
    GltfJson result = {{"indices", add_accessor(primitive.indices, 1)},
                       {"attributes", {{"POSITION", positions}}}};
    if (!primitive.uvs.empty()) result["attributes"]["TEXCOORD_0"] = add_accessor(primitive.uvs, 2);
    if (!primitive.normals.empty())
      result["attributes"]["NORMAL"] = add_accessor(primitive.normals, 3);
    if (material >= 0) result["material"] = material;
    return result;
  }

  void add_object(const ExportModel& model, const ExportObject& object) {
    std::map<std::int32_t, GltfPrimitive> by_material;
    for (std::size_t t = object.first_triangle; t < object.end_triangle; ++t) {
      GltfPrimitive& primitive =
          by_material[model.surface.material.empty() ? -1 : model.surface.material[t]];
      for (int k = 0; k < 3; ++k) primitive.add_corner(model, t, k);
    }
    if (by_material.empty()) return;
    GltfJson mesh = {{"name", object.name}};
    for (const auto& [material, primitive] : by_material)
      mesh["primitives"].push_back(add_primitive(primitive, material));
    const std::size_t node =
        add("nodes", {{"name", object.name}, {"mesh", add("meshes", std::move(mesh))}});
    json_["scenes"][0]["nodes"].push_back(node);
  }

  GltfJson json_;
  std::string buffer_;
  std::vector<std::optional<std::size_t>> texture_numbers_;
  EncodedModel encoded_;
};

}  // namespace

EncodedModel encode_glb(const ExportModel& model) { return GlbWriter().encode(model); }

}  // namespace kiln
