// Turns the build of a 3MF file into a soup.
#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "io/mesh/3mf/slicer_volumes.h"
#include "io/mesh/limits.h"
#include "io/mesh/readers.h"
#include "io/mesh/side_files.h"

namespace kiln {
namespace {

std::string root_3mf_part(Package3mf& package) {
  std::string root = "3D/3dmodel.model";
  if (const char* part = "_rels/.rels"; package.find(part) >= 0) {
    package.read_xml(part, [&](const XmlTag& tag) {
      if (tag.text("Type").ends_with("/3dmodel")) root = tag.text("Target");
    });
  }
  if (package.find(root) < 0) {
    package.fail("this is a ZIP archive that holds no 3MF model",
                 "unpack it, or export the model again");
  }
  return root;
}

struct Placed3mfObject {
  const Model3mf* model;
  const Object3mf* object;
  AffineTransform transform;  ///< To the build's frame, in the root model's unit.
  std::size_t depth;
};

class Reader3mf {
 public:
  Reader3mf(std::string_view bytes, const std::string& path)
      : package_(bytes, path), builder_(path) {}

  Soup read() && {
    Model3mf& root = model(root_3mf_part(package_));
    Soup& soup = builder_.soup();
    soup.unit = root.unit;
    soup.up = UpAxis::z;
    remove_slicer_volumes(package_, root, soup);
    for (const Placed3mfObject& placed : place_build(root)) add_object(placed);
    return std::move(builder_).finish();
  }

 private:
  Model3mf& model(std::string_view part) {
    const auto [entry, is_new] = models_.try_emplace(package_.find(part));
    if (is_new) {
      entry->second = read_3mf_model(package_, part);
      objects_ += entry->second.objects.size();
    }
    return entry->second;
  }

  Placed3mfObject place(const Reference3mf& reference, const Placed3mfObject& parent) {
    const Model3mf& owner = reference.part.empty() ? *parent.model : model(reference.part);
    const auto object = owner.objects.find(reference.object);
    if (object == owner.objects.end())
      package_.fail(fmt::format("object {} is used, and is not there", reference.object));
    if (parent.depth >= objects_) package_.fail("an object is among its own components");
    const AffineTransform units{Mat3d::identity() * (owner.unit / parent.model->unit)};
    return {&owner, &object->second, parent.transform * reference.transform * units,
            parent.depth + 1};
  }

  /// Counts before anything is built: a small file can place one mesh very many times.
  std::vector<Placed3mfObject> place_build(const Model3mf& root) {
    std::vector<Placed3mfObject> placed;
    std::vector<Placed3mfObject> pending;
    std::int64_t triangles = 0;
    for (const Reference3mf& item : std::views::reverse(root.build))
      pending.push_back(place(item, {&root, nullptr, {}, 0}));
    while (!pending.empty()) {
      const Placed3mfObject next = pending.back();
      pending.pop_back();
      if (next.object->is_support) {
        warn_once(builder_.soup(), "the supports for printing are left out");
        continue;
      }
      placed.push_back(next);
      for (const Reference3mf& component : std::views::reverse(next.object->components))
        pending.push_back(place(component, next));
      triangles += std::ssize(next.object->triangles);
      check_mesh_limit(builder_.path(), triangles, max_mesh_triangles, "triangles");
      check_mesh_limit(builder_.path(), std::ssize(placed) + std::ssize(pending), max_placed_nodes,
                       "placed objects");
    }
    return placed;
  }

  void add_object(const Placed3mfObject& placed) {
    if (placed.object->has_slices)
      warn_once(builder_.soup(), "its slices are ignored, and the mesh beside them may be coarser");
    MeshInstance instance(builder_, placed.transform);
    for (const Vec3d& vertex : placed.object->vertices) instance.add_vertex(vertex);
    for (const Triangle3mf& triangle : placed.object->triangles) {
      std::array<PolygonCorner, 3> corners;
      for (std::size_t k = 0; k < 3; ++k) corners[k].vertex = triangle.corners[k];
      const std::int32_t material = apply_properties(*placed.model, triangle, corners);
      instance.add_polygon(corners, material);
    }
  }

  /// Sets the UVs, and returns the material: that of the first corner, or -1 if it is not known.
  std::int32_t apply_properties(const Model3mf& owner, const Triangle3mf& triangle,
                                std::array<PolygonCorner, 3>& corners) {
    const auto found = owner.groups.find(triangle.group);
    if (found == owner.groups.end()) return -1;
    const PropertyGroup3mf& group = found->second;
    if (const std::size_t first = triangle.properties[0]; first < group.colors.size())
      return color_material(group.colors[first]);
    const auto part = owner.texture_parts.find(group.texture);
    if (part == owner.texture_parts.end() ||
        std::ranges::max(triangle.properties) >= std::ssize(group.uvs)) {
      return -1;
    }
    for (std::size_t k = 0; k < 3; ++k) corners[k].uv = group.uvs[triangle.properties[k]];
    return texture_material(part->second);
  }

  std::int32_t color_material(const SurfaceMaterial& color) {
    const auto [entry, is_new] = colors_.try_emplace({color.name, color.base_color});
    if (is_new) entry->second = add_material(color);
    return entry->second;
  }

  std::int32_t texture_material(const std::string& part) {
    const auto [entry, is_new] = textures_.try_emplace(part);
    if (!is_new) return entry->second;
    SurfaceMaterial material{.name = file_name_in(part)};
    if (package_.find(part) >= 0) {
      material.base_color_texture = add_texture(part, package_.read(part), builder_.soup());
    } else {
      warn_once(builder_.soup(), "a texture is missing from the archive; export the model again");
    }
    return entry->second = add_material(material);
  }

  std::int32_t add_material(const SurfaceMaterial& material) {
    std::vector<SurfaceMaterial>& materials = builder_.soup().surface.materials;
    if (std::ssize(materials) == max_mesh_materials) {
      warn_once(builder_.soup(),
                fmt::format("colours past the first {} are left out", max_mesh_materials));
      return -1;
    }
    materials.push_back(material);
    return static_cast<std::int32_t>(materials.size() - 1);
  }

  Package3mf package_;
  SoupBuilder builder_;
  std::map<std::int64_t, Model3mf> models_;  ///< By the number of their part.
  std::size_t objects_ = 0;                  ///< In those models, which bounds the depth.
  std::map<std::pair<std::string, std::array<float, 4>>, std::int32_t> colors_;
  std::map<std::string, std::int32_t> textures_;
};

}  // namespace

Soup read_3mf(std::string_view bytes, const std::string& path) {
  return Reader3mf(bytes, path).read();
}

}  // namespace kiln
