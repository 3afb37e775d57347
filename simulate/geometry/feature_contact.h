// A manifold from the normal between two cores: their facing features, clipped along that normal.
#pragma once

#include "simulate/geometry/core_pair.h"
#include "simulate/geometry/face_overlap.h"

namespace kiln::collide {

using FeatureOutline = Outline<max_feature_points / 4>;

/// `axes` are the contact's in the polygon's frame, and `origin` is B's there.
KILN_INLINE void make_outline(const Polygon& polygon, const Vec3f& normal, const Mat3f& axes,
                              const Vec3f& origin, FeatureOutline& outline) {
  outline.count = polygon.count;
  outline.normal = axes * normal;
  outline.offset = dot(normal, polygon.points[0] - origin);
  const auto corner = [&](int i) -> const Vec3f& {
    return polygon.points[i * int{i < polygon.count}];
  };
  int b = 0;
  do {
    const Vec3f& p = corner(4 * b);
    const Vec3f& q = corner(4 * b + 1);
    const Vec3f& r = corner(4 * b + 2);
    const Vec3f& s = corner(4 * b + 3);
    const QuadPoints corners =
        QuadPoints{{p.x, q.x, r.x, s.x}, {p.y, q.y, r.y, s.y}, {p.z, q.z, r.z, s.z}} -
        spread(origin);
    outline.corners[b] = {dot(spread(axes.x), corners), dot(spread(axes.y), corners),
                          dot(spread(axes.z), corners)};
  } while (++b < outline.blocks());
}

/// Adds the two ends of the stretch along which two segments lie side by side. `radius` is that of
/// the curve on which one would roll off the other.
KILN_ROUTINE void clip_side_by_side(const Vec3f* a, const Vec3f* b, float radius,
                                    const ContactFrame& frame, Candidates& out) {
  const Vec3f along_a = a[1] - a[0];
  const Vec3f along_b = b[1] - b[0];
  const float span = length_squared(along_a);
  const float run = dot(along_a, along_b);
  if (!(run * run > 0.9F * span * length_squared(along_b))) return;
  const float start = dot(b[0] - a[0], along_a);
  const float ends[2] = {-start / run, (span - start) / run};
  if (max(ends[0], ends[1]) <= 0 || min(ends[0], ends[1]) >= 1) return;
  for (const float end : ends) {
    const float t = clamp(end, 0.0F, 1.0F);
    const Vec3f on_b = b[0] + along_b * t;
    const Vec3f offset = on_b - (a[0] + along_a * ((start + run * t) / span));
    const float height = dot(offset, frame.normal);
    const float aside = length_squared(offset - frame.normal * height);
    if (aside < 0.005F * radius * radius) frame.add(on_b, height + aside / (2 * radius), out);
  }
}

/// The radius of curvature of a core's side [m]. A cone counts as thin, as it is at its tip.
KILN_INLINE float side_radius(const ConvexCore& core) {
  if (core.type == ShapeType::cylinder) return core.size.x;
  if (core.type == ShapeType::supported) return 0.5F * core.inner_radius;
  return core.type == ShapeType::cone ? 0.05F * core.size.x : 0.0F;
}

/// The frame of a contact across `gap`, with its normal in B's frame.
KILN_INLINE ContactFrame contact_frame(const CorePair& pair, const Gap& gap, float max_distance) {
  return {to_float(transposed_times(pair.rotation, gap.normal)),
          pair.b.margin,
          pair.margins(),
          static_cast<float>(gap.distance),
          max_distance,
          pair.slop()};
}

/// The features of two cores that face each other across a gap, each in its own core's frame.
struct FacingFeatures {
  Feature a, b;

  KILN_ROUTINE FacingFeatures(const CorePair& pair, const Gap& gap) {
    support_feature(pair.a, to_float(gap.normal), gap.vertex_a, to_float(pair.position), a);
    support_feature(pair.b, -to_float(transposed_times(pair.rotation, gap.normal)), gap.vertex_b,
                    -to_float(transposed_times(pair.rotation, pair.position)), b);
  }

  /// Whether they are two faces within 0.01 rad of each other and of the gap's normal.
  KILN_INLINE bool lie_flat(const CorePair& pair, const Gap& gap) const {
    constexpr double parallel = 0.99995;
    const Vec3d normal = to_double(a.normal);
    return min(dot(normal, gap.normal), -dot(normal, pair.rotation * to_double(b.normal))) >
           parallel;
  }
};

/// Adds the points, in B's frame, where the features face each other along the gap's normal.
KILN_ROUTINE void add_feature_points(const CorePair& pair, const Gap& gap,
                                     const FacingFeatures& features, const ContactFrame& frame,
                                     Candidates& out) {
  const Mat3f rotation = to_float(pair.rotation);
  const Vec3f position = to_float(pair.position);
  const Feature& a = features.a;
  const Feature& b = features.b;
  const auto in_b = [&](const Vec3f& in_a) { return transposed_times(rotation, in_a - position); };
  if (a.count == 1 || b.count == 1) {
    frame.add(b.count == 1 ? b.points[0] : in_b(a.points[0]) + frame.normal * frame.least,
              frame.least, out);
    return;
  }
  if (a.count == 2 && b.count == 2) {
    const Vec3f ends[2] = {in_b(a.points[0]), in_b(a.points[1])};
    const float radius = side_radius(pair.a) + side_radius(pair.b) + frame.margins;
    clip_side_by_side(ends, b.points, radius, frame, out);
    return;
  }
  const Mat3f axes = axes_about(to_float(gap.normal));
  const Mat3f axes_in_b = axes * rotation;
  FeatureOutline faces[2];
  make_outline(a, a.normal, axes, position, faces[0]);
  make_outline(b, b.normal, axes_in_b, {}, faces[1]);
  // A is often much the larger, and a large polygon makes the more precise reference face.
  const int reference = int{faces[0].normal.z <= -0.7F * faces[1].normal.z};
  if (faces[reference].normal.z * (reference == 0 ? 1.0F : -1.0F) < 0.2F) return;
  FaceOverlap<max_feature_points / 4> overlap(frame, axes_in_b, out);
  overlap.add(faces[reference], faces[1 - reference]);

  for (int side = 0; side < 2; ++side) {
    const Polygon& near_support = (side == 0 ? a : b).near_support;
    if (near_support.count == 0) continue;
    FeatureOutline points;
    make_outline(near_support, {}, side == 0 ? axes : axes_in_b, side == 0 ? position : Vec3f{},
                 points);
    overlap.add_covered_corners(points, faces[1 - side]);
    out.uneven = true;
  }
}

/// Adds the feature points, and the gap's own point if none of them is as deep.
KILN_INLINE void add_gap_points(const CorePair& pair, const Gap& gap,
                                const FacingFeatures& features, const ContactFrame& frame,
                                Candidates& out) {
  add_feature_points(pair, gap, features, frame, out);
  if (out.count > 0 && out.deepest <= frame.least - frame.margins + frame.slop) return;
  frame.add(to_float(transposed_times(pair.rotation, to_double(gap.on_b))), frame.least, out);
}

}  // namespace kiln::collide
