#include "io/mesh/soup_builder.h"

#include <fmt/core.h>

#include <numeric>

#include "cook/triangulate.h"
#include "core/error.h"
#include "io/mesh/limits.h"

namespace kiln {
namespace {

std::array<float, 2> finite_uv(const PolygonCorner& corner) {
  const auto uv = corner.uv.value_or(std::array<float, 2>{});
  return is_finite(uv[0]) && is_finite(uv[1]) ? uv : std::array<float, 2>{};
}

/// Cooking replaces a zero normal by the triangle's own.
Vec3f finite_normal(const PolygonCorner& corner) {
  const Vec3f normal = corner.normal.value_or(Vec3f{});
  return is_finite(normal) ? normal : Vec3f{};
}

/// Whether a long polygon crosses itself so often that it has no inside. Looking for one would take
/// minutes.
bool is_tangled_polygon(const std::vector<Vec3d>& points) {
  constexpr std::size_t samples = 32;
  const std::size_t count = points.size();
  if (count < 8 * samples) return false;
  Vec3d normal{};
  for (std::size_t k = 2; k < count; ++k)
    normal += cross(points[k - 1] - points[0], points[k] - points[0]);
  const auto straddles = [&](std::size_t edge, std::size_t line) {
    const Vec3d side = cross(normal, points[line + 1] - points[line]);
    return dot(side, points[edge] - points[line]) * dot(side, points[edge + 1] - points[line]) < 0;
  };
  std::size_t crossings = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t edge = sample * count / samples;
    for (std::size_t other = 0; other + 1 < count; ++other) {
      const bool is_apart = other > edge + 1 || edge > other + 1;
      if (is_apart && straddles(edge, other) && straddles(other, edge)) ++crossings;
    }
  }
  return crossings > 4 * samples;
}

}  // namespace

void throw_past_limit(const std::string& path, std::int64_t limit, std::string_view things) {
  throw InputError({path}, fmt::format("the file is past the limit of {} {}", limit, things),
                   "split or simplify the model, or export it again if it is damaged");
}

void SoupBuilder::add_vertex(const Vec3d& position) {
  check_mesh_limit(path_, vertex_count() + 1, max_mesh_vertices, "vertices");
  soup_.mesh.vertices.push_back(position);
}

void SoupBuilder::add_polygon(std::span<const PolygonCorner> corners, std::int32_t material) {
  if (corners.size() < 3) {
    if (!corners.empty()) ++(corners.size() == 1 ? points_ : lines_);
    return;
  }
  if (corners.size() == 3 || splits_as_fan(corners)) {
    for (std::size_t k = 2; k < corners.size(); ++k) {
      add_triangle(corners[0], corners[k - 1], corners[k], material);
    }
    return;
  }
  check_mesh_limit(path_, std::ssize(corners), max_concave_polygon_corners,
                   "corners in one concave polygon");
  std::vector<Vec3d> positions;
  positions.reserve(corners.size());
  for (const PolygonCorner& corner : corners)
    positions.push_back(soup_.mesh.vertices[corner.vertex]);
  if (is_tangled_polygon(positions)) {
    throw InputError({path_},
                     fmt::format("a face of {} corners crosses itself many times", corners.size()),
                     "export the model again, as triangles");
  }
  Loop loop(corners.size());
  std::iota(loop.begin(), loop.end(), 0);
  std::vector<Triangle> triangles;
  triangulate(positions, {&loop, 1}, triangles);
  for (const auto& [a, b, c] : triangles)
    add_triangle(corners[a], corners[b], corners[c], material);
}

// Other programs split from the first corner, which matters for a quad that is not flat.
bool SoupBuilder::splits_as_fan(std::span<const PolygonCorner> corners) const {
  const auto spoke = [&](std::size_t k) {
    return soup_.mesh.vertices[corners[k].vertex] - soup_.mesh.vertices[corners[0].vertex];
  };
  Vec3d normal{};
  for (std::size_t k = 2; k < corners.size(); ++k) normal += cross(spoke(k - 1), spoke(k));
  for (std::size_t k = 2; k < corners.size(); ++k) {
    const double area = dot(cross(spoke(k - 1), spoke(k)), normal);
    const double scale =
        length_squared(spoke(k - 1)) * length_squared(spoke(k)) * length_squared(normal);
    if (!(area > 0 && area * area > 1e-12 * scale)) return false;
  }
  return true;
}

void SoupBuilder::add_triangle(const PolygonCorner& a, const PolygonCorner& b,
                               const PolygonCorner& c, std::int32_t material) {
  const std::size_t count = soup_.mesh.triangles.size() + 1;
  check_mesh_limit(path_, static_cast<std::int64_t>(count), max_mesh_triangles, "triangles");
  soup_.mesh.triangles.push_back({a.vertex, b.vertex, c.vertex});
  Surface& surface = soup_.surface;
  if (a.uv) {
    surface.uvs.resize(count);
    surface.uvs.back() = {finite_uv(a), finite_uv(b), finite_uv(c)};
  }
  if (a.normal) {
    surface.normals.resize(count);
    surface.normals.back() = {finite_normal(a), finite_normal(b), finite_normal(c)};
  }
  if (material >= 0) {
    surface.material.resize(count, -1);
    surface.material.back() = material;
  }
}

Soup SoupBuilder::finish() && {
  const std::size_t count = soup_.mesh.triangles.size();
  Surface& surface = soup_.surface;
  if (!surface.uvs.empty()) surface.uvs.resize(count);
  if (!surface.normals.empty()) surface.normals.resize(count);
  if (!surface.material.empty()) surface.material.resize(count, -1);
  if (points_ + lines_ > 0) {
    soup_.warnings.push_back(fmt::format("{} line{} and {} point{} ignored: only faces are cooked",
                                         lines_, lines_ == 1 ? "" : "s", points_,
                                         points_ == 1 ? "" : "s"));
  }
  return std::move(soup_);
}

}  // namespace kiln
