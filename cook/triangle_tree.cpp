#include "cook/triangle_tree.h"

#include "cook/box_search.h"
#include "core/elementary.h"

namespace kiln {
namespace {

/// Positive from behind. Van Oosterom and Strackee 1983, "The Solid Angle of a Plane Triangle".
double triangle_solid_angle(const Corners& t, const Vec3d& point) {
  const Vec3d a = t[0] - point;
  const Vec3d b = t[1] - point;
  const Vec3d c = t[2] - point;
  const Vec3d l{length(a), length(b), length(c)};
  const double rise = dot(a, cross(b, c));
  const double run = l.x * l.y * l.z + dot(a, b) * l.z + dot(b, c) * l.x + dot(c, a) * l.y;
  if (abs(rise) >= 0.2 * run) return 2 * atan2(rise, run);
  const double x = rise / run;  // Most angles are small, and three terms give them to 1e-5.
  return 2 * x * (1 - x * x * (1.0 / 3 - x * x / 5));
}

}  // namespace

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

TriangleTree::TriangleTree(const Mesh& mesh) {
  if (mesh.triangles.empty()) return;
  std::vector<BoxTree::Item> items;
  for (const Triangle& triangle : mesh.triangles) {
    const auto [a, b, c] = triangles_.emplace_back(corners_of(mesh, triangle));
    items.push_back({{to_float(min(min(a, b), c)), to_float(max(max(a, b), c))},
                     static_cast<std::int32_t>(items.size())});
  }
  tree_.emplace(std::move(items));
  expansions_.resize(tree_->nodes().size());
  expand(0);
}

void TriangleTree::expand(std::int32_t node) {
  const BoxTree::Node& own = tree_->nodes()[node];
  const Boundsd box{to_double(own.box.low), to_double(own.box.high)};
  Expansion& sum = expansions_[node];
  sum = {.center = box.center(), .far_squared = length_squared(box.size())};
  const auto add = [&](const Expansion& part) {
    sum.area += part.area;
    sum.moment = sum.moment + part.moment + outer(part.center - sum.center, part.area);
  };
  if (own.child == 0) {
    for (const BoxTree::Item& item : tree_->items(own)) {
      add({.center = centroid_of(triangles_[item.id]), .area = vector_area(triangles_[item.id])});
    }
    return;
  }
  for (const std::int32_t child : {own.child, own.child + 1}) {
    expand(child);
    add(expansions_[child]);
  }
}

std::optional<TriangleTree::Contact> TriangleTree::nearest(const Vec3d& point, double reach) const {
  std::pair<double, std::int32_t> best{reach * reach, -1};
  const auto distance = [&](std::int32_t id) { return distance_squared(triangles_[id], point); };
  if (tree_) find_nearest_item(*tree_, point, distance, best);
  if (best.second < 0) return std::nullopt;
  const Corners& triangle = triangles_[best.second];
  return Contact{best.second, point_at(triangle, nearest_weights(triangle, point))};
}

std::optional<TriangleTree::Contact> TriangleTree::first_crossing(const Vec3d& from,
                                                                  const Vec3d& to) const {
  std::optional<Contact> first;
  double least = 2;
  for_each_near_segment(from, to, [&](std::int32_t id) {
    const double fraction = crossing_fraction(triangles_[id], from, to).value_or(least);
    if (fraction >= least) return;
    least = fraction;
    first = Contact{id, from + (to - from) * fraction};
  });
  return first;
}

double TriangleTree::solid_angle(std::int32_t node, const Vec3d& point) const {
  const Expansion& far = expansions_[node];
  const Vec3d r = far.center - point;
  if (const double r2 = length_squared(r); r2 > far.far_squared) {
    return (dot(far.area, r) + trace(far.moment) - 3 * dot(r, far.moment * r) / r2) /
           (r2 * sqrt(r2));
  }
  const BoxTree::Node& own = tree_->nodes()[node];
  if (own.child != 0) return solid_angle(own.child, point) + solid_angle(own.child + 1, point);
  double angle = 0;
  for (const BoxTree::Item& item : tree_->items(own))
    angle += triangle_solid_angle(triangles_[item.id], point);
  return angle;
}

double TriangleTree::winding_number(const Vec3d& point) const {
  return tree_ ? solid_angle(0, point) / (4 * pi) : 0;
}

}  // namespace kiln
