#include "cook/simplify.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "cook/quadric_mesh.h"
#include "cook/slivers.h"

namespace kiln {
namespace {

using CollapseCorners = QuadricMesh::Corners;

bool turns_little(const Vec3d& before, const Vec3d& after, double least_cosine) {
  return dot(before, after) > least_cosine * length(before) * length(after);
}

/// What a collapse must keep to. The limits loosen only when no collapse meets them.
struct CollapseLimits {
  std::size_t valence;
  double least_cosine;  ///< Between a triangle's normals before and after.
};

/// The error and the place of the vertex that would replace an edge.
std::pair<double, Vec3f> best_collapse(const QuadricMesh& mesh, std::int32_t a, std::int32_t b) {
  const ErrorQuadric sum = mesh.quadric(a) + mesh.quadric(b);
  // Where the surface is flat, short edges go first, which keeps the triangles in shape.
  const double unrest = 1e-9 * trace(sum.a) * length_squared(mesh.position(a) - mesh.position(b));
  const std::int32_t end = sum.at(mesh.position(a)) <= sum.at(mesh.position(b)) ? a : b;
  const double at_end = sum.at(mesh.position(end));
  const Vec3d lowest = sum.lowest_point((mesh.position(a) + mesh.position(b)) / 2);
  if (at_end <= sum.at(lowest) + unrest) return {at_end + unrest, mesh.point(end)};
  return {sum.at(lowest) + unrest, mesh.point_at(lowest)};
}

/// Tries each edge, and each new one, once. Returns whether any collapsed.
bool collapse_cheapest_edges(QuadricMesh& mesh, std::int64_t target, const CollapseLimits& limits) {
  // The error, the ends of the edge, and the sum of their changes, which tells a stale entry.
  using Entry = std::tuple<float, std::int32_t, std::int32_t, std::int32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<std::int32_t> changes(mesh.vertex_count());
  const auto enqueue = [&](std::int32_t a, std::int32_t b) {
    queue.emplace(static_cast<float>(best_collapse(mesh, a, b).first), a, b,
                  changes[a] + changes[b]);
  };
  const auto is_sound = [&](const CollapseCorners& before, const CollapseCorners& after) {
    return !is_degenerate(after[0], after[1], after[2]) &&
           turns_little(QuadricMesh::area_of(before), QuadricMesh::area_of(after),
                        limits.least_cosine);
  };
  for (std::int32_t a = 0; a < mesh.vertex_count(); ++a) {
    for (const std::int32_t b : mesh.neighbours(a)) {
      if (a < b) enqueue(a, b);
    }
  }
  const std::int64_t at_start = mesh.triangle_count();
  while (mesh.triangle_count() > target && !queue.empty()) {
    const auto [cost, a, b, age] = queue.top();
    queue.pop();
    if (age != changes[a] + changes[b] || mesh.fan_size(a) + mesh.fan_size(b) > limits.valence)
      continue;
    const Vec3f point = best_collapse(mesh, a, b).second;
    if (!mesh.keeps_topology(a, b) || !mesh.keeps_shape(a, b, point, is_sound) ||
        !mesh.keeps_shape(b, a, point, is_sound))
      continue;
    mesh.collapse(a, b, point);
    ++changes[a];
    ++changes[b];
    for (const std::int32_t other : mesh.neighbours(a)) enqueue(a, other);
  }
  return mesh.triangle_count() < at_start;
}

double longest_side_squared(const CollapseCorners& c) {
  const auto side = [&](int a, int b) { return length_squared(to_double(c[a]) - to_double(c[b])); };
  return max(max(side(0, 1), side(1, 2)), side(2, 0));
}

/// The triangle does not turn far, grow too long or become a needle.
bool stays_well_shaped(const CollapseCorners& before, const CollapseCorners& after,
                       double longest_edge) {
  constexpr double least_cosine = 0.8;
  constexpr double least_height_over_length = 0.03;
  const Vec3d old_area = QuadricMesh::area_of(before);
  const Vec3d new_area = QuadricMesh::area_of(after);
  const double longest = longest_side_squared(after);
  const double old_slimness = length(old_area) / longest_side_squared(before);
  return longest <= longest_edge * longest_edge && turns_little(old_area, new_area, least_cosine) &&
         length(new_area) >= longest * min(least_height_over_length, old_slimness);
}

/// A vertex takes in at most one other, so that triangles grow evenly. Returns whether any did.
bool merge_spare_vertices(QuadricMesh& mesh, double tolerance, const CoarseningLimits& limits) {
  const std::int64_t at_start = mesh.triangle_count();
  const auto is_sound = [&](const CollapseCorners& before, const CollapseCorners& after) {
    return stays_well_shaped(before, after, limits.longest_edge);
  };
  std::vector<bool> grew(mesh.vertex_count());
  std::vector<std::pair<double, std::int32_t>> targets;
  for (std::int32_t vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
    if (grew[vertex] || limits.fixed[vertex] || mesh.fan_size(vertex) == 0) continue;
    targets.clear();
    for (const std::int32_t other : mesh.neighbours(vertex)) {
      const double error = mesh.quadric(vertex).at(mesh.position(other));
      if (grew[other] || error > tolerance * tolerance) continue;
      const double span = length_squared(mesh.position(other) - mesh.position(vertex));
      targets.emplace_back(error + 1e-4 * span, other);
    }
    std::ranges::sort(targets);
    for (const auto& [cost, other] : targets) {
      if (!mesh.keeps_shape(vertex, other, mesh.point(other), is_sound) ||
          !mesh.keeps_topology(other, vertex))
        continue;
      mesh.collapse(other, vertex, mesh.point(other));
      grew[other] = true;
      break;
    }
  }
  return mesh.triangle_count() < at_start;
}

}  // namespace

Mesh simplify_mesh(Mesh mesh, std::int64_t max_triangles) {
  QuadricMesh collapsing(std::move(mesh), QuadricMesh::PlaneWeight::area);
  for (const CollapseLimits limits : {CollapseLimits{256, 0.2}, CollapseLimits{SIZE_MAX, -0.5}}) {
    while (collapsing.triangle_count() > max_triangles &&
           collapse_cheapest_edges(collapsing, max_triangles, limits)) {
    }
  }
  return std::move(collapsing).finish();
}

Mesh coarsen_mesh(Mesh mesh, const CoarseningLimits& limits) {
  constexpr int max_passes = 40;
  QuadricMesh collapsing(std::move(mesh), QuadricMesh::PlaneWeight::one);
  // What costs least goes first.
  for (const double share : {0.01, 0.3, 1.0}) {
    for (int pass = 0; pass < max_passes; ++pass) {
      if (!merge_spare_vertices(collapsing, share * limits.tolerance, limits)) break;
    }
  }
  return std::move(collapsing).finish();
}

}  // namespace kiln
