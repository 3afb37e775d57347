// The part of a simplex that lies nearest to the origin.
#pragma once

#include <cassert>

#include "simulate/geometry/core_pair.h"

namespace kiln::collide {

struct Simplex {
  DifferencePoint points[4];
  double weights[3];  ///< Barycentric weights of the nearest point; they need not sum to 1.
  int count;

  KILN_INLINE void add(const DifferencePoint& point) {
    assert(count < 4);
    points[count++] = point;
  }

  /// For at most three points.
  KILN_INLINE Vec3f nearest_on_b() const {
    Vec3d sum = to_double(points[0].on_b) * weights[0];
    double total = weights[0];
    for (int i = 1; i < count; ++i) {
      sum += to_double(points[i].on_b) * weights[i];
      total += weights[i];
    }
    return to_float(sum * (1 / total));
  }
};

/// A vertex, edge or triangle of a simplex, with its point nearest to the origin.
struct SubSimplex {
  Vec3d direction;  ///< Towards that point, of any length. Cross products keep it square to edges.
  double distance_squared;
  double weights[3];
  int indices[3];
  int count;
};

KILN_INLINE SubSimplex nearest_on_edge(const Simplex& simplex, int i, int j) {
  const Vec3d& a = simplex.points[i].offset;
  const Vec3d& b = simplex.points[j].offset;
  const Vec3d edge = b - a;
  const double weight_a = dot(b, edge);
  const double weight_b = -dot(a, edge);
  if (weight_a <= 0) return {b, length_squared(b), {1}, {j}, 1};
  if (weight_b <= 0) return {a, length_squared(a), {1}, {i}, 1};
  const Vec3d moment = cross(a, edge);
  return {cross(edge, moment),
          length_squared(moment) / (weight_a + weight_b),
          {weight_a, weight_b},
          {i, j},
          2};
}

/// The barycentric weights of the origin's projection, for `normal` = (b - a) x (c - a).
KILN_INLINE Vec3d projection_weights(const Vec3d& a, const Vec3d& b, const Vec3d& c,
                                     const Vec3d& normal) {
  const Vec3d across = cross(normal, a);
  const double weight_b = dot(across, a - c);
  const double weight_c = dot(across, b - a);
  return {length_squared(normal) - weight_b - weight_c, weight_b, weight_c};
}

KILN_ROUTINE SubSimplex nearest_on_triangle(const Simplex& simplex, int i, int j, int k) {
  const Vec3d& a = simplex.points[i].offset;
  const Vec3d& b = simplex.points[j].offset;
  const Vec3d& c = simplex.points[k].offset;
  const Vec3d normal = cross(b - a, c - a);
  const Vec3d w = projection_weights(a, b, c, normal);
  if (min_component(w) > 0) {
    const double height = dot(normal, a);
    return {normal * (height < 0 ? -1.0 : 1.0),
            height * height / length_squared(normal),
            {w.x, w.y, w.z},
            {i, j, k},
            3};
  }
  SubSimplex best{a, 1e300, {1}, {i}, 1};
  const auto try_edge = [&](int from, int to) {
    const SubSimplex edge = nearest_on_edge(simplex, from, to);
    if (edge.distance_squared < best.distance_squared) best = edge;
  };
  if (w.x <= 0) try_edge(j, k);
  if (w.y <= 0) try_edge(i, k);
  if (w.z <= 0) try_edge(i, j);
  return best;
}

/// The last point was added on the origin's side of the others, so only its faces can be nearest.
/// The count is 4 if the origin is inside.
KILN_ROUTINE SubSimplex nearest_on_tetrahedron(const Simplex& simplex) {
  const Vec3d& apex = simplex.points[3].offset;
  SubSimplex best{{}, 1e300, {}, {}, 4};
  for (int i = 0; i < 3; ++i) {
    const int j = next_corner(i);
    const Vec3d normal = cross(simplex.points[i].offset - apex, simplex.points[j].offset - apex);
    const double inward = dot(normal, simplex.points[3 - i - j].offset - apex);
    if (inward * dot(normal, apex) < 0) continue;
    const SubSimplex face = nearest_on_triangle(simplex, i, j, 3);
    if (face.distance_squared < best.distance_squared) best = face;
  }
  return best;
}

/// Keeps only the part nearest to the origin, or all four points if they enclose it.
KILN_INLINE SubSimplex reduce_simplex(Simplex& simplex) {
  const Vec3d& first = simplex.points[0].offset;
  const SubSimplex part = simplex.count == 3   ? nearest_on_triangle(simplex, 0, 1, 2)
                          : simplex.count == 2 ? nearest_on_edge(simplex, 0, 1)
                          : simplex.count == 1
                              ? SubSimplex{first, length_squared(first), {1}, {0}, 1}
                              : nearest_on_tetrahedron(simplex);
  if (part.count < simplex.count) {
    // Only a triangle from a tetrahedron's last face lists its points out of order.
    const DifferencePoint second = simplex.points[part.indices[1]];
    simplex.points[0] = simplex.points[part.indices[0]];
    simplex.points[1] = second;
    simplex.points[2] = simplex.points[part.indices[2]];
    simplex.count = part.count;
  }
  for (int i = 0; i < 3; ++i) simplex.weights[i] = part.weights[i];
  return part;
}

}  // namespace kiln::collide
