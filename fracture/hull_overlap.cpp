#include "fracture/hull_overlap.h"

#include <algorithm>
#include <limits>

#include "cook/hull_estimate.h"
#include "cook/polyhedron.h"

namespace kiln {
namespace {

Polyhedron hull_polyhedron(const ConvexHull& hull) {
  std::vector<std::int32_t> faces;
  for (std::int32_t f = 0; f < std::ssize(hull.faces); ++f) {
    faces.insert(faces.end(), hull.faces[f].corners.size() - 2, f);
  }
  return polyhedron_of(hull_mesh(hull), faces);
}

double convex_volume(const Polyhedron& shape) {
  if (shape.empty()) return 0;
  return estimate_hull_volume(shape.vertices, 1e-5 * max_component(shape.bounds().size()));
}

Polyhedron trimmed_to(Polyhedron shape, const HalfSpace& keep) {
  clip(shape, keep, -1, 0);
  return shape;
}

double depth_behind(const ConvexFace& face, const ConvexHull& other) {
  double lowest = std::numeric_limits<double>::infinity();
  for (const Vec3d& vertex : other.vertices) lowest = min(lowest, dot(face.normal, vertex));
  return face.offset - lowest;
}

bool has_parting_face(const ConvexHull& hull, const ConvexHull& other, double margin) {
  return std::ranges::any_of(
      hull.faces, [&](const ConvexFace& face) { return depth_behind(face, other) <= margin; });
}

/// Planes that keep `a`, across the few faces of either that the other passes least far.
std::vector<HalfSpace> parting_candidates(const ConvexHull& a, const ConvexHull& b) {
  constexpr std::size_t most_normals = 5;
  std::vector<std::pair<double, HalfSpace>> slabs;  // The depth, and the plane that keeps all of a.
  slabs.reserve(a.faces.size() + b.faces.size());
  for (const ConvexFace& face : a.faces) {
    slabs.emplace_back(depth_behind(face, b), HalfSpace{face.normal, face.offset});
  }
  for (const ConvexFace& face : b.faces) {
    const double depth = depth_behind(face, a);
    slabs.emplace_back(depth, HalfSpace{-face.normal, depth - face.offset});
  }
  std::ranges::sort(slabs, {},
                    [](const auto& slab) { return std::pair{slab.first, slab.second.key()}; });
  std::vector<HalfSpace> planes;
  for (const auto& [depth, plane] : std::span(slabs).first(most_normals)) {
    for (const double share : {0.0, 0.5, 1.0}) {
      planes.push_back({plane.normal, plane.offset - share * depth});
    }
  }
  return planes;
}

}  // namespace

double overlap_volume(const ConvexHull& a, const ConvexHull& b, double margin) {
  if (has_parting_face(a, b, margin) || has_parting_face(b, a, margin)) return 0;
  Polyhedron common = hull_polyhedron(a);
  std::int32_t label = 0;
  for (const ConvexFace& face : b.faces) {
    clip(common, {face.normal, face.offset - margin}, --label, 0);
  }
  return convex_volume(common);
}

void trim_apart(ConvexHull& a, ConvexHull& b, int max_vertices) {
  constexpr double least_share = 0.2;
  const Polyhedron shape_a = hull_polyhedron(a);
  const Polyhedron shape_b = hull_polyhedron(b);
  const double volume_a = hull_volume(a);
  const double volume_b = hull_volume(b);
  HalfSpace best;
  double most_left = 0;
  for (const HalfSpace& plane : parting_candidates(a, b)) {
    const double left_a = convex_volume(trimmed_to(shape_a, plane));
    const double left_b = convex_volume(trimmed_to(shape_b, plane.opposite()));
    if (left_a + left_b > most_left && min(left_a / volume_a, left_b / volume_b) > least_share) {
      most_left = left_a + left_b;
      best = plane;
    }
  }
  if (most_left == 0) return;
  a = convex_hull(trimmed_to(shape_a, best).vertices, max_vertices);
  b = convex_hull(trimmed_to(shape_b, best.opposite()).vertices, max_vertices);
}

}  // namespace kiln
