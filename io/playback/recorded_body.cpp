#include "io/playback/recorded_body.h"

#include <map>
#include <tuple>
#include <utility>

#include "cook/mesh_edit.h"
#include "simulate/geometry/shape_mesh.h"

namespace kiln {
namespace {

using SharedMesh = std::shared_ptr<const RenderMesh>;

SharedMesh shape_render_mesh(const GeometryView& geometry, const Shape& shape) {
  const Lines lines = shape.type == ShapeType::mesh ? Lines::none : Lines::creases;
  const auto mesh = std::make_shared<RenderMesh>(shape_mesh(geometry, shape), lines);
  if (shape.type == ShapeType::sphere) mesh->spheres = {{.radius = shape.margin}};
  return mesh;
}

SharedMesh asset_render_mesh(const VisualPart& part) {
  const Asset& asset = *part.asset;
  Mesh mesh = part.chunk < 0 ? asset.mesh : asset.chunks[part.chunk].mesh;
  Surface surface = part.chunk < 0 ? asset.surface : Surface{};
  for (Vec3f& vertex : mesh.vertices) vertex = scaled(vertex, part.shape.size);
  if (is_mirrored(part.shape)) {
    for (std::int32_t index = 0; index < std::ssize(mesh.triangles); ++index)
      turn_triangle(mesh, surface, index);
  }
  if (part.chunk >= 0) {
    return std::make_shared<RenderMesh>(std::move(mesh), Lines::none,
                                        asset.chunks[part.chunk].interior);
  }
  const auto whole = std::make_shared<RenderMesh>(std::move(mesh), Lines::none);
  whole->set_materials(surface);
  return whole;
}

/// The hulls of an asset or a chunk, or the asset's triangles, as the engine collides with them.
std::vector<SharedMesh> asset_collider_meshes(const VisualPart& part) {
  GeometryStore store;
  std::vector<SharedMesh> meshes;
  const auto add = [&](std::int32_t geometry) {
    meshes.push_back(shape_render_mesh(store.view(), {part.shape.type, geometry, part.shape.size}));
  };
  const Asset& asset = *part.asset;
  if (part.shape.type == ShapeType::mesh) {
    add(store.add_mesh(asset.mesh));
    return meshes;
  }
  for (const Hull& hull : part.chunk < 0 ? asset.hulls : asset.chunks[part.chunk].hulls)
    add(store.add_hull(hull));
  return meshes;
}

/// Makes each mesh once, however many bodies share it.
class PartMeshes {
 public:
  explicit PartMeshes(const GeometryView& geometry) : geometry_(geometry) {}

  const SharedMesh& surface(const VisualPart& part) {
    SharedMesh& mesh = surfaces_[key_of(part, part.asset ? ShapeType::mesh : part.shape.type)];
    if (!mesh)
      mesh = part.asset ? asset_render_mesh(part) : shape_render_mesh(geometry_, part.shape);
    return mesh;
  }

  std::vector<SharedMesh> colliders(const VisualPart& part) {
    if (!part.asset) return {surface(part)};
    const auto [entry, is_new] = colliders_.try_emplace(key_of(part, part.shape.type));
    if (is_new) entry->second = asset_collider_meshes(part);
    return entry->second;
  }

 private:
  using PartKey = std::tuple<const Asset*, std::int32_t, ShapeType, std::array<float, 4>>;

  static PartKey key_of(const VisualPart& part, ShapeType type) {
    const Shape& shape = part.shape;
    return {part.asset.get(),
            part.asset ? part.chunk : shape.geometry,
            type,
            {shape.size.x, shape.size.y, shape.size.z, shape.margin}};
  }

  GeometryView geometry_;
  std::map<PartKey, SharedMesh> surfaces_;
  std::map<PartKey, std::vector<SharedMesh>> colliders_;
};

}  // namespace

std::vector<RecordedBody> recorded_bodies(const Visuals& visuals, bool with_colliders) {
  PartMeshes meshes(visuals.geometry.view());
  std::vector<RecordedBody> bodies;
  bodies.reserve(visuals.rigid.size());
  std::size_t colors_used = 0;
  for (const RigidVisual& visual : visuals.rigid) {
    RecordedBody& body = bodies.emplace_back(RecordedBody{visual});
    const Color color = visual.is_static ? static_visual_color : distinct_color(colors_used++);
    for (const VisualPart& part : visual.parts) {
      if (part.shape.type == ShapeType::plane) {
        body.surfaces.grounds.push_back(
            {part.pose.position, rotate(part.pose.orientation, Vec3d{0, 0, 1})});
        continue;
      }
      body.surfaces.instances.push_back({.mesh = meshes.surface(part),
                                         .pose = part.pose,
                                         .color = part.color.value_or(color),
                                         .culls_back_faces = visual.is_static});
      if (!with_colliders || !visual.collides) continue;
      for (const SharedMesh& mesh : meshes.colliders(part))
        body.colliders.push_back({mesh, part.pose});
    }
  }
  return bodies;
}

}  // namespace kiln
