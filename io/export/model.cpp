#include "io/export/model.h"

#include <fmt/core.h>

#include "cook/convex_hull.h"
#include "cook/mesh_edit.h"
#include "cook/triangle_tree.h"
#include "core/error.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

void append_export_object(ExportModel& model, std::string name, const Mesh& mesh) {
  Mesh& all = model.mesh;
  model.objects.push_back({std::move(name), all.triangles.size(),
                           all.triangles.size() + mesh.triangles.size(), all.vertices.size(),
                           all.vertices.size() + mesh.vertices.size()});
  const auto shift = static_cast<std::int32_t>(all.vertices.size());
  all.vertices.insert(all.vertices.end(), mesh.vertices.begin(), mesh.vertices.end());
  for (const auto& [a, b, c] : mesh.triangles)
    all.triangles.push_back({a + shift, b + shift, c + shift});
}

void append_export_hulls(ExportModel& model, const std::string& prefix,
                         const std::vector<Hull>& hulls) {
  for (std::size_t i = 0; i < hulls.size(); ++i) {
    const ConvexHull hull = convex_hull(hulls[i]);
    append_export_object(model, fmt::format("{}hull_{}", prefix, i),
                         {to_hull(hull), hull_mesh(hull).triangles});
  }
}

Vec3f unit_or_up(const Vec3d& v) {
  return length_squared(v) > 0 ? to_float(normalized(v)) : Vec3f{0, 0, 1};
}

/// Box mapping: projects along the axis nearest the normal, at one repeat a metre.
std::array<float, 2> projected_uv(const Vec3f& point, const Vec3f& normal) {
  const Vec3f facing = abs(normal);
  if (facing.z >= max(facing.x, facing.y)) return {point.x, point.y};
  return {facing.x >= facing.y ? point.y : point.x, point.z};
}

void append_chunk_surface(const Asset& asset, const Chunk& chunk, std::int32_t interior,
                          Surface& surface) {
  const Surface& whole = asset.surface;
  for (std::size_t t = 0; t < chunk.mesh.triangles.size(); ++t) {
    const std::int32_t source = t < chunk.source_triangle.size() ? chunk.source_triangle[t] : -1;
    const Vec3f flat = unit_or_up(area_vector(chunk.mesh, chunk.mesh.triangles[t]));
    std::array<std::array<float, 2>, 3> uvs{};
    std::array<Vec3f, 3> normals{flat, flat, flat};
    for (int k = 0; k < 3; ++k) {
      if (source < 0) {
        uvs[k] = projected_uv(chunk.mesh.vertices[chunk.mesh.triangles[t][k]], flat);
        continue;
      }
      const Vec3f w = to_float(nearest_weights(corners_of(asset.mesh, asset.mesh.triangles[source]),
                                               corners_of(chunk.mesh, chunk.mesh.triangles[t])[k]));
      if (!whole.uvs.empty()) {
        const auto& [a, b, c] = whole.uvs[source];
        uvs[k] = {dot(w, {a[0], b[0], c[0]}), dot(w, {a[1], b[1], c[1]})};
      }
      if (!whole.normals.empty()) {
        const auto& [a, b, c] = whole.normals[source];
        normals[k] = unit_or_up(to_double(a * w.x + b * w.y + c * w.z));
      }
    }
    if (!whole.uvs.empty()) surface.uvs.push_back(uvs);
    if (!whole.normals.empty()) surface.normals.push_back(normals);
    const std::int32_t outer = source >= 0 && !whole.material.empty() ? whole.material[source] : -1;
    surface.material.push_back(t < chunk.interior.size() && chunk.interior[t] != 0 ? interior
                                                                                   : outer);
  }
}

ExportModel export_chunks(const Asset& asset) {
  if (asset.chunks.empty())
    throw InputError({}, "the asset has no chunks", "run kiln fracture on it");
  ExportModel model{
      .surface = {.materials = asset.surface.materials, .textures = asset.surface.textures}};
  const auto interior = static_cast<std::int32_t>(model.surface.materials.size());
  model.surface.materials.push_back({.name = "interior", .base_color = {0.5F, 0.5F, 0.5F, 1}});
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    append_export_object(model, fmt::format("chunk_{}", leaf), asset.chunks[leaf].mesh);
    append_chunk_surface(asset, asset.chunks[leaf], interior, model.surface);
  }
  return model;
}

ExportModel export_hulls(const Asset& asset) {
  ExportModel model;
  for (const std::int32_t leaf : leaf_chunk_numbers(asset)) {
    append_export_hulls(model, fmt::format("chunk_{}_", leaf), asset.chunks[leaf].hulls);
  }
  if (asset.chunks.empty()) append_export_hulls(model, "", asset.hulls);
  if (model.objects.empty())
    throw InputError({}, "the asset has no hulls", "cook it with --hulls N");
  return model;
}

}  // namespace

ExportModel export_model(Asset asset, ExportPart part) {
  if (part == ExportPart::chunks) return export_chunks(asset);
  if (part == ExportPart::hulls) return export_hulls(asset);
  ExportModel model{.surface = std::move(asset.surface)};
  append_export_object(model, "mesh", asset.mesh);
  return model;
}

}  // namespace kiln
