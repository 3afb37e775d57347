#include "io/playback/render_scene.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cook/adjacency.h"
#include "core/union_find.h"

namespace kiln {
namespace {

constexpr double crease_cosine = 0.85;  // 32 degrees.
constexpr double coplanar_cosine = 0.999999;

/// Each triangle's normal, as long as twice its area.
std::vector<Vec3d> facet_area_normals(const Mesh& mesh) {
  std::vector<Vec3d> normals;
  normals.reserve(mesh.triangles.size());
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3d a = to_double(mesh.vertices[triangle[0]]);
    normals.push_back(cross(to_double(mesh.vertices[triangle[1]]) - a,
                            to_double(mesh.vertices[triangle[2]]) - a));
  }
  return normals;
}

/// Corner k of a triangle has the number of the half-edge that starts there.
std::int32_t following_corner(std::int32_t corner) { return corner / 3 * 3 + (corner + 1) % 3; }

/// Corners that `smooth` joins share one normal.
void share_corner_normals(std::span<Facet> facets, std::span<const Vec3d> area_normals,
                          DisjointSets& smooth) {
  const auto corners = static_cast<std::int32_t>(3 * facets.size());
  std::vector<Vec3d> sums(corners, Vec3d{});
  for (std::int32_t corner = 0; corner < corners; ++corner) {
    sums[smooth.find(corner)] += area_normals[corner / 3];
  }
  for (std::int32_t corner = 0; corner < corners; ++corner) {
    const Vec3d& sum = sums[smooth.find(corner)];
    facets[corner / 3].normals[corner % 3] =
        length_squared(sum) > 0 ? to_float(normalized(sum)) : Vec3f{0, 0, 1};
  }
}

/// The texel under a coordinate that repeats with period 1.
int wrapped_texel(float coordinate, int count) {
  const float fraction = is_finite(coordinate) ? coordinate - std::floor(coordinate) : 0;
  return std::min(static_cast<int>(fraction * static_cast<float>(count)), count - 1);
}

}  // namespace

RenderMesh::RenderMesh(Mesh shape, Lines lines, std::span<const std::uint8_t> cut)
    : geometry(std::move(shape)), facets(geometry.triangles.size()) {
  for (std::size_t index = 0; index < cut.size(); ++index) facets[index].cut = cut[index] != 0;
  const std::vector<Vec3d> normals = facet_area_normals(geometry);
  const EdgeRings rings = edge_rings(geometry.triangles);
  const bool is_faceted = lines == Lines::between_faces || lines == Lines::all;
  DisjointSets smooth(rings.size());
  for (std::int32_t edge = 0; edge < std::ssize(rings); ++edge) {
    const std::int32_t twin = rings[edge];
    Facet& facet = facets[edge / 3];
    const auto bit = static_cast<std::uint8_t>(1U << (edge % 3));
    if (twin == edge) facet.open_edges |= bit;

    const Vec3d& a = normals[edge / 3];
    const Vec3d& b = normals[twin / 3];
    const double least_cosine = is_faceted ? coplanar_cosine : crease_cosine;
    const bool is_smooth =
        edge_start(geometry.triangles, edge) == edge_end(geometry.triangles, twin) &&
        facet.cut == facets[twin / 3].cut && dot(a, b) >= least_cosine * length(a) * length(b);
    if (is_smooth) smooth.join(edge, following_corner(twin));
    if (lines == Lines::all || (lines != Lines::none && !is_smooth)) facet.lines |= bit;
  }
  share_corner_normals(facets, normals, smooth);
}

void RenderMesh::set_materials(const Surface& source) {
  surface = {.uvs = source.uvs, .material = source.material, .materials = source.materials};
  textures.assign(source.textures.size(), std::nullopt);
  for (const SurfaceMaterial& material : source.materials) {
    const std::int32_t texture = material.base_color_texture;
    if (texture >= 0 && !source.uvs.empty() && !textures[texture]) {
      textures[texture] = decode_image(source.textures[texture].bytes);
    }
  }
}

std::optional<Color> RenderMesh::base_color_at(std::int32_t triangle, const Vec3f& weights) const {
  if (surface.material.empty() || surface.material[triangle] < 0) return std::nullopt;
  const SurfaceMaterial& material = surface.materials[surface.material[triangle]];
  constexpr float max_albedo = 0.75f;  // Any brighter would lose its shading in the sun.
  const Color base =
      Color{material.base_color[0], material.base_color[1], material.base_color[2]} * max_albedo;
  if (material.base_color_texture < 0 || !textures[material.base_color_texture]) return base;

  const Image& image = *textures[material.base_color_texture];
  const auto& uv = surface.uvs[triangle];
  const float u = dot(weights, {uv[0][0], uv[1][0], uv[2][0]});
  const float v = dot(weights, {uv[0][1], uv[1][1], uv[2][1]});
  return scaled(
      base, to_color(image.at(wrapped_texel(u, image.width), wrapped_texel(1 - v, image.height))));
}

Color distinct_color(std::size_t index) {
  static constexpr Pixel palette[] = {{226, 122, 62},  {66, 133, 196},  {104, 172, 98},
                                      {232, 186, 66},  {150, 112, 188}, {58, 168, 168},
                                      {208, 84, 88},   {126, 150, 214}, {168, 184, 74},
                                      {216, 126, 168}, {164, 116, 84}};
  constexpr std::size_t count = std::size(palette);
  constexpr float shades[] = {1.0f, 0.72f, 0.86f};
  return to_color(palette[index % count]) * shades[index / count % std::size(shades)];
}

}  // namespace kiln
