// Penetration depth by the expanding polytope algorithm (EPA), within the Minkowski difference.
// van den Bergen 2001, "Proximity Queries and Penetration Depth Computation on 3D Game Objects".
#pragma once

#include "simulate/geometry/simplex.h"

namespace kiln::collide {

class ExpandingPolytope {
 public:
  static constexpr int max_points = 40;
  static constexpr int max_faces = 2 * max_points - 4;

  struct Face {
    Vec3d inward;  ///< Unit.
    double depth;  ///< Distance from the origin to its plane [m].
    std::uint8_t corners[3];
  };

  KILN_ROUTINE explicit ExpandingPolytope(const Simplex& tetrahedron) {
    for (int i = 0; i < 4; ++i) points_[i] = tetrahedron.points[i];
    const Vec3d& apex = points_[3].offset;
    const double volume =
        dot(cross(points_[0].offset - apex, points_[1].offset - apex), points_[2].offset - apex);
    interior_ = (points_[0].offset + points_[1].offset + points_[2].offset + apex) * 0.25;
    const int first = volume > 0 ? 0 : 1;
    const int second = 1 - first;
    add_face(first, second, 3);
    add_face(second, 2, 3);
    add_face(2, first, 3);
    add_face(second, first, 2);
  }

  KILN_INLINE const Face& nearest_face() const {
    int best = 0;
    double depth = faces_[0].depth;
    for (int f = 1; f < face_count_; ++f) {
      best = faces_[f].depth < depth ? f : best;
      depth = min(faces_[f].depth, depth);
    }
    return faces_[best];
  }

  /// Adds a point. Faces that it lies in to within rounding can fold the surface over, and then a
  /// coarser or finer `tolerance` usually agrees with itself. Returns false if none does.
  KILN_ROUTINE bool expand(const DifferencePoint& point, double tolerance) {
    if (point_count_ == max_points) return false;
    points_[point_count_] = point;
    const double shares[3] = {1e-5, 0.5, -0.01};
    for (const double share : shares) {
      if (!replace_visible_faces(share * tolerance)) continue;
      ++point_count_;
      return true;
    }
    return false;
  }

  /// Of the faces as near as `face` and parallel to it, the one over the origin.
  KILN_ROUTINE Simplex triangle_over_origin(const Face& face, double tolerance) const {
    Simplex best{{points_[face.corners[0]]}, {1}, 1};
    double best_weight = -1e300;
    for (int f = 0; f < face_count_; ++f) {
      const Face& other = faces_[f];
      if (other.depth > face.depth + tolerance || dot(other.inward, face.inward) < 0.9999) continue;
      const DifferencePoint& a = points_[other.corners[0]];
      const DifferencePoint& b = points_[other.corners[1]];
      const DifferencePoint& c = points_[other.corners[2]];
      const Vec3d normal = cross(b.offset - a.offset, c.offset - a.offset);
      const Vec3d w = projection_weights(a.offset, b.offset, c.offset, normal);
      const double weight = min_component(w) / length_squared(normal);
      if (!(weight > best_weight)) continue;
      best_weight = weight;
      best = {{a, b, c}, {max(w.x, 0.0), max(w.y, 0.0), max(w.z, 0.0)}, 3};
    }
    return best;
  }

 private:
  /// Puts a fan from the new point in place of the faces that it is more than `height` above.
  /// Changes nothing and returns false if the surface would tear or fold.
  KILN_ROUTINE bool replace_visible_faces(double height) {
    const Vec3d& point = points_[point_count_].offset;
    std::uint8_t visible[max_faces + 1];
    int visible_count = 0;
    for (int f = 0; f < face_count_; ++f) {
      visible[visible_count] = static_cast<std::uint8_t>(f);
      visible_count += int{dot(faces_[f].inward, point) + faces_[f].depth < -height};
    }
    std::uint64_t heads[max_points];  // For each tail, the edges of the visible faces.
    for (int p = 0; p < point_count_; ++p) heads[p] = 0;
    for (int v = 0; v < visible_count; ++v) {
      const std::uint8_t* corners = faces_[visible[v]].corners;
      for (int k = 0; k < 3; ++k) heads[corners[k]] |= std::uint64_t{1} << corners[next_corner(k)];
    }

    const int old_count = face_count_;
    const int most = old_count + min(visible_count + 2, max_points);
    bool sound = true;
    for (int v = 0; v < visible_count && sound; ++v) {
      const std::uint8_t* corners = faces_[visible[v]].corners;
      for (int k = 0; k < 3 && sound; ++k) {
        const int head = corners[next_corner(k)];
        if ((heads[head] >> corners[k] & 1) != 0) continue;
        sound = face_count_ < most && add_face(corners[k], head, point_count_);
      }
    }
    if (!sound || face_count_ < old_count + 3) {
      face_count_ = old_count;
      return false;
    }
    for (int v = visible_count - 1; v >= 0; --v) faces_[visible[v]] = faces_[--face_count_];
    return true;
  }

  /// Returns whether the face has the polytope on its inner side.
  KILN_INLINE bool add_face(int a, int b, int c) {
    const Vec3d& origin = points_[a].offset;
    const Vec3d normal = cross(points_[b].offset - origin, points_[c].offset - origin);
    const double area = length(normal);
    const Vec3d inward = normal * (area > 0 ? 1 / area : 0.0);
    faces_[face_count_++] = {
        inward,
        area > 0 ? -dot(inward, origin) : 1e300,
        {static_cast<std::uint8_t>(a), static_cast<std::uint8_t>(b), static_cast<std::uint8_t>(c)}};
    return dot(inward, interior_ - origin) > 0;
  }

  DifferencePoint points_[max_points];
  Face faces_[max_faces + max_points];  ///< With room for a fan on trial.
  Vec3d interior_;
  int point_count_ = 4;
  int face_count_ = 0;
};

/// A unit vector square to a simplex of at most three points, as near to `hint` as that allows.
KILN_ROUTINE Vec3d direction_off(const Simplex& simplex, const Vec3d& hint) {
  if (simplex.count == 1) return hint;
  const Vec3d edge = simplex.points[1].offset - simplex.points[0].offset;
  if (simplex.count == 3) {
    const Vec3d normal = cross(edge, simplex.points[2].offset - simplex.points[0].offset);
    return normalized(dot(normal, hint) < 0 ? -normal : normal);
  }
  const Vec3d along = normalized(edge);
  const Vec3d across = hint - along * dot(hint, along);
  return length_squared(across) > 1e-6 ? normalized(across) : perpendicular(along);
}

/// Completes `gap` from a simplex that holds the origin, and leaves the nearest triangle there.
/// `hint` is a unit guess of the normal. Returns whether the depth converged; if not, the normal is
/// the best that was tried.
KILN_ROUTINE bool run_epa(const CorePair& pair, const Vec3d& hint, Simplex& simplex, Gap& gap) {
  const double tolerance = pair.tolerance();
  gap = {hint, -1e300};
  const auto probe = [&](const Vec3d& normal) {
    const DifferencePoint lowest = lowest_point(pair, normal);
    const double distance = dot(normal, lowest.offset);
    if (distance > gap.distance) gap = {normal, distance, {}, lowest.vertex_a, lowest.vertex_b};
    return lowest;
  };
  if (simplex.count < 4) gap.on_b = simplex.nearest_on_b();
  const Vec3f touch = gap.on_b;
  while (simplex.count < 4) {
    const DifferencePoint lowest = probe(direction_off(simplex, hint));
    if (!(gap.distance < -tolerance)) {
      gap.on_b = touch;
      return true;
    }
    simplex.add(lowest);
  }

  ExpandingPolytope polytope(simplex);
  for (;;) {
    const ExpandingPolytope::Face face = polytope.nearest_face();
    const DifferencePoint lowest = probe(face.inward);
    const bool converged = -dot(face.inward, lowest.offset) - face.depth <= tolerance;
    if (!converged && polytope.expand(lowest, tolerance)) continue;
    if (converged) {
      gap = {face.inward, dot(face.inward, lowest.offset), {}, lowest.vertex_a, lowest.vertex_b};
    }
    simplex = polytope.triangle_over_origin(face, tolerance);
    gap.on_b = simplex.nearest_on_b();
    return converged;
  }
}

}  // namespace kiln::collide
