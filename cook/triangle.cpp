#include "cook/triangle.h"

#include <limits>

namespace kiln {

Vec3d nearest_weights(const Corners& t, const Vec3d& point) {
  const Vec3d normal = vector_area(t);
  Vec3d weights{};
  for (int k = 0; k < 3; ++k) {
    weights[k] = dot(normal, cross(t[(k + 1) % 3] - point, t[(k + 2) % 3] - point));
  }
  const double sum = weights.x + weights.y + weights.z;
  if (min_component(weights) >= 0 && sum > 0) return weights / sum;

  double least = std::numeric_limits<double>::infinity();
  for (int k = 0; k < 3; ++k) {
    const Vec3d edge = t[(k + 1) % 3] - t[k];
    const double span = length_squared(edge);
    const double along = span > 0 ? clamp(dot(point - t[k], edge) / span, 0.0, 1.0) : 0;
    const double distance = length_squared(t[k] + edge * along - point);
    if (distance >= least) continue;
    least = distance;
    weights = {};
    weights[k] = 1 - along;
    weights[(k + 1) % 3] = along;
  }
  return weights;
}

double distance_squared(const Corners& t, const Vec3d& point) {
  return length_squared(point_at(t, nearest_weights(t, point)) - point);
}

std::optional<double> crossing_fraction(const Corners& t, const Vec3d& from, const Vec3d& to) {
  const Vec3d normal = vector_area(t);
  const double start = dot(from - t[0], normal);
  const double end = dot(to - t[0], normal);
  if ((start > 0) == (end > 0)) return std::nullopt;
  Vec3d sides{};
  for (int k = 0; k < 3; ++k) sides[k] = dot(to - from, cross(t[k] - from, t[(k + 1) % 3] - from));
  if (min_component(sides) < 0 && max_component(sides) > 0) return std::nullopt;
  return start / (start - end);
}

std::vector<Vec3d> spread_points(const Corners& t, double spacing) {
  const Vec3d lengths{length(t[1] - t[0]), length(t[2] - t[1]), length(t[0] - t[2])};
  const int shortest = lengths.x == min_component(lengths) ? 0 : (lengths.y <= lengths.z ? 1 : 2);
  // Rows run parallel to the shortest edge, so that a needle needs few points.
  const Vec3d& apex = t[(shortest + 2) % 3];
  const Vec3d to_base = t[shortest] - apex;
  const Vec3d base = t[(shortest + 1) % 3] - t[shortest];
  const int rows = 1 + static_cast<int>(max_component(lengths) / spacing);
  std::vector<Vec3d> points;
  for (int row = 0; row < rows; ++row) {
    const double down = (row + 2.0 / 3) / rows;
    const int columns = 1 + static_cast<int>(lengths[shortest] * down / spacing);
    for (int column = 0; column < columns; ++column) {
      points.push_back(apex + (to_base + base * ((column + 0.5) / columns)) * down);
    }
  }
  return points;
}

}  // namespace kiln
