#include "cook/triangle_tree.h"

#include "cook/box_search.h"
#include "cook/boxes.h"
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
  const Boundsd box = to_double(own.box);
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
