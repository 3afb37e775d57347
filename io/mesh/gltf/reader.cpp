// Turns the primitives of a glTF scene into a soup.
#include <fmt/core.h>

#include <array>
#include <numeric>

#include "io/mesh/assimp_scene.h"
#include "io/mesh/gltf/compression.h"
#include "io/mesh/gltf/materials.h"
#include "io/mesh/gltf/nodes.h"
#include "io/mesh/limits.h"
#include "io/mesh/readers.h"

namespace kiln {
namespace {

/// A primitive as plain numbers. `normals` and `uvs` may be empty.
struct GltfGeometry {
  int mode = TINYGLTF_MODE_TRIANGLES;
  GltfMaterial material;
  std::vector<double> indices, positions, normals, uvs;
};

/// How many corners the primitive lists; 0 if it draws nothing.
std::size_t gltf_corner_count(const tinygltf::Primitive& primitive, const GltfModel& model) {
  const auto positions = primitive.attributes.find("POSITION");
  if (positions == primitive.attributes.end()) return 0;
  const int drawn = primitive.indices >= 0 ? primitive.indices : positions->second;
  return model.at(model.accessors, drawn, "accessor").count;
}

/// A small file can place one mesh very many times.
void check_gltf_size(const std::vector<PlacedGltfMesh>& meshes, const GltfModel& model) {
  std::int64_t triangles = 0;
  for (const PlacedGltfMesh& placed : meshes) {
    for (const auto& primitive : model.at(model.meshes, placed.mesh, "mesh").primitives) {
      const auto corners = static_cast<std::int64_t>(gltf_corner_count(primitive, model));
      const bool is_chain = primitive.mode > TINYGLTF_MODE_TRIANGLES && corners > 2;
      triangles += is_chain ? corners - 2 : corners / 3;
      check_mesh_limit(model.path, triangles, max_mesh_triangles, "triangles");
    }
  }
}

GltfGeometry read_gltf_geometry(const tinygltf::Primitive& primitive, const GltfModel& model,
                                GltfData& data, GltfMaterials& materials) {
  GltfGeometry geometry{.mode = primitive.mode, .material = materials.use(primitive.material)};
  const tinygltf::Value& packed =
      gltf_extension(primitive.extensions, "KHR_draco_mesh_compression");
  std::optional<DracoMesh> draco;
  if (packed.IsObject()) draco.emplace(data.view(gltf_integer(packed, "bufferView", -1)), model);
  const auto attribute = [&](const std::string& name, std::size_t width) {
    const auto found = primitive.attributes.find(name);
    if (found == primitive.attributes.end()) return std::vector<double>();
    const bool is_normalized = model.at(model.accessors, found->second, "accessor").normalized;
    const int id = gltf_integer(gltf_member(packed, "attributes"), name, -1);
    std::vector<double> values = draco && id >= 0 ? draco->attribute(id, width, is_normalized)
                                                  : data.accessor(found->second, width);
    if (name != "POSITION" && values.size() / width < geometry.positions.size() / 3)
      model.fail(fmt::format("a primitive has fewer values of {} than of POSITION", name));
    return values;
  };
  geometry.positions = attribute("POSITION", 3);
  geometry.normals = attribute("NORMAL", 3);
  geometry.uvs = attribute(fmt::format("TEXCOORD_{}", geometry.material.uvs.set), 2);
  if (draco) {
    geometry.indices = draco->indices();
    geometry.mode = TINYGLTF_MODE_TRIANGLES;
  } else if (primitive.indices >= 0) {
    geometry.indices = data.accessor(primitive.indices, 1);
  } else {
    geometry.indices.resize(geometry.positions.size() / 3);
    std::iota(geometry.indices.begin(), geometry.indices.end(), 0.0);
  }
  const std::size_t vertices = geometry.positions.size() / 3;
  for (const double index : geometry.indices) {
    if (!(index >= 0 && index < static_cast<double>(vertices)))
      model.fail("a face names a vertex that is not there", "export the model again");
  }
  if (geometry.mode > TINYGLTF_MODE_TRIANGLE_FAN)
    model.fail(fmt::format("{} is not the mode of a primitive", geometry.mode));
  return geometry;
}

PolygonCorner gltf_corner(const GltfGeometry& geometry, std::size_t place) {
  const auto i = static_cast<std::size_t>(geometry.indices[place]);
  PolygonCorner corner{static_cast<std::int32_t>(i)};
  if (const auto& uvs = geometry.uvs; !uvs.empty())
    corner.uv = geometry.material.uvs(uvs[2 * i], uvs[2 * i + 1]);
  if (const auto& normals = geometry.normals; !normals.empty())
    corner.normal = to_float(Vec3d{normals[3 * i], normals[3 * i + 1], normals[3 * i + 2]});
  return corner;
}

void add_gltf_geometry(const GltfGeometry& geometry, const AffineTransform& transform,
                       SoupBuilder& builder) {
  MeshInstance instance(builder, transform);
  const std::vector<double>& positions = geometry.positions;
  for (std::size_t i = 0; i < positions.size(); i += 3)
    instance.add_vertex({positions[i], positions[i + 1], positions[i + 2]});
  const auto add = [&](std::size_t a, std::size_t b, std::size_t c) {
    std::array corners{gltf_corner(geometry, a), gltf_corner(geometry, b),
                       gltf_corner(geometry, c)};
    instance.add_polygon(corners, geometry.material.number);
  };
  const std::int64_t count = std::ssize(geometry.indices);
  switch (geometry.mode) {
    case TINYGLTF_MODE_POINTS:
      builder.ignore_points(count);
      break;
    case TINYGLTF_MODE_LINE:
      builder.ignore_lines(count / 2);
      break;
    case TINYGLTF_MODE_LINE_LOOP:
      builder.ignore_lines(count);
      break;
    case TINYGLTF_MODE_LINE_STRIP:
      builder.ignore_lines(count - 1);
      break;
    case TINYGLTF_MODE_TRIANGLE_STRIP:
      for (std::int64_t i = 2; i < count; ++i) add(i - 2 + i % 2, i - 1 - i % 2, i);
      break;
    case TINYGLTF_MODE_TRIANGLE_FAN:
      for (std::int64_t i = 2; i < count; ++i) add(0, i - 1, i);
      break;
    default:
      for (std::int64_t i = 2; i < count; i += 3) add(i - 2, i - 1, i);
  }
}

}  // namespace

Soup read_gltf(std::string_view bytes, const std::string& path) {
  const std::optional<GltfModel> model = load_gltf_model(bytes, path);
  if (!model) return import_assimp_scene(bytes, path, bytes.starts_with("glTF") ? "glb" : "gltf");
  SoupBuilder builder(path);
  Soup& soup = builder.soup();
  soup.unit = 1;
  soup.up = UpAxis::y;
  GltfData data(*model, soup);
  GltfMaterials materials(*model, data, soup);
  const std::vector<PlacedGltfMesh> meshes = place_gltf_meshes(*model, data);
  check_gltf_size(meshes, *model);
  std::map<const tinygltf::Primitive*, GltfGeometry> geometries;
  for (const PlacedGltfMesh& placed : meshes) {
    for (const tinygltf::Primitive& primitive : model->meshes[placed.mesh].primitives) {
      if (gltf_corner_count(primitive, *model) == 0) continue;
      const auto [entry, is_new] = geometries.try_emplace(&primitive);
      if (is_new) entry->second = read_gltf_geometry(primitive, *model, data, materials);
      add_gltf_geometry(entry->second, placed.transform, builder);
    }
  }
  return std::move(builder).finish();
}

}  // namespace kiln
