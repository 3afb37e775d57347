#include "cook/surface_transfer.h"

#include "cook/adjacency.h"
#include "cook/triangle_tree.h"
#include "core/threads.h"

namespace kiln {
namespace {

/// Finds texture coordinates by walking over the source without crossing a seam.
class SeamlessWalk {
 public:
  SeamlessWalk(const Mesh& source, const Surface& surface)
      : source_(source), surface_(surface), rings_(edge_rings(source.triangles)) {}

  std::array<float, 2> uv_near(std::int32_t triangle, const Vec3d& point) const {
    for (std::int32_t next = triangle; next >= 0; next = nearer_neighbour(triangle, point)) {
      triangle = next;
    }
    const Vec3f weights = to_float(nearest_weights(corners(triangle), point));
    const auto& [a, b, c] = surface_.uvs[triangle];
    return {dot(weights, {a[0], b[0], c[0]}), dot(weights, {a[1], b[1], c[1]})};
  }

 private:
  Corners corners(std::int32_t triangle) const {
    return corners_of(source_, source_.triangles[triangle]);
  }

  bool is_seam(std::int32_t edge, std::int32_t twin) const {
    const auto& own = surface_.uvs[edge / 3];
    const auto& other = surface_.uvs[twin / 3];
    return own[edge % 3] != other[(twin + 1) % 3] || own[(edge + 1) % 3] != other[twin % 3] ||
           (!surface_.material.empty() &&
            surface_.material[edge / 3] != surface_.material[twin / 3]);
  }

  std::int32_t nearer_neighbour(std::int32_t triangle, const Vec3d& point) const {
    std::int32_t best = -1;
    double least = distance_squared(corners(triangle), point);
    for (std::int32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
      if (is_seam(edge, rings_[edge])) continue;
      const double distance = distance_squared(corners(rings_[edge] / 3), point);
      if (distance >= least) continue;
      least = distance;
      best = rings_[edge] / 3;
    }
    return best;
  }

  const Mesh& source_;
  const Surface& surface_;
  EdgeRings rings_;
};

}  // namespace

Surface transfer_surface(const Mesh& source, const Surface& surface, const Mesh& target) {
  Surface result{.materials = surface.materials, .textures = surface.textures};
  if (surface.uvs.empty() && surface.material.empty()) return result;
  if (!surface.uvs.empty()) result.uvs.resize(target.triangles.size());
  if (!surface.material.empty()) result.material.resize(target.triangles.size());

  const TriangleTree tree(source);
  const SeamlessWalk walk(source, surface);
  parallel_for(target.triangles.size(), [&](std::size_t index) {
    const Corners corners = corners_of(target, target.triangles[index]);
    const std::int32_t nearest = tree.nearest(centroid_of(corners))->triangle;
    if (!surface.material.empty()) result.material[index] = surface.material[nearest];
    if (surface.uvs.empty()) return;
    for (int k = 0; k < 3; ++k) result.uvs[index][k] = walk.uv_near(nearest, corners[k]);
  });
  return result;
}

std::vector<std::array<Vec3f, 3>> transfer_normals(const Mesh& source, const Surface& surface,
                                                   const Mesh& target) {
  if (surface.normals.empty()) return {};
  constexpr double least_cosine = 0.7;
  std::vector<std::array<Vec3f, 3>> normals(target.triangles.size());
  const TriangleTree tree(source);
  parallel_for(normals.size(), [&](std::size_t index) {
    const Corners corners = corners_of(target, target.triangles[index]);
    const Vec3d area = vector_area(corners);
    const Vec3d own = length_squared(area) > 0 ? normalized(area) : Vec3d{0, 0, 1};
    for (int k = 0; k < 3; ++k) {
      // A little way in from the corner, to stay on this side of a crease.
      const Vec3d probe = corners[k] * 0.75 + centroid_of(corners) * 0.25;
      const std::int32_t nearest = tree.nearest(probe)->triangle;
      const auto& [a, b, c] = surface.normals[nearest];
      const Vec3d blend = point_at({to_double(a), to_double(b), to_double(c)},
                                   nearest_weights(tree.triangles()[nearest], corners[k]));
      const bool suits = dot(blend, own) > least_cosine * length(blend);
      normals[index][k] = to_float(suits ? normalized(blend) : own);
    }
  });
  return normals;
}

}  // namespace kiln
