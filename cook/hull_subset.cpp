// Grows a hull by the point that adds the most volume, then moves its vertices uphill.
//
// The growing hull only chooses points, so rounding can cost a little volume but never validity.
#include "cook/hull_subset.h"

#include <algorithm>
#include <numeric>

#include "cook/lists.h"
#include "cook/mesh.h"

namespace kiln {
namespace {

template <class Score>
std::int32_t highest_scoring_point(std::span<const Vec3d> points, const Score& score) {
  std::size_t best = 0;
  double best_score = score(points[0]);
  for (std::size_t i = 1; i < points.size(); ++i) {
    const double value = score(points[i]);
    if (value > best_score) {
      best = i;
      best_score = value;
    }
  }
  return static_cast<std::int32_t>(best);
}

struct GrowingFace {
  Triangle corners;
  Vec3d area;  ///< Twice the area, along the outward normal.
  double offset;

  /// Six times the volume of the tetrahedron that a point outside the face makes with it.
  [[nodiscard]] double gain(const Vec3d& point) const {
    return max(dot(area, point) - offset, 0.0);
  }
};

class GrowingHull {
 public:
  GrowingHull(std::span<const Vec3d> points, std::array<std::int32_t, 4> seed) : points_(points) {
    auto [a, b, c, d] = seed;
    const GrowingFace base = face(a, b, c);
    const double six_volumes = dot(base.area, points[d]) - base.offset;
    if (six_volumes > 0) std::swap(b, c);
    faces_ = {face(a, b, c), face(b, a, d), face(c, b, d), face(a, c, d)};
    least_gain_ = 1e-9 * abs(six_volumes);
  }

  /// Adds the best of `candidates` until the hull has `count` vertices or holds them all.
  void grow(std::vector<std::int32_t> candidates, std::size_t count) {
    std::vector<double> gains(candidates.size(), 0.0);
    added_ = faces_;
    removed_.clear();
    // A closed surface of F triangles has F / 2 + 2 vertices.
    for (std::size_t round = 0; faces_.size() / 2 + 2 < count && round < 2 * count; ++round) {
      update_gains(candidates, gains);
      if (candidates.empty()) return;
      const auto best = std::ranges::max_element(gains);
      insert(candidates[best - gains.begin()]);
    }
  }

  [[nodiscard]] std::vector<std::int32_t> vertices() const {
    std::vector<std::int32_t> result;
    for (const GrowingFace& f : faces_)
      result.insert(result.end(), f.corners.begin(), f.corners.end());
    sort_distinct(result);
    return result;
  }

  /// While the faces keep their corners, the volume is linear in each vertex, and its gradient is
  /// the area around that vertex. So the farthest point that way is the best place for it.
  [[nodiscard]] std::vector<std::int32_t> vertices_moved_uphill() const {
    std::vector<std::int32_t> chosen = vertices();
    std::vector<GrowingFace> faces = faces_;
    for (std::int32_t& vertex : chosen) {
      Vec3d gradient{};
      for (const GrowingFace& f : faces) {
        if (std::ranges::count(f.corners, vertex) > 0) gradient += f.area;
      }
      const std::int32_t best =
          highest_scoring_point(points_, [&](const Vec3d& p) { return dot(gradient, p); });
      if (dot(gradient, points_[best] - points_[vertex]) <= least_gain_) continue;
      for (GrowingFace& f : faces) {
        if (std::ranges::count(f.corners, vertex) == 0) continue;
        std::replace(f.corners.begin(), f.corners.end(), vertex, best);
        f = face(f.corners[0], f.corners[1], f.corners[2]);
      }
      vertex = best;
    }
    sort_distinct(chosen);
    return chosen;
  }

 private:
  [[nodiscard]] GrowingFace face(std::int32_t a, std::int32_t b, std::int32_t c) const {
    const Vec3d area = cross(points_[b] - points_[a], points_[c] - points_[a]);
    return {{a, b, c}, area, dot(area, points_[a])};
  }

  /// Accounts for the faces that last changed, and drops the candidates that are now inside.
  void update_gains(std::vector<std::int32_t>& candidates, std::vector<double>& gains) const {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Vec3d& point = points_[candidates[i]];
      double gain = gains[i];
      for (const GrowingFace& f : removed_) gain -= f.gain(point);
      for (const GrowingFace& f : added_) gain += f.gain(point);
      if (gain <= least_gain_) continue;
      candidates[kept] = candidates[i];
      gains[kept++] = gain;
    }
    candidates.resize(kept);
    gains.resize(kept);
  }

  [[nodiscard]] bool removed_has_edge(std::int32_t from, std::int32_t to) const {
    return std::ranges::any_of(removed_, [&](const GrowingFace& f) {
      const auto [a, b, c] = f.corners;
      return (a == from && b == to) || (b == from && c == to) || (c == from && a == to);
    });
  }

  void insert(std::int32_t point) {
    const auto is_visible = [&](const GrowingFace& f) {
      return f.gain(points_[point]) > 1e-4 * least_gain_;
    };
    removed_.clear();
    added_.clear();
    std::ranges::copy_if(faces_, std::back_inserter(removed_), is_visible);
    std::erase_if(faces_, is_visible);
    for (const GrowingFace& f : removed_) {
      for (int k = 0; k < 3; ++k) {
        const std::int32_t from = f.corners[k];
        const std::int32_t to = f.corners[(k + 1) % 3];
        if (!removed_has_edge(to, from)) added_.push_back(face(from, to, point));
      }
    }
    faces_.insert(faces_.end(), added_.begin(), added_.end());
  }

  std::span<const Vec3d> points_;
  std::vector<GrowingFace> faces_, added_, removed_;
  double least_gain_;
};

GrowingHull hull_of_subset(std::span<const Vec3d> points, const std::vector<std::int32_t>& subset) {
  std::array<std::int32_t, 4> seed = spanning_points(items_at(points, subset));
  for (std::int32_t& index : seed) index = subset[index];
  GrowingHull hull(points, seed);
  hull.grow(subset, subset.size());
  return hull;
}

}  // namespace

std::array<std::int32_t, 4> spanning_points(std::span<const Vec3d> points) {
  const auto farthest_from = [&](const Vec3d& from) {
    return highest_scoring_point(points, [&](const Vec3d& p) { return length_squared(p - from); });
  };
  const std::int32_t a = farthest_from(points[0]);
  const Vec3d origin = points[a];
  const std::int32_t b = farthest_from(origin);
  const Vec3d along = points[b] - origin;
  const std::int32_t c = highest_scoring_point(
      points, [&](const Vec3d& p) { return length_squared(cross(along, p - origin)); });
  const Vec3d normal = cross(along, points[c] - origin);
  const std::int32_t d =
      highest_scoring_point(points, [&](const Vec3d& p) { return abs(dot(normal, p - origin)); });
  return {a, b, c, d};
}

std::vector<std::int32_t> largest_hull_subset(std::span<const Vec3d> points, int count) {
  constexpr int uphill_rounds = 4;
  std::vector<std::int32_t> all(points.size());
  std::iota(all.begin(), all.end(), 0);
  GrowingHull hull(points, spanning_points(points));
  hull.grow(all, count);
  for (int round = 0; round < uphill_rounds; ++round) {
    const std::vector<std::int32_t> moved = hull.vertices_moved_uphill();
    if (moved == hull.vertices() || moved.size() < 4) break;
    hull = hull_of_subset(points, moved);
    hull.grow(all, count);
  }
  std::vector<std::int32_t> chosen = hull.vertices();
  chosen.resize(std::min<std::size_t>(chosen.size(), count));
  return chosen;
}

}  // namespace kiln
