#include "cook/coarsen.h"

#include <algorithm>
#include <utility>

#include "cook/mesh_edit.h"
#include "core/matrix.h"

namespace kiln {
namespace {

/// The sum of squared distances from some planes.
struct PlaneQuadric {
  Mat3d a{};
  Vec3d b{};
  double c = 0;

  double at(const Vec3d& p) const { return dot(p, a * p) + 2 * dot(b, p) + c; }
  void add(const PlaneQuadric& other) { *this = {a + other.a, b + other.b, c + other.c}; }
};

class Coarsener {
 public:
  Coarsener(Mesh& mesh, const CoarseningLimits& limits)
      : mesh_(mesh),
        limits_(limits),
        quadrics_(mesh.vertices.size()),
        around_(mesh.vertices.size()),
        removed_(mesh.triangles.size()) {
    for (std::int32_t index = 0; index < std::ssize(mesh.triangles); ++index) {
      const Triangle& triangle = mesh.triangles[index];
      const Vec3d area = area_vector(mesh, triangle);
      const Vec3d normal = length_squared(area) > 0 ? normalized(area) : Vec3d{};
      const double offset = -dot(normal, place(triangle[0]));
      for (const std::int32_t vertex : triangle) {
        quadrics_[vertex].add({outer(normal, normal), normal * offset, offset * offset});
        around_[vertex].push_back(index);
      }
    }
  }

  /// A vertex takes in at most one other in a pass, so that triangles grow evenly.
  std::size_t pass(double tolerance) {
    std::size_t count = 0;
    std::vector<bool> grew(around_.size());
    std::vector<std::pair<double, std::int32_t>> targets;
    for (std::int32_t vertex = 0; vertex < std::ssize(around_); ++vertex) {
      if (grew[vertex] || limits_.fixed[vertex]) continue;
      targets.clear();
      for (const std::int32_t triangle : around_[vertex]) {
        const std::int32_t other = corner_after(triangle, vertex);
        const double error = quadrics_[vertex].at(place(other));
        if (grew[other] || error > tolerance * tolerance) continue;
        targets.emplace_back(error + 1e-4 * length_squared(place(other) - place(vertex)), other);
      }
      std::ranges::sort(targets);
      const auto target = std::ranges::find_if(targets, [&](const auto& candidate) {
        return keeps_manifold(vertex, candidate.second) && keeps_shape(vertex, candidate.second);
      });
      if (target == targets.end()) continue;
      merge(vertex, target->second);
      grew[target->second] = true;
      ++count;
    }
    return count;
  }

  void finish() {
    Surface none;
    remove_triangles(mesh_, none, removed_);
    remove_unused_vertices(mesh_);
  }

 private:
  /// Relative to a point of the mesh, since a quadric loses digits far from its origin.
  Vec3d place(std::int32_t vertex) const {
    return to_double(mesh_.vertices[vertex]) - to_double(mesh_.vertices[0]);
  }

  std::int32_t corner_after(std::int32_t triangle, std::int32_t vertex) const {
    const auto [a, b, c] = mesh_.triangles[triangle];
    return a == vertex ? b : (b == vertex ? c : a);
  }

  /// The link condition: the ends of an edge share only the two neighbours across it.
  bool keeps_manifold(std::int32_t from, std::int32_t to) const {
    int shared = 0;
    for (const std::int32_t one : around_[from]) {
      for (const std::int32_t other : around_[to]) {
        if (corner_after(one, from) == corner_after(other, to)) ++shared;
      }
    }
    return shared == 2 && around_[from].size() + around_[to].size() > 6;
  }

  double longest_edge_squared(const Triangle& t) const {
    return max(
        max(length_squared(place(t[0]) - place(t[1])), length_squared(place(t[1]) - place(t[2]))),
        length_squared(place(t[2]) - place(t[0])));
  }

  /// No triangle turns far, grows too long or becomes a needle.
  bool keeps_shape(std::int32_t from, std::int32_t to) const {
    constexpr double least_cosine = 0.8;
    constexpr double least_height_over_length = 0.03;
    return std::ranges::all_of(around_[from], [&](std::int32_t index) {
      const Triangle& before = mesh_.triangles[index];
      Triangle after = before;
      std::ranges::replace(after, from, to);
      if (has_repeated_corner(after)) return true;
      const Vec3d old_area = area_vector(mesh_, before);
      const Vec3d new_area = area_vector(mesh_, after);
      const double longest = longest_edge_squared(after);
      const double old_slimness = length(old_area) / longest_edge_squared(before);
      return dot(old_area, new_area) > least_cosine * length(old_area) * length(new_area) &&
             length(new_area) >= longest * min(least_height_over_length, old_slimness) &&
             longest <= limits_.longest_edge * limits_.longest_edge;
    });
  }

  void merge(std::int32_t from, std::int32_t to) {
    for (const std::int32_t index : std::exchange(around_[from], {})) {
      Triangle& triangle = mesh_.triangles[index];
      std::ranges::replace(triangle, from, to);
      around_[to].push_back(index);
      if (!has_repeated_corner(triangle)) continue;
      removed_[index] = true;
      for (const std::int32_t corner : triangle) std::erase(around_[corner], index);
    }
    quadrics_[to].add(quadrics_[from]);
  }

  Mesh& mesh_;
  const CoarseningLimits& limits_;
  std::vector<PlaneQuadric> quadrics_;
  std::vector<std::vector<std::int32_t>> around_;  ///< The triangles at each vertex.
  std::vector<bool> removed_;
};

}  // namespace

void coarsen(Mesh& mesh, const CoarseningLimits& limits) {
  constexpr int max_passes = 40;
  Coarsener coarsener(mesh, limits);
  // What costs least goes first.
  for (const double share : {0.01, 0.3, 1.0}) {
    for (int pass = 0; pass < max_passes; ++pass) {
      if (coarsener.pass(share * limits.tolerance) == 0) break;
    }
  }
  coarsener.finish();
}

}  // namespace kiln
