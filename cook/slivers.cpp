// A degenerate triangle with three distinct corners has one of them on its longest edge. Splitting
// the neighbours across that edge at that corner makes it redundant, and moves no point of the
// surface. Where that would join two vertices twice, or make another sliver, a corner is moved by
// the least that float32 allows instead.
#include "cook/slivers.h"

#include <algorithm>
#include <cfloat>
#include <queue>

#include "cook/adjacency.h"
#include "cook/mesh_edit.h"

namespace kiln {
namespace {

bool is_sliver(const Mesh& mesh, const Triangle& t) {
  return is_degenerate(mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]);
}

class SliverMender {
 public:
  SliverMender(Mesh& mesh, Surface& surface, const std::vector<std::int32_t>& slivers)
      : mesh_(mesh),
        surface_(surface),
        removed_(mesh.triangles.size()),
        list_of_(mesh.vertices.size(), -1) {
    for (const std::int32_t t : slivers) {
      for (const std::int32_t corner : mesh.triangles[t]) {
        if (list_of_[corner] >= 0) continue;
        list_of_[corner] = static_cast<std::int32_t>(lists_.size());
        lists_.emplace_back();
      }
      enqueue(t);
    }
    for (std::int32_t t = 0; t < std::ssize(mesh.triangles); ++t) {
      for (const std::int32_t corner : mesh.triangles[t]) note_corner(corner, t);
    }
  }

  void run() {
    // Splits replace an edge by shorter ones, so they end; the budget covers ties in rounding.
    for (auto splits_left = 8 * std::ssize(queue_); !queue_.empty(); --splits_left) {
      const std::int32_t t = queue_.top().second;
      queue_.pop();
      if (removed_[t] || !is_sliver(mesh_, mesh_.triangles[t])) continue;
      removed_[t] = (splits_left > 0 && make_redundant(t)) || !nudge_a_corner(t);
    }
    remove_triangles(mesh_, surface_, removed_);
  }

 private:
  /// The squared length, and the half-edge.
  std::pair<double, std::int32_t> longest_edge(std::int32_t t) const {
    std::pair<double, std::int32_t> longest{-1, 0};
    for (std::int32_t edge = 3 * t; edge < 3 * t + 3; ++edge) {
      const Vec3d start = to_double(mesh_.vertices[edge_start(mesh_.triangles, edge)]);
      const Vec3d end = to_double(mesh_.vertices[edge_end(mesh_.triangles, edge)]);
      longest = std::max(longest, std::pair{length_squared(end - start), edge});
    }
    return longest;
  }

  void enqueue(std::int32_t t) { queue_.emplace(longest_edge(t).first, t); }

  void note_corner(std::int32_t vertex, std::int32_t t) {
    if (list_of_[vertex] >= 0) lists_[list_of_[vertex]].push_back(t);
  }

  std::size_t valence(std::int32_t vertex) const {
    return list_of_[vertex] >= 0 ? lists_[list_of_[vertex]].size() : SIZE_MAX;
  }

  /// The half-edges between two vertices, one of which is a corner of a sliver, but for `except`'s.
  std::vector<std::int32_t> edges_between(std::int32_t a, std::int32_t b,
                                          std::int32_t except) const {
    std::vector<std::int32_t> edges;
    for (const std::int32_t t : lists_[list_of_[valence(a) <= valence(b) ? a : b]]) {
      if (t == except || removed_[t]) continue;
      for (std::int32_t edge = 3 * t; edge < 3 * t + 3; ++edge) {
        const std::int32_t start = edge_start(mesh_.triangles, edge);
        const std::int32_t end = edge_end(mesh_.triangles, edge);
        if ((start == a && end == b) || (start == b && end == a)) edges.push_back(edge);
      }
    }
    return edges;
  }

  /// Whether the sliver can now go without opening the mesh.
  bool make_redundant(std::int32_t t) {
    const std::int32_t edge = longest_edge(t).second;
    const std::int32_t a = edge_start(mesh_.triangles, edge);
    const std::int32_t b = edge_end(mesh_.triangles, edge);
    const std::int32_t middle = edge_apex(mesh_.triangles, edge);
    if (edges_between(a, middle, t).empty() && edges_between(b, middle, t).empty()) return true;
    const std::vector<std::int32_t> across = edges_between(a, b, t);
    const auto can_split = [&](std::int32_t other) {
      const std::int32_t apex = edge_apex(mesh_.triangles, other);
      if (apex == middle || !edges_between(middle, apex, t).empty()) return false;
      if (list_of_[apex] >= 0 && is_sliver(mesh_, mesh_.triangles[other / 3])) return true;
      return !is_sliver(mesh_, {a, middle, apex}) && !is_sliver(mesh_, {middle, b, apex});
    };
    if (!std::ranges::all_of(across, can_split)) return false;
    for (const std::int32_t other : across) split(other, middle);
    return true;
  }

  void split(std::int32_t edge, std::int32_t vertex) {
    const std::int32_t first = edge / 3;
    const auto second = static_cast<std::int32_t>(mesh_.triangles.size());
    std::erase(lists_[list_of_[edge_end(mesh_.triangles, edge)]], first);
    split_triangle(mesh_, surface_, edge, vertex);
    removed_.push_back(false);
    note_corner(vertex, first);
    for (const std::int32_t corner : mesh_.triangles[second]) note_corner(corner, second);
    for (const std::int32_t part : {first, second}) {
      if (is_sliver(mesh_, mesh_.triangles[part])) enqueue(part);
    }
  }

  bool nudge_a_corner(std::int32_t t) {
    constexpr int max_doublings = 8;
    const auto [squared_length, edge] = longest_edge(t);
    for (int doublings = 0; doublings < max_doublings; ++doublings) {
      for (const int k : {2, 0, 1}) {
        const std::int32_t vertex = mesh_.triangles[t][(edge + k) % 3];
        const double reach =
            max<double>(max_component(abs(mesh_.vertices[vertex])), sqrt(squared_length));
        if (nudge(t, vertex, static_cast<float>(reach * FLT_EPSILON * (1 << doublings))))
          return true;
      }
    }
    return false;
  }

  /// Moves a vertex along an axis, if that gives sliver `t` an area and takes none from the others.
  bool nudge(std::int32_t t, std::int32_t vertex, float step) {
    std::vector<std::int32_t> sound = {t};
    for (const std::int32_t other : lists_[list_of_[vertex]]) {
      if (!removed_[other] && !is_sliver(mesh_, mesh_.triangles[other])) sound.push_back(other);
    }
    const Vec3f origin = mesh_.vertices[vertex];
    for (int direction = 0; direction < 6; ++direction) {
      mesh_.vertices[vertex][direction / 2] += direction % 2 == 0 ? step : -step;
      const auto is_flat = [&](std::int32_t s) { return is_sliver(mesh_, mesh_.triangles[s]); };
      if (std::ranges::none_of(sound, is_flat)) return true;
      mesh_.vertices[vertex] = origin;
    }
    return false;
  }

  Mesh& mesh_;
  Surface& surface_;
  std::vector<bool> removed_;
  std::vector<std::int32_t> list_of_;             ///< For each corner of a sliver, else -1.
  std::vector<std::vector<std::int32_t>> lists_;  ///< The triangles at such a vertex.
  std::priority_queue<std::pair<double, std::int32_t>> queue_;  ///< Longest first.
};

/// Parts made of nothing but slivers close no surface, so they go whole.
void remove_parts_without_area(Mesh& mesh, Surface& surface) {
  const Components parts = components_by_vertex(mesh.triangles);
  std::vector<bool> has_area(parts.count);
  for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
    const std::int32_t part = parts.of_triangle[t];
    if (!has_area[part]) has_area[part] = !is_sliver(mesh, mesh.triangles[t]);
  }
  std::vector<bool> marked(mesh.triangles.size());
  for (std::size_t t = 0; t < marked.size(); ++t) marked[t] = !has_area[parts.of_triangle[t]];
  remove_triangles(mesh, surface, marked);
}

std::vector<std::int32_t> find_slivers(const Mesh& mesh) {
  std::vector<std::int32_t> slivers;
  for (std::int32_t t = 0; t < std::ssize(mesh.triangles); ++t) {
    if (is_sliver(mesh, mesh.triangles[t])) slivers.push_back(t);
  }
  return slivers;
}

}  // namespace

bool is_degenerate(const Vec3f& a, const Vec3f& b, const Vec3f& c) {
  const Vec3f ab = b - a;
  const Vec3f ac = c - a;
  const float normal = length_squared(cross(ab, ac));
  const float size = length_squared(ab) + length_squared(ac);
  if (normal > 1e-10F * size * size + 1e-30F) return false;  // Far above any rounding error.
  const Vec3d wide = to_double(a);
  return normal == 0 || length_squared(cross(c - b, a - b)) == 0 ||
         length_squared(cross(a - c, b - c)) == 0 ||
         length_squared(cross(to_double(b) - wide, to_double(c) - wide)) == 0;
}

std::int64_t mend_slivers(Mesh& mesh, Surface& surface) {
  const std::int64_t count = std::ssize(find_slivers(mesh));
  if (count == 0) return 0;
  remove_parts_without_area(mesh, surface);
  SliverMender(mesh, surface, find_slivers(mesh)).run();
  return count;
}

}  // namespace kiln
