// The vertex, edge or face of a core that best faces a direction.
#pragma once

#include "core/matrix.h"
#include "simulate/geometry/convex_core.h"

namespace kiln::collide {

/// A face with more corners is thinned out to this many.
inline constexpr int max_feature_points = 16;

/// A convex polygon, a segment or a point. There is room for the three edges of a triangle to clip
/// it.
struct Polygon {
  static constexpr int capacity = max_feature_points + 5;
  Vec3f points[capacity];
  int count;
};

struct Feature : Polygon {
  Vec3f normal;  ///< A face's outward normal; its points run counter-clockwise about it.
  /// A hull's other vertices that are almost as far out. Without them, a hull with a gently curved
  /// side would rock from one face to the next for ever.
  Polygon near_support;
};

KILN_INLINE int largest_axis(const Vec3f& magnitudes) {
  const int planar = int{magnitudes.y > magnitudes.x};
  return magnitudes.z > max(magnitudes.x, magnitudes.y) ? 2 : planar;
}

KILN_INLINE void box_face(const Vec3f& half, const Vec3f& d, Feature& face) {
  const int axis = largest_axis(abs(d));
  const Vec3f unit{float(axis == 0), float(axis == 1), float(axis == 2)};
  const float sign = dot(unit, d) < 0 ? -1.0F : 1.0F;
  face.normal = unit * sign;
  const Vec3f center = scaled(face.normal, half);
  const Vec3f u = scaled(Vec3f{unit.z, unit.x, unit.y}, half) * sign;
  const Vec3f v = scaled(Vec3f{unit.y, unit.z, unit.x}, half);
  face.points[0] = center + u + v;
  face.points[1] = center - u + v;
  face.points[2] = center - u - v;
  face.points[3] = center + u - v;
  face.count = 4;
}

/// Of the faces at the support vertex, the one whose scaled normal is nearest to `d`.
KILN_INLINE const HullFace& best_hull_face(const ConvexCore& hull, const Vec3f& d, int vertex,
                                           Vec3f& normal) {
  const LinkRange around = hull.vertices[vertex].faces;
  const std::uint16_t* faces = hull.links + around.first;
  const Vec3f s = hull.size;
  const bool uniform = s.x > 0 && s.x == s.y && s.x == s.z;
  const auto normal_of = [&](int face) {
    const Vec3f& n = hull.faces[face].normal;
    return uniform ? n : normalized(Vec3f{n.x / s.x, n.y / s.y, n.z / s.z});
  };
  int best = faces[0];
  float best_alignment = -2;
  for (int i = 0; i < around.count; ++i) {
    const float alignment = dot(normal_of(faces[i]), d);
    best = alignment > best_alignment ? faces[i] : best;
    best_alignment = max(alignment, best_alignment);
  }
  normal = normal_of(best);
  return hull.faces[best];
}

/// `face` is the hull's that best faces `d`.
KILN_INLINE void add_near_support(const ConvexCore& hull, const Vec3f& d, int vertex,
                                  Feature& face) {
  const float top = dot(core_vertex(hull, vertex), d);
  const float in_face = dot(face.points[0], face.normal) - 2e-5F * hull.outer_radius;
  const QuadPoints out = spread(scaled(d, hull.size));
  const QuadPoints off = spread(scaled(face.normal, hull.size));
  Polygon& near_support = face.near_support;
  float band = 0.05F * hull.inner_radius;
  for (int attempt = 0; attempt < 4; ++attempt, band *= 0.25F) {
    int found = 0;
    for (int b = 0; 4 * b < hull.vertex_count; ++b) {
      const QuadPoints vertices = block_vertices(hull.blocks[b]);
      const int near =
          less_bits(top - band, dot(vertices, out)) & less_bits(dot(vertices, off), in_face);
      for (int lane = 0; near >> lane != 0 && 4 * b + lane < hull.vertex_count; ++lane) {
        near_support.points[min(found, max_feature_points)] = core_vertex(hull, 4 * b + lane);
        found += near >> lane & 1;
      }
    }
    near_support.count = min(found, max_feature_points);
    if (found <= max_feature_points) return;
  }
}

KILN_ROUTINE void hull_face(const ConvexCore& hull, const Vec3f& d, int vertex, Feature& face) {
  const LinkRange range = best_hull_face(hull, d, vertex, face.normal).corners;
  const std::uint16_t* corners = hull.links + range.first;
  const int count = range.count;
  const bool mirrored = hull.size.x * hull.size.y * hull.size.z < 0;
  face.count = min(count, max_feature_points);
  int start = 0;  // A thinned face must keep the support vertex.
  while (count > max_feature_points && start + 1 < count && corners[start] != vertex) ++start;
  for (int i = 0; i < face.count; ++i) {
    const int k = count > max_feature_points ? (start + i * count / max_feature_points) % count : i;
    face.points[mirrored ? face.count - 1 - i : i] =
        scaled(hull.vertices[corners[k]].position, hull.size);
  }
  add_near_support(hull, d, vertex, face);
}

KILN_ROUTINE void triangle_face(const Vec3f* corners, const Vec3f& d, Feature& face) {
  const Vec3d origin = to_double(corners[0]);
  const Vec3d area = cross(to_double(corners[1]) - origin, to_double(corners[2]) - origin);
  const bool front = dot(area, to_double(d)) >= 0;
  const double size = length(area);
  face.normal = size > 0 ? to_float(area * ((front ? 1 : -1) / size)) : Vec3f{};
  face.points[0] = corners[0];
  face.points[1] = corners[front ? 1 : 2];
  face.points[2] = corners[front ? 2 : 1];
  face.count = 3;
}

/// An octagon on the rim of a cap, with a corner along the unit vector `heading`.
KILN_ROUTINE void cap_face(float radius, float z, const Vec3f& heading, Feature& face) {
  const float sign = z < 0 ? -1.0F : 1.0F;
  const Vec3f center{0, 0, z};
  const Vec3f u = heading * radius;
  const Vec3f v = Vec3f{-u.y, u.x, 0} * sign;
  const Vec3f spokes[4] = {u, (u + v) * 0.70710678F, v, (v - u) * 0.70710678F};
  for (int i = 0; i < 4; ++i) {
    face.points[i] = center + spokes[i];
    face.points[i + 4] = center - spokes[i];
  }
  face.normal = {0, 0, sign};
  face.count = 8;
}

/// The cap or the line along the side of a cylinder or cone. A tilted cap has a corner at its
/// lowest point. A level one has it towards the `other` shape if that is near the rim, and
/// otherwise along x, so that a resting shape keeps its points.
KILN_ROUTINE void revolved_feature(const ConvexCore& core, const Vec3f& d, const Vec3f& other,
                                   Feature& feature) {
  const float radius = core.size.x;
  const float half = core.size.z;
  const float tilt = sqrt(d.x * d.x + d.y * d.y);
  const float off_axis = sqrt(other.x * other.x + other.y * other.y);
  Vec3f heading{1, 0, 0};
  if (tilt > 2e-3F) {
    heading = {d.x / tilt, d.y / tilt, 0};
  } else if (off_axis > 0.7F * radius && off_axis < 1.3F * radius) {
    heading = {other.x / off_axis, other.y / off_axis, 0};
  }
  const bool cone = core.type == ShapeType::cone;
  const float on_side =
      cone ? (2 * half * tilt + radius * d.z) / sqrt(4 * half * half + radius * radius) : tilt;
  if ((cone ? -d.z : abs(d.z)) > on_side) {
    cap_face(radius, d.z < 0 ? -half : half, heading, feature);
    return;
  }
  feature.points[0] = heading * radius + Vec3f{0, 0, -half};
  feature.points[1] = heading * (cone ? 0.0F : radius) + Vec3f{0, 0, half};
  feature.count = 2;
}

/// The feature that faces the unit vector `d` and holds the support `vertex`. `other` is the centre
/// of the shape that it will meet. All are in the core's frame.
KILN_ROUTINE void support_feature(const ConvexCore& core, const Vec3f& d, int vertex,
                                  const Vec3f& other, Feature& feature) {
  feature.normal = {};
  feature.near_support.count = 0;
  if (core.type == ShapeType::hull) {
    hull_face(core, d, vertex, feature);
  } else if (core.type == ShapeType::box) {
    box_face(core.size, d, feature);
  } else if (core.type == ShapeType::mesh) {
    triangle_face(core.corners, d, feature);
  } else if (core.vertex_count > 0) {
    feature.points[0] = -core.size;
    feature.points[1] = core.size;
    feature.count = core.size.z > 0 ? 2 : 1;
  } else if (core.type == ShapeType::ellipsoid) {
    feature.points[0] = to_float(curved_support(core, to_double(d)));
    feature.count = 1;
  } else if (core.type == ShapeType::supported) {
    KILN_ON_HOST(supported_feature(core, d, feature));
  } else {
    revolved_feature(core, d, other, feature);
  }
}

KILN_INLINE void rotate_feature(const Mat3f& rotation, Feature& feature) {
  for (int i = 0; i < feature.count; ++i) feature.points[i] = rotation * feature.points[i];
  for (int i = 0; i < feature.near_support.count; ++i) {
    feature.near_support.points[i] = rotation * feature.near_support.points[i];
  }
  feature.normal = rotation * feature.normal;
}

}  // namespace kiln::collide
