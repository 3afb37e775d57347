#include "io/render/deformable_figures.h"

#include <algorithm>
#include <cstring>

#include "simulate/batch/rows.h"
#include "simulate/scene/scene_keys.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

/// Leaves out what does not fit the vertices, as in a damaged file.
std::vector<Triangle> stored_triangles(const Layout& layout, const std::string& group,
                                       std::size_t vertices) {
  const auto table = std::ranges::find(layout.tables, group + "/triangles", &IndexTable::path);
  std::vector<Triangle> triangles;
  for (std::size_t i = 0; table != layout.tables.end() && i + 2 < table->indices.size(); i += 3) {
    const Triangle triangle{table->indices[i], table->indices[i + 1], table->indices[i + 2]};
    const auto fits = [&](std::int32_t corner) {
      return static_cast<std::size_t>(corner) < vertices;
    };
    if (std::ranges::all_of(triangle, fits)) triangles.push_back(triangle);
  }
  return triangles;
}

float stored_spacing(const Scene& scene, std::string_view name) {
  for (const Entry& entry : Drawn(scene.settings->root)[keys_of<SceneKeys>().particles]) {
    if (entry.name != name.substr(0, name.find('/'))) continue;
    return Drawn(entry).single(keys_of<ParticleKeys>().spacing);
  }
  return 0;
}

}  // namespace

std::vector<DeformableShape> deformable_shapes(const Scene& scene, const Layout& layout,
                                               const Frame& frame) {
  std::vector<DeformableShape> shapes;
  for (std::size_t index = 0; index < layout.channels.size(); ++index) {
    const std::string& path = layout.channels[index].path;
    const std::string kind = path.substr(0, path.find('/'));
    const std::string group = path.substr(0, path.rfind('/'));
    const bool has_surface = find_channel(layout, group + "/surface").has_value();
    if ((kind != "cloths" && kind != "soft_bodies" && kind != "particles") ||
        path != group + (has_surface ? "/surface" : "/position") ||
        layout.channels[index].type != ElementType::float32) {
      continue;
    }
    const std::optional<std::size_t> alive = find_channel(layout, group + "/alive");
    DeformableShape& shape = shapes.emplace_back();
    for (std::size_t i = 0; i < frame.data[index].size() / sizeof(Vec3f); ++i) {
      if (alive && i < frame.data[*alive].size() && frame.data[*alive][i] == std::byte{0}) continue;
      std::memcpy(&shape.mesh.vertices.emplace_back(), &frame.data[index][i * sizeof(Vec3f)],
                  sizeof(Vec3f));
    }
    if (kind == "particles") {
      shape.spacing = stored_spacing(
          scene, std::string_view(group).substr(std::min(group.size(), kind.size() + 1)));
    } else {
      shape.mesh.triangles = stored_triangles(layout, group, shape.mesh.vertices.size());
    }
  }
  return shapes;
}

PlacedFigure deformable_figure(const DeformableShape& shape, std::size_t index) {
  const Color color = distinct_color(index + 1);
  if (shape.spacing == 0) {
    return {.figure = std::make_shared<Figure>(shape.mesh, Lines::none), .color = color};
  }
  // An octahedron for each particle, shaded as a ball.
  Mesh balls;
  for (const Vec3f& center : shape.mesh.vertices) {
    const auto first = static_cast<std::int32_t>(balls.vertices.size());
    for (int corner = 0; corner < 6; ++corner) {
      balls.vertices.emplace_back(center)[corner / 2] +=
          (corner % 2 == 0 ? 0.7F : -0.7F) * shape.spacing;
    }
    for (int face = 0; face < 8; ++face) {
      Triangle& triangle = balls.triangles.emplace_back(
          Triangle{first + (face & 1), first + 2 + (face >> 1 & 1), first + 4 + (face >> 2)});
      if (((face ^ face >> 1 ^ face >> 2) & 1) != 0) std::swap(triangle[0], triangle[1]);
    }
  }
  const auto figure = std::make_shared<Figure>(std::move(balls), Lines::none);
  for (std::size_t face = 0; face < figure->facets.size(); ++face) {
    for (int k = 0; k < 3; ++k) {
      const int corner = figure->mesh.triangles[face][k] % 6;
      Vec3f& normal = figure->facets[face].normals[k] = {};
      normal[corner / 2] = corner % 2 == 0 ? 1 : -1;
    }
  }
  return {.figure = figure, .color = color};
}

}  // namespace kiln
