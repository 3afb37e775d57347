// Garland and Heckbert 1997, "Surface Simplification Using Quadric Error Metrics", with the link
// condition of Dey et al. 1999, "Topology Preserving Edge Contraction". meshoptimizer lacks that
// condition, and pinches closed meshes into non-manifold ones.
#include "cook/simplify.h"

#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "cook/adjacency.h"
#include "cook/mass.h"
#include "cook/mesh_edit.h"
#include "cook/slivers.h"

namespace kiln {
namespace {

/// A weighted sum of squared distances to planes: x^T a x + 2 b^T x + c.
struct ErrorQuadric {
  Mat3d a{};
  Vec3d b{};
  double c = 0;

  static ErrorQuadric of_plane(const Vec3d& normal, const Vec3d& point, double weight) {
    const double d = -dot(normal, point);
    return {outer(normal, normal) * weight, normal * (d * weight), d * d * weight};
  }
  ErrorQuadric operator+(const ErrorQuadric& q) const { return {a + q.a, b + q.b, c + q.c}; }
  double at(const Vec3d& x) const { return dot(x, a * x + b * 2) + c; }

  /// A weak pull towards `near` settles the directions that the planes leave free.
  Vec3d lowest_point(const Vec3d& near) const {
    const double scale = 1 / trace(a);
    return near - inverse(a * scale + Mat3d::identity() * 1e-4) * ((a * near + b) * scale);
  }
};

/// What a collapse must keep to. The limits loosen only when no collapse meets them.
struct CollapseLimits {
  std::size_t valence;
  double least_cosine;  ///< Between a triangle's normals before and after.
};

class EdgeCollapser {
 public:
  explicit EdgeCollapser(Mesh& mesh)
      : mesh_(mesh), origin_(to_double(bounds_of(mesh).center())), quadrics_(mesh.vertices.size()) {
    constexpr double border_weight = 10;
    const EdgeRings rings = edge_rings(mesh.triangles);
    for (std::int32_t edge = 0; edge < std::ssize(rings); ++edge) {
      const Vec3d area = area_vector(mesh, mesh.triangles[edge / 3]);
      const std::int32_t a = edge_start(mesh.triangles, edge);
      const std::int32_t b = edge_end(mesh.triangles, edge);
      quadrics_[a] =
          quadrics_[a] + ErrorQuadric::of_plane(normalized(area), position(a), length(area));
      if (rings[edge] != edge && rings[rings[edge]] == edge) continue;
      const Vec3d along = position(b) - position(a);
      const auto wall = ErrorQuadric::of_plane(normalized(cross(along, normalized(area))),
                                               position(a), border_weight * length_squared(along));
      quadrics_[a] = quadrics_[a] + wall;
      quadrics_[b] = quadrics_[b] + wall;
    }
  }

  /// Tries each edge, and each new one, once. Returns whether any collapsed.
  bool sweep(std::int64_t target, const CollapseLimits& limits) {
    start_sweep();
    std::int64_t left = std::ssize(mesh_.triangles);
    while (left > target && !queue_.empty()) {
      const auto [cost, a, b, age] = queue_.top();
      queue_.pop();
      if (age != changes_[a] + changes_[b] || fans_[a].size() + fans_[b].size() > limits.valence)
        continue;
      const Vec3f point = best_place(a, b).second;
      if (!keeps_topology(a, b) || !keeps_shape(a, b, point, limits) ||
          !keeps_shape(b, a, point, limits))
        continue;
      left -= collapse(a, b, point);
      for (const std::int32_t other : neighbours(a)) enqueue(a, other);
    }
    return std::erase_if(mesh_.triangles, has_repeated_corner) > 0;
  }

 private:
  Vec3d position(std::int32_t vertex) const { return to_double(mesh_.vertices[vertex]) - origin_; }

  void start_sweep() {
    fans_.assign(mesh_.vertices.size(), {});
    changes_.assign(mesh_.vertices.size(), 0);
    on_border_.assign(mesh_.vertices.size(), false);
    queue_ = {};
    const EdgeRings rings = edge_rings(mesh_.triangles);
    for (std::int32_t edge = 0; edge < std::ssize(rings); ++edge) {
      const std::int32_t a = edge_start(mesh_.triangles, edge);
      const std::int32_t b = edge_end(mesh_.triangles, edge);
      fans_[a].push_back(edge / 3);
      if (rings[edge] == edge || rings[rings[edge]] != edge) on_border_[a] = on_border_[b] = true;
      if (rings[edge] <= edge) enqueue(a, b);
    }
  }

  /// The error and the place of the vertex that would replace an edge.
  std::pair<double, Vec3f> best_place(std::int32_t a, std::int32_t b) const {
    const ErrorQuadric sum = quadrics_[a] + quadrics_[b];
    // Where the surface is flat, short edges go first, which keeps the triangles in shape.
    const double unrest = 1e-9 * trace(sum.a) * length_squared(position(a) - position(b));
    const std::int32_t end = sum.at(position(a)) <= sum.at(position(b)) ? a : b;
    const Vec3d lowest = sum.lowest_point((position(a) + position(b)) / 2);
    if (sum.at(position(end)) <= sum.at(lowest) + unrest)
      return {sum.at(position(end)) + unrest, mesh_.vertices[end]};
    return {sum.at(lowest) + unrest, to_float(lowest + origin_)};
  }

  void enqueue(std::int32_t a, std::int32_t b) {
    queue_.emplace(static_cast<float>(best_place(a, b).first), a, b, changes_[a] + changes_[b]);
  }

  bool has_corner(std::int32_t t, std::int32_t vertex) const {
    const auto [a, b, c] = mesh_.triangles[t];
    return a == vertex || b == vertex || c == vertex;
  }

  /// The sides opposite `vertex` in its triangles, but for those that `except` is a corner of.
  std::vector<std::pair<std::int32_t, std::int32_t>> far_sides(std::int32_t vertex,
                                                               std::int32_t except) const {
    std::vector<std::pair<std::int32_t, std::int32_t>> sides;
    sides.reserve(fans_[vertex].size());
    for (const std::int32_t t : fans_[vertex]) {
      if (has_repeated_corner(mesh_.triangles[t]) || has_corner(t, except)) continue;
      const auto [a, b, c] = mesh_.triangles[t];
      sides.emplace_back(std::minmax({a == vertex ? c : a, b == vertex ? c : b}));
    }
    std::ranges::sort(sides);
    return sides;
  }

  std::vector<std::int32_t> neighbours(std::int32_t vertex) const {
    std::vector<std::int32_t> found;
    found.reserve(3 * fans_[vertex].size());
    for (const std::int32_t t : fans_[vertex]) {
      const Triangle& corners = mesh_.triangles[t];
      if (!has_repeated_corner(corners)) found.insert(found.end(), corners.begin(), corners.end());
    }
    std::erase(found, vertex);
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  template <class Item>
  static std::ptrdiff_t count_shared(const std::vector<Item>& one, const std::vector<Item>& other) {
    return std::ranges::count_if(
        one, [&](const Item& item) { return std::ranges::binary_search(other, item); });
  }

  bool keeps_topology(std::int32_t a, std::int32_t b) const {
    const std::ptrdiff_t on_edge = std::ranges::count_if(fans_[a], [&](std::int32_t t) {
      return has_corner(t, b) && !has_repeated_corner(mesh_.triangles[t]);
    });
    if (on_edge == 0 || (on_edge == 2 && on_border_[a] && on_border_[b])) return false;
    return count_shared(neighbours(a), neighbours(b)) == on_edge &&
           count_shared(far_sides(a, b), far_sides(b, a)) == 0;
  }

  bool keeps_shape(std::int32_t moved, std::int32_t other, const Vec3f& point,
                   const CollapseLimits& limits) const {
    return std::ranges::all_of(fans_[moved], [&](std::int32_t t) {
      const Triangle& corners = mesh_.triangles[t];
      if (has_repeated_corner(corners) || has_corner(t, other)) return true;
      const auto at = [&](int k) {
        return corners[k] == moved ? point : mesh_.vertices[corners[k]];
      };
      const Vec3d before = area_vector(mesh_, corners);
      const Vec3d after =
          cross(to_double(at(1)) - to_double(at(0)), to_double(at(2)) - to_double(at(0)));
      return !is_degenerate(at(0), at(1), at(2)) &&
             dot(before, after) > limits.least_cosine * length(before) * length(after);
    });
  }

  /// Moves `b` onto `a`. Returns how many triangles that leaves with a repeated corner.
  std::int64_t collapse(std::int32_t a, std::int32_t b, const Vec3f& point) {
    std::int64_t removed = 0;
    for (const std::int32_t t : std::exchange(fans_[b], {})) {
      Triangle& corners = mesh_.triangles[t];
      if (has_repeated_corner(corners)) continue;
      removed += has_corner(t, a) ? 1 : 0;
      std::ranges::replace(corners, b, a);
      fans_[a].push_back(t);
    }
    std::erase_if(fans_[a],
                  [&](std::int32_t t) { return has_repeated_corner(mesh_.triangles[t]); });
    mesh_.vertices[a] = point;
    quadrics_[a] = quadrics_[a] + quadrics_[b];
    on_border_[a] = on_border_[a] || on_border_[b];
    ++changes_[a];
    ++changes_[b];
    return removed;
  }

  Mesh& mesh_;
  Vec3d origin_;
  std::vector<ErrorQuadric> quadrics_;
  std::vector<std::vector<std::int32_t>>
      fans_;                           ///< The triangles at a vertex; some have collapsed.
  std::vector<std::int32_t> changes_;  ///< Tells a stale entry of the queue.
  std::vector<bool> on_border_;
  /// The error, the ends of the edge, and the sum of their `changes_`.
  using Entry = std::tuple<float, std::int32_t, std::int32_t, std::int32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace

Mesh simplify_mesh(Mesh mesh, std::int64_t max_triangles) {
  EdgeCollapser collapser(mesh);
  for (const CollapseLimits limits : {CollapseLimits{256, 0.2}, CollapseLimits{SIZE_MAX, -0.5}}) {
    while (std::ssize(mesh.triangles) > max_triangles && collapser.sweep(max_triangles, limits)) {
    }
  }
  remove_unused_vertices(mesh);
  return mesh;
}

}  // namespace kiln
