// Brute-force geometry in double, which shares no code with simulate/geometry/.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "cook/convex_hull.h"
#include "core/pose.h"
#include "simulate/geometry/shape.h"

namespace kiln::reference {

inline double distance_to_segment(const Vec3d& p, const Vec3d& a, const Vec3d& b) {
  const double t = a == b ? 0 : std::clamp(dot(p - a, b - a) / length_squared(b - a), 0.0, 1.0);
  return length(p - a - (b - a) * t);
}

inline double distance_to_triangle(const Vec3d& p, const Vec3d& a, const Vec3d& b, const Vec3d& c) {
  const Vec3d n = cross(b - a, c - a);
  if (dot(cross(b - a, p - a), n) > 0 && dot(cross(c - b, p - b), n) > 0 &&
      dot(cross(a - c, p - c), n) > 0) {
    return std::abs(dot(p - a, n)) / length(n);
  }
  return std::min(
      {distance_to_segment(p, a, b), distance_to_segment(p, b, c), distance_to_segment(p, c, a)});
}

inline double signed_distance_to_hull(const Vec3d& p, const ConvexHull& hull) {
  double height = -1e300;
  for (const ConvexFace& face : hull.faces) {
    height = std::max(height, dot(face.normal, p) - face.offset);
  }
  if (height <= 0) return height;
  double nearest = 1e300;
  for (const ConvexFace& face : hull.faces) {
    if (dot(face.normal, p) < face.offset) continue;
    for (std::size_t k = 2; k < face.corners.size(); ++k) {
      nearest = std::min(nearest, distance_to_triangle(p, hull.vertices[face.corners[0]],
                                                       hull.vertices[face.corners[k - 1]],
                                                       hull.vertices[face.corners[k]]));
    }
  }
  return nearest;
}

/// The nearest point is a^2 p / (a^2 + t), axis by axis, for the t that puts it on the surface.
inline double signed_distance_to_ellipsoid(const Vec3d& point, const Vec3d& a) {
  const Vec3d p = max(abs(point), a * 1e-7);
  const auto ratios = [&](double t) {
    return Vec3d{a.x * p.x / (a.x * a.x + t), a.y * p.y / (a.y * a.y + t),
                 a.z * p.z / (a.z * a.z + t)};
  };
  double low = -min_component(a) * min_component(a);
  double high = max_component(a) * length(p);
  for (int i = 0; i < 70; ++i) {
    const double middle = (low + high) / 2;
    (length_squared(ratios(middle)) > 1 ? low : high) = middle;
  }
  return std::copysign(length(scaled(ratios(high), a) - p), high);
}

/// A convex shape, with the vertices of its core if that is not curved.
struct Solid {
  Shape shape;
  std::vector<Vec3d> points;
  ConvexHull hull;  ///< Set for a box or a hull.
  Posed pose = Posed::identity();

  /// The largest dot(direction, x) over the solid, for a unit direction.
  [[nodiscard]] double reach(const Vec3d& direction) const {
    const Vec3d d = unrotate(pose.orientation, direction);
    const Vec3d s = to_double(shape.size);
    const double rim = s.x * std::hypot(d.x, d.y);
    double core = -1e300;
    for (const Vec3d& p : points) core = std::max(core, p.x * d.x + p.y * d.y + p.z * d.z);
    if (shape.type == ShapeType::cylinder) core = rim + s.z * std::abs(d.z);
    if (shape.type == ShapeType::cone) core = std::max(rim - s.z * d.z, s.z * d.z);
    if (shape.type == ShapeType::ellipsoid) core = length(scaled(s, d));
    return core + shape.margin + dot(direction, pose.position);
  }

  [[nodiscard]] double signed_distance(const Vec3d& point) const {
    const Vec3d p = untransform(pose, point);
    const Vec3d s = to_double(shape.size);
    if (shape.type == ShapeType::plane) return p.z;
    if (!hull.faces.empty()) return signed_distance_to_hull(p, hull) - shape.margin;
    if (!points.empty()) return distance_to_segment(p, points[0], points.back()) - shape.margin;
    if (shape.type == ShapeType::ellipsoid)
      return signed_distance_to_ellipsoid(p, s) - shape.margin;
    const Vec3d q{std::hypot(p.x, p.y), 0, p.z};
    const double top = shape.type == ShapeType::cone ? 0 : s.x;
    const double nearest = std::min({distance_to_segment(q, {0, 0, -s.z}, {s.x, 0, -s.z}),
                                     distance_to_segment(q, {s.x, 0, -s.z}, {top, 0, s.z}),
                                     distance_to_segment(q, {top, 0, s.z}, {0, 0, s.z})});
    const bool inside = std::abs(q.z) < s.z && q.x < s.x + (top - s.x) * (q.z + s.z) / (2 * s.z);
    return (inside ? -nearest : nearest) - shape.margin;
  }
};

/// The width of the empty slab between two solids. Its maximum is their signed distance.
inline double gap_along(const Solid& a, const Solid& b, const Vec3d& normal) {
  if (a.shape.type == ShapeType::plane) return -b.reach({0, 0, -1});
  return -a.reach(normal) - b.reach(-normal);
}

/// Tries directions all over the sphere, and then around the best in ever smaller steps.
inline double searched_distance(const Solid& a, const Solid& b) {
  Vec3d best{0, 0, 1};
  double widest = gap_along(a, b, best);
  const auto consider = [&](const Vec3d& direction) {
    const double gap = gap_along(a, b, direction);
    if (gap > widest) best = direction;
    widest = std::max(widest, gap);
  };
  constexpr int samples = 200;
  constexpr double golden_angle = 2.399963229728653;
  for (int i = 0; i < samples; ++i) {
    const double z = (2 * i + 1.0) / samples - 1;
    const double ring = std::sqrt(1 - z * z);
    consider({ring * std::cos(golden_angle * i), ring * std::sin(golden_angle * i), z});
  }
  for (int i = 0; i < samples; ++i) {
    const Vec3d u = perpendicular(best);
    const Vec3d aside =
        u * std::cos(golden_angle * i) + cross(best, u) * std::sin(golden_angle * i);
    consider(normalized(best + aside * (0.3 * std::pow(0.96, i))));
  }
  return widest;
}

/// Exact for polyhedra, from the hull of all differences of vertices; otherwise a close lower
/// bound.
inline double signed_distance(const Solid& a, const Solid& b) {
  if (a.shape.type == ShapeType::plane) return gap_along(a, b, {0, 0, 1});
  std::vector<Vec3d> differences;
  for (const Vec3d& p : a.points) {
    for (const Vec3d& q : b.points) {
      differences.push_back(transform(b.pose, q) - transform(a.pose, p));
    }
  }
  if (differences.size() <= 4) return searched_distance(a, b);
  const ConvexHull hull = convex_hull(differences);
  if (hull.thickened) return searched_distance(a, b);
  return signed_distance_to_hull({}, hull) - a.shape.margin - b.shape.margin;
}

}  // namespace kiln::reference
