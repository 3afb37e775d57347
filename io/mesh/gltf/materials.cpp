#include "io/mesh/gltf/materials.h"

#include "core/elementary.h"
#include "io/mesh/side_files.h"

namespace kiln {
namespace {

GltfUvMapping gltf_uv_mapping(int set, const tinygltf::Value& transform) {
  GltfUvMapping mapping{.set = gltf_integer(transform, "texCoord", set)};
  const auto read_pair = [&](const char* key, std::array<double, 2>& pair) {
    const tinygltf::Value& list = gltf_member(transform, key);
    if (list.ArrayLen() == 2)
      pair = {list.Get(0).GetNumberAsDouble(), list.Get(1).GetNumberAsDouble()};
  };
  read_pair("offset", mapping.offset);
  read_pair("scale", mapping.scale);
  const double angle = gltf_member(transform, "rotation").GetNumberAsDouble();
  mapping.sine = kiln::sin(angle);
  mapping.cosine = kiln::cos(angle);
  return mapping;
}

/// That of the base colour's texture, or else of the normal texture.
GltfUvMapping gltf_uv_mapping(const tinygltf::Material& material, const tinygltf::Value& diffuse) {
  constexpr const char* transform = "KHR_texture_transform";
  const tinygltf::TextureInfo& base = material.pbrMetallicRoughness.baseColorTexture;
  const tinygltf::NormalTextureInfo& normal = material.normalTexture;
  if (base.index >= 0)
    return gltf_uv_mapping(base.texCoord, gltf_extension(base.extensions, transform));
  if (diffuse.IsObject()) {
    return gltf_uv_mapping(gltf_integer(diffuse, "texCoord", 0),
                           gltf_member(gltf_member(diffuse, "extensions"), transform));
  }
  return gltf_uv_mapping(normal.texCoord, gltf_extension(normal.extensions, transform));
}

}  // namespace

std::array<float, 2> GltfUvMapping::operator()(double u, double v) const {
  u *= scale[0];
  v *= scale[1];
  return {static_cast<float>(offset[0] + cosine * u + sine * v),
          1 - static_cast<float>(offset[1] - sine * u + cosine * v)};
}

const GltfMaterial& GltfMaterials::use(int index) {
  if (const auto found = materials_.find(index); found != materials_.end()) return found->second;
  const tinygltf::Material fallback;
  const tinygltf::Material& source =
      index < 0 ? fallback : model_.at(model_.materials, index, "material");
  const tinygltf::PbrMetallicRoughness& pbr = source.pbrMetallicRoughness;
  const tinygltf::Value& diffuse = gltf_member(
      gltf_extension(source.extensions, "KHR_materials_pbrSpecularGlossiness"), "diffuseTexture");
  const auto fraction = [](double x) { return static_cast<float>(clamp(x, 0.0, 1.0)); };
  SurfaceMaterial material{.name = source.name,
                           .metallic = fraction(pbr.metallicFactor),
                           .roughness = fraction(pbr.roughnessFactor)};
  for (std::size_t k = 0; k < 4; ++k) material.base_color[k] = fraction(pbr.baseColorFactor[k]);
  const int base = pbr.baseColorTexture.index;
  material.base_color_texture = use_texture(base >= 0 ? base : gltf_integer(diffuse, "index", -1));
  material.normal_texture = use_texture(source.normalTexture.index);
  const auto number = static_cast<std::int32_t>(soup_.surface.materials.size());
  soup_.surface.materials.push_back(std::move(material));
  return materials_[index] = {number, gltf_uv_mapping(source, diffuse)};
}

std::int32_t GltfMaterials::use_texture(int index) {
  if (index < 0) return -1;
  const tinygltf::Texture& texture = model_.at(model_.textures, index, "texture");
  int image = texture.source;
  // WebP, KTX2 and DDS images are named by extensions.
  for (const auto& [name, extension] : texture.extensions) {
    if (image < 0) image = gltf_integer(extension, "source", -1);
  }
  if (image < 0) return -1;
  if (!images_.contains(image))
    images_[image] = add_image(model_.at(model_.images, image, "image"));
  return images_[image];
}

std::int32_t GltfMaterials::add_image(const tinygltf::Image& image) {
  const std::string name = image.name.empty() ? "embedded" : image.name;
  if (image.bufferView >= 0) return add_texture(name, data_.view(image.bufferView), soup_);
  if (image.uri.starts_with("data:"))
    return add_texture(name, data_.decode_data_uri(image.uri), soup_);
  return add_texture_file(model_.path, image.uri, soup_);
}

}  // namespace kiln
