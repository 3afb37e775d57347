#include "io/mesh/assimp_scene.h"

#include <assimp/scene.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "core/error.h"
#include "io/mesh/assimp_import.h"
#include "io/mesh/limits.h"
#include "io/mesh/mesh_instance.h"
#include "io/mesh/side_files.h"

namespace kiln {
namespace {

Vec3d from_assimp(const aiVector3D& v) { return {v.x, v.y, v.z}; }

AffineTransform from_assimp(const aiMatrix4x4& m) {
  return {{{m.a1, m.a2, m.a3}, {m.b1, m.b2, m.b3}, {m.c1, m.c2, m.c3}}, {m.a4, m.b4, m.c4}};
}

/// The number that the file spelled: 0.01, not the nearest float32 to it.
double unit_as_written(float unit) {
  const std::string digits = fmt::format("{}", unit);
  double wide = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), wide);
  return wide;
}

/// Assimp puts a DAE's unit, and the turn from its up axis to Y, in a root node of its own.
void read_collada_frame(const aiMatrix4x4& root, Soup& soup) {
  const Vec3f up = abs(Vec3f{root.b1, root.b2, root.b3});
  soup.unit = unit_as_written(max_component(up));
  soup.up = UpAxis::y;
  if (up.x > up.y) soup.up = UpAxis::x;
  if (up.z > up.y) soup.up = UpAxis::z;
}

/// Returns the half turn that makes a negative up axis positive, or else the identity.
AffineTransform read_fbx_frame(const aiMetadata* metadata, Soup& soup) {
  std::int32_t axis = 1;
  std::int32_t sign = 1;
  float centimetres = 1;
  if (metadata != nullptr) {
    metadata->Get("UpAxis", axis);
    metadata->Get("UpAxisSign", sign);
    metadata->Get("UnitScaleFactor", centimetres);
  }
  axis = clamp(axis, 0, 2);
  soup.unit = unit_as_written(centimetres) / 100;
  soup.up = static_cast<UpAxis>(axis);
  if (sign >= 0) return {};
  Vec3d diagonal{-1, -1, -1};
  diagonal[axis == 0 ? 1 : 0] = 1;
  return {Mat3d::diagonal(diagonal)};
}

class SceneFlattener {
 public:
  SceneFlattener(const aiScene& scene, const std::string& path, SoupBuilder& builder)
      : scene_(scene), path_(path), builder_(builder) {}

  /// `transform` already holds the node's own.
  void add_tree(const aiNode& root, const AffineTransform& transform) {
    check_size(root);
    add_node(root, transform);
  }

 private:
  /// A small file can place one mesh very many times.
  void check_size(const aiNode& node) {
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
      if (index >= scene_.mNumMeshes) fail("a node names a mesh that is not there");
      faces_ += scene_.mMeshes[index]->mNumFaces;
      check_mesh_limit(path_, faces_, max_mesh_triangles, "triangles");
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) check_size(*child);
  }

  void add_node(const aiNode& node, const AffineTransform& transform) {
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes))
      add_mesh(*scene_.mMeshes[index], transform);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) {
      add_node(*child, transform * from_assimp(child->mTransformation));
    }
  }

  void add_mesh(const aiMesh& mesh, const AffineTransform& transform) {
    if (mesh.mVertices == nullptr) return;
    MeshInstance instance(builder_, transform);
    for (const aiVector3D& vertex : std::span(mesh.mVertices, mesh.mNumVertices))
      instance.add_vertex(from_assimp(vertex));
    const std::int32_t material = material_number(mesh.mMaterialIndex);
    std::vector<PolygonCorner> corners;
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      corners.clear();
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices))
        corners.push_back(corner(mesh, index));
      instance.add_polygon(corners, material);
    }
  }

  PolygonCorner corner(const aiMesh& mesh, unsigned index) const {
    if (index >= mesh.mNumVertices) fail("a face names a vertex that is not there");
    PolygonCorner result{static_cast<std::int32_t>(index)};
    if (const aiVector3D* uvs = mesh.mTextureCoords[0]) result.uv = {uvs[index].x, uvs[index].y};
    if (mesh.mNormals != nullptr) result.normal = to_float(from_assimp(mesh.mNormals[index]));
    return result;
  }

  /// Only the materials that are used are kept.
  std::int32_t material_number(unsigned index) {
    if (index >= scene_.mNumMaterials) return -1;
    std::vector<SurfaceMaterial>& materials = builder_.soup().surface.materials;
    const auto [entry, is_new] =
        material_numbers_.try_emplace(index, static_cast<std::int32_t>(materials.size()));
    if (is_new) materials.push_back(read_material(*scene_.mMaterials[index]));
    return entry->second;
  }

  SurfaceMaterial read_material(const aiMaterial& source) {
    const auto fraction = [](float x) { return is_finite(x) ? clamp(x, 0.0F, 1.0F) : 1.0F; };
    SurfaceMaterial material{.name = source.GetName().C_Str()};
    aiColor4D color(1, 1, 1, 1);
    if (source.Get(AI_MATKEY_BASE_COLOR, color) != AI_SUCCESS)
      source.Get(AI_MATKEY_COLOR_DIFFUSE, color);
    material.base_color = {fraction(color.r), fraction(color.g), fraction(color.b),
                           fraction(color.a)};
    source.Get(AI_MATKEY_METALLIC_FACTOR, material.metallic);
    source.Get(AI_MATKEY_ROUGHNESS_FACTOR, material.roughness);
    material.metallic = fraction(material.metallic);
    material.roughness = fraction(material.roughness);
    const bool has_base_map = source.GetTextureCount(aiTextureType_BASE_COLOR) > 0;
    material.base_color_texture =
        read_texture(source, has_base_map ? aiTextureType_BASE_COLOR : aiTextureType_DIFFUSE);
    material.normal_texture = read_texture(source, aiTextureType_NORMALS);
    return material;
  }

  std::int32_t read_texture(const aiMaterial& source, aiTextureType type) {
    aiString name;
    if (source.GetTexture(type, 0, &name) != AI_SUCCESS) return -1;
    const aiTexture* embedded = scene_.GetEmbeddedTexture(name.C_Str());
    if (embedded == nullptr || embedded->mHeight != 0 || embedded->mWidth == 0) {
      return add_texture_file(path_, name.C_Str(), builder_.soup());
    }
    return add_texture(embedded->mFilename.length > 0 ? embedded->mFilename.C_Str() : "embedded",
                       {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth},
                       builder_.soup());
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError({path_}, cause, "export the model again");
  }

  const aiScene& scene_;
  const std::string& path_;
  SoupBuilder& builder_;
  std::map<unsigned, std::int32_t> material_numbers_;
  std::int64_t faces_ = 0;
};

}  // namespace

Soup import_assimp_scene(std::string_view bytes, const std::string& path,
                         const std::string& format) {
  SoupBuilder builder(path);
  Soup& soup = builder.soup();
  const std::shared_ptr<const aiScene> scene = load_assimp_scene(bytes, path, format, soup);
  if (scene->mRootNode == nullptr) return {};
  const aiMatrix4x4& root = scene->mRootNode->mTransformation;
  AffineTransform transform;
  if (format == "dae") {
    read_collada_frame(root, soup);
  } else if (format == "fbx") {
    transform = read_fbx_frame(scene->mMetaData, soup) * from_assimp(root);
  } else {
    soup.unit = 1;
    soup.up = UpAxis::y;
    transform = from_assimp(root);
  }
  if (const double unit = soup.unit.value_or(1); !(unit > 0 && is_finite(unit))) {
    soup.unit.reset();
    soup.warnings.emplace_back(
        "the unit that the file declares is not a positive number, so it is ignored; give --unit");
  }
  SceneFlattener(*scene, path, builder).add_tree(*scene->mRootNode, transform);
  return std::move(builder).finish();
}

}  // namespace kiln
