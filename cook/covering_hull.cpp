#include "cook/covering_hull.h"

#include <algorithm>

#include "cook/boxes.h"
#include "cook/mass.h"
#include "cook/polyhedron.h"

namespace kiln {
namespace {

struct CoverLimit {
  Triangle corners;
  Vec3d weights;
  double multiplier = 0;

  [[nodiscard]] double load(const std::vector<double>& t) const {
    return weights.x * t[corners[0]] + weights.y * t[corners[1]] + weights.z * t[corners[2]];
  }
};

/// One for each point outside `inner`, whose vertices are measured from its centre.
std::vector<CoverLimit> cover_limits(const Meshd& inner, const std::vector<Vec3d>& points,
                                     const Vec3d& center) {
  std::vector<CoverLimit> limits(points.size(), {.weights = {-1e300, 0, 0}});
  for (const Triangle& triangle : inner.triangles) {
    const Mat3d corners = transposed(Mat3d{inner.vertices[triangle[0]], inner.vertices[triangle[1]],
                                           inner.vertices[triangle[2]]});
    if (determinant(corners) <= 0) continue;
    const Mat3d to_weights = inverse(corners);
    for (std::size_t p = 0; p < points.size(); ++p) {
      const Vec3d weights = to_weights * (points[p] - center);
      if (min_component(weights) > min_component(limits[p].weights))
        limits[p] = {triangle, weights};
    }
  }
  std::erase_if(limits, [](const CoverLimit& limit) {
    return limit.weights.x + limit.weights.y + limit.weights.z <= 1 + 1e-9;
  });
  return limits;
}

std::vector<double> least_pushes(std::vector<CoverLimit> limits, std::size_t vertex_count) {
  constexpr int sweeps = 60;
  constexpr double farthest_push = 0.05;  // Only a hull of very few vertices comes near it.
  std::vector<double> t(vertex_count, 1);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (CoverLimit& limit : limits) {
      const double step =
          max((limit.load(t) - 1) / length_squared(limit.weights), -limit.multiplier);
      limit.multiplier += step;
      for (int k = 0; k < 3; ++k) t[limit.corners[k]] -= step * limit.weights[k];
    }
  }
  for (double& value : t) value = clamp(value, farthest_push, 1.0);
  // Lowering a t breaks no other limit, so one pass settles what the sweeps left.
  for (const CoverLimit& limit : limits) {
    const double load = max(limit.load(t), 1.0);
    for (const std::int32_t corner : limit.corners) t[corner] /= load;
  }
  return t;
}

/// Starts from the best hull on a subset of the vertices, and pushes each of its vertices away from
/// the centre, from v to v / t. A point that is b1 v1 + b2 v2 + b3 v3 in the cone of a triangle is
/// then covered if b1 t1 + b2 t2 + b3 t3 <= 1. These limits are linear, and Hildreth's method finds
/// the t nearest to 1 that meets them.
ConvexHull pushed_out_cover(const ConvexHull& hull, int max_vertices) {
  Meshd inner = hull_mesh(convex_hull(hull.vertices, max_vertices));
  const Vec3d center = mass_properties(inner).center;
  for (Vec3d& vertex : inner.vertices) vertex -= center;
  const std::vector<double> t =
      least_pushes(cover_limits(inner, hull.vertices, center), inner.vertices.size());
  for (std::size_t v = 0; v < t.size(); ++v) inner.vertices[v] = center + inner.vertices[v] / t[v];
  return convex_hull(inner.vertices, max_vertices);
}

/// Planes the bounding box down by the hull's faces, the deepest cut first. Flat sides stay where
/// they are, which suits machined parts.
ConvexHull planed_box_cover(const ConvexHull& hull, int max_vertices) {
  const Boundsd box = box_of_points(hull.vertices);
  const double tolerance = 1e-7 * max_component(box.size());
  Polyhedron shape = box_polyhedron(box);
  for (std::int32_t label = 0; label < max_vertices; ++label) {
    HalfSpace deepest;
    double depth = 2 * tolerance;
    for (const ConvexFace& face : hull.faces) {
      for (const Vec3d& vertex : shape.vertices) {
        const double height = dot(face.normal, vertex) - face.offset;
        if (height <= depth) continue;
        depth = height;
        deepest = {face.normal, face.offset};
      }
    }
    Polyhedron planed = shape;
    if (!clip(planed, deepest, label, tolerance) || std::ssize(planed.vertices) > max_vertices)
      break;
    shape = std::move(planed);
  }
  return convex_hull(shape.vertices, max_vertices);
}

}  // namespace

ConvexHull covering_hull(const ConvexHull& hull, int max_vertices) {
  if (max_vertices == 0 || std::ssize(hull.vertices) <= max(max_vertices, 4)) return hull;
  ConvexHull pushed = pushed_out_cover(hull, max_vertices);
  if (max_vertices < 8) return pushed;
  ConvexHull planed = planed_box_cover(hull, max_vertices);
  return hull_volume(planed) < hull_volume(pushed) ? planed : pushed;
}

}  // namespace kiln
