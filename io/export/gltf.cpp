#include "io/export/gltf.h"

#include <fmt/core.h>

#include <map>

#include "core/bounds.h"
#include "core/version.h"
#include "io/image/image.h"

namespace kiln {
namespace {

constexpr int gltf_float = 5126;
constexpr int gltf_unsigned_int = 5125;
constexpr int gltf_vertex_buffer = 34962;
constexpr int gltf_index_buffer = 34963;

/// The triangles of one material. glTF has one index a corner, so seams split vertices.
struct GltfPrimitive {
  std::map<std::tuple<std::int32_t, std::array<float, 2>, std::array<float, 3>>, std::uint32_t>
      numbers;
  std::vector<Vec3f> positions;
  std::string uvs, normals, indices;

  void add_corner(const ExportModel& model, std::size_t t, int k) {
    const Surface& surface = model.surface;
    const std::int32_t vertex = model.mesh.triangles[t][k];
    const auto uv = surface.uvs.empty() ? std::array<float, 2>{} : surface.uvs[t][k];
    const Vec3f normal = surface.normals.empty() ? Vec3f{} : to_y_up(surface.normals[t][k]);
    const auto [entry, is_new] =
        numbers.try_emplace({vertex, uv, {normal.x, normal.y, normal.z}}, numbers.size());
    append_binary(indices, entry->second);
    if (!is_new) return;
    positions.push_back(to_y_up(model.mesh.vertices[vertex]));
    if (!surface.uvs.empty()) append_binary(uvs, std::array{uv[0], 1 - uv[1]});  // v points down.
    if (!surface.normals.empty()) append_binary(normals, normal);
  }
};

}  // namespace

void check_glb_size(double size, const Location& source) {
  if (size <= UINT32_MAX) return;
  throw InputError(
      source,
      fmt::format("the GLB would take {:.1f} GiB, and the format holds at most 4",
                  size / (1 << 30)),
      "export an asset as PLY; of a run, keep fewer frames with --every, --from or --to");
}

GltfBuilder::GltfBuilder() {
  json_["asset"] = {{"version", "2.0"}, {"generator", fmt::format("kiln {}", kiln_version())}};
  json_["scene"] = add("scenes", GltfJson::object());
}

std::size_t GltfBuilder::add(const char* list, GltfJson item) {
  json_[list].push_back(std::move(item));
  return json_[list].size() - 1;
}

std::size_t GltfBuilder::add_view(std::string_view bytes, int target) {
  GltfJson view = {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes.size()}};
  if (target != 0) view["target"] = target;
  buffer_ += bytes;
  buffer_.resize((buffer_.size() + 3) / 4 * 4);
  return add("bufferViews", std::move(view));
}

std::size_t GltfBuilder::add_floats(std::string_view bytes, std::size_t width, int target) {
  return add("accessors", {{"bufferView", add_view(bytes, target)},
                           {"componentType", gltf_float},
                           {"count", bytes.size() / (4 * width)},
                           {"type", width == 1 ? "SCALAR" : fmt::format("VEC{}", width)}});
}

std::size_t GltfBuilder::add_vectors(const std::vector<Vec3f>& vectors) {
  Boundsf box = Boundsf::empty();
  for (const Vec3f& vector : vectors) box = merged(box, vector);
  const auto& [low, high] = box;
  const std::size_t accessor = add_floats(bytes_of(vectors), 3, gltf_vertex_buffer);
  item("accessors", accessor)
      .update({{"min", {low.x, low.y, low.z}}, {"max", {high.x, high.y, high.z}}});
  return accessor;
}

std::size_t GltfBuilder::add_indices(std::string_view bytes) {
  const std::size_t accessor = add_floats(bytes, 1, gltf_index_buffer);
  item("accessors", accessor)["componentType"] = gltf_unsigned_int;
  return accessor;
}

// glTF allows only PNG and JPEG.
std::optional<std::size_t> GltfBuilder::add_texture(const Texture& texture) {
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

std::size_t GltfBuilder::add_materials(const Surface& surface) {
  std::vector<std::optional<std::size_t>> textures;
  textures.reserve(surface.textures.size());
  for (const Texture& texture : surface.textures) textures.push_back(add_texture(texture));
  const auto link = [&](GltfJson& owner, const char* key, std::int32_t texture) {
    if (surface.uvs.empty() || texture < 0) return;
    if (const auto number = textures[texture]) owner[key]["index"] = *number;
  };
  const std::size_t first = json_.contains("materials") ? json_["materials"].size() : 0;
  for (const SurfaceMaterial& source : surface.materials) {
    GltfJson material = {{"name", source.name}};
    GltfJson& pbr = material["pbrMetallicRoughness"];
    pbr = {{"baseColorFactor", source.base_color},
           {"metallicFactor", source.metallic},
           {"roughnessFactor", source.roughness}};
    link(pbr, "baseColorTexture", source.base_color_texture);
    link(material, "normalTexture", source.normal_texture);
    if (source.base_color[3] < 1) material["alphaMode"] = "BLEND";
    add("materials", std::move(material));
  }

  return first;
}

GltfJson GltfBuilder::add_primitives(const ExportModel& model, const ExportObject& object,
                                     std::size_t first_material) {
  std::map<std::int32_t, GltfPrimitive> by_material;
  for (std::size_t t = object.first_triangle; t < object.end_triangle; ++t) {
    GltfPrimitive& primitive =
        by_material[model.surface.material.empty() ? -1 : model.surface.material[t]];
    for (int k = 0; k < 3; ++k) primitive.add_corner(model, t, k);
  }
  GltfJson primitives = GltfJson::array();
  for (const auto& [material, primitive] : by_material) {
    GltfJson result = {{"attributes", {{"POSITION", add_vectors(primitive.positions)}}},
                       {"indices", add_indices(primitive.indices)}};
    if (!primitive.uvs.empty())
      result["attributes"]["TEXCOORD_0"] = add_floats(primitive.uvs, 2, gltf_vertex_buffer);
    if (!primitive.normals.empty())
      result["attributes"]["NORMAL"] = add_floats(primitive.normals, 3, gltf_vertex_buffer);
    if (material >= 0) result["material"] = first_material + static_cast<std::size_t>(material);
    primitives.push_back(std::move(result));
  }
  return primitives;
}

EncodedModel GltfBuilder::encode() && {
  json_["buffers"][0]["byteLength"] = buffer_.size();
  std::string text = json_.dump(-1, ' ', false, GltfJson::error_handler_t::replace);
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const std::size_t size = 28 + text.size() + buffer_.size();
  check_glb_size(static_cast<double>(size));
  std::string& bytes = encoded_.bytes = "glTF";
  append_binary(bytes, std::array{2U, static_cast<std::uint32_t>(size),
                                  static_cast<std::uint32_t>(text.size())});
  append_binary(bytes.append("JSON").append(text), static_cast<std::uint32_t>(buffer_.size()));
  bytes.append("BIN\0", 4).append(buffer_);
  return std::move(encoded_);
}

EncodedModel encode_glb(const ExportModel& model) {
  GltfBuilder gltf;
  const std::size_t first_material = gltf.add_materials(model.surface);
  for (const ExportObject& object : model.objects) {
    const GltfJson primitives = gltf.add_primitives(model, object, first_material);
    if (primitives.empty()) continue;
    const std::size_t mesh =
        gltf.add("meshes", {{"name", object.name}, {"primitives", primitives}});
    gltf.add_to_scene(gltf.add("nodes", {{"name", object.name}, {"mesh", mesh}}));
  }
  return std::move(gltf).encode();
}

}  // namespace kiln
