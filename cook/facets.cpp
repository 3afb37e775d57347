#include "cook/facets.h"

#include <utility>

namespace kiln {
namespace {

/// The heights of the corners over a plane, with those within `tolerance` of it set to zero.
Vec3d facet_heights(const Corners& f, const Vec3d& origin, const Vec3d& normal, double tolerance) {
  Vec3d heights{};
  for (int k = 0; k < 3; ++k) {
    const double height = dot(f[k] - origin, normal);
    heights[k] = abs(height) > tolerance ? height : 0;
  }
  return heights;
}

/// Where along `line` a facet meets the plane over which its corners have these heights.
std::pair<double, double> facet_span(const Corners& f, const Vec3d& heights, const Vec3d& line) {
  std::pair<double, double> span{1e300, -1e300};
  for (int k = 0; k < 3; ++k) {
    const int next = (k + 1) % 3;
    if (heights[k] * heights[next] > 0 || heights[k] == heights[next]) continue;
    const double at =
        dot(f[k] + (f[next] - f[k]) * (heights[k] / (heights[k] - heights[next])), line);
    span = {min(span.first, at), max(span.second, at)};
  }
  return span;
}

/// For facets in one plane: whether `other` lies wholly outside an edge of `f`.
bool has_separating_edge(const Corners& f, const Corners& other, double tolerance) {
  for (int k = 0; k < 3; ++k) {
    const Vec3d inward = normalized(cross(facet_normal(f), f[(k + 1) % 3] - f[k]));
    if (max_component(facet_heights(other, f[k], inward, tolerance)) <= 0) return true;
  }
  return false;
}

}  // namespace

bool facets_cross(const Corners& a, const Corners& b, double tolerance) {
  const Vec3d normal_a = facet_normal(a);
  const Vec3d normal_b = facet_normal(b);
  const Vec3d heights_a = facet_heights(a, b[0], normal_b, tolerance);
  if (heights_a == Vec3d{}) {
    return dot(normal_a, normal_b) > 0.99 && !has_separating_edge(a, b, tolerance) &&
           !has_separating_edge(b, a, tolerance);
  }
  const Vec3d heights_b = facet_heights(b, a[0], normal_a, tolerance);
  const auto straddles = [](const Vec3d& h) {
    return min_component(h) < 0 && max_component(h) > 0;
  };
  if (!straddles(heights_a) || !straddles(heights_b)) return false;
  const Vec3d line = normalized(cross(normal_a, normal_b));
  const auto [low_a, high_a] = facet_span(a, heights_a, line);
  const auto [low_b, high_b] = facet_span(b, heights_b, line);
  return min(high_a, high_b) - max(low_a, low_b) > tolerance;
}

bool ray_up_hits(const Corners& f, const Vec3d& point) {
  bool is_under = false;
  for (int k = 0; k < 3; ++k) {
    Vec3d low = f[k] - point;
    Vec3d high = f[(k + 1) % 3] - point;
    if (low.y > high.y) std::swap(low, high);
    if (low.y <= 0 && high.y > 0 && low.x * high.y > high.x * low.y) is_under = !is_under;
  }
  const Vec3d normal = cross(f[1] - f[0], f[2] - f[0]);
  return is_under && dot(f[0] - point, normal) * normal.z > 0;
}

}  // namespace kiln
