// A manifold from the normal between two cores: their facing features, clipped along that normal.
#pragma once

#include "simulate/collide/clip.h"
#include "simulate/collide/core_pair.h"

namespace kiln::collide {

/// What turns points between the cores into points between the rounded shapes.
struct ContactFrame {
  Vec3f normal;  ///< From A to B.
  float margin_b;
  float margins;
  float least;  ///< No point is deeper than the gap itself, though clipping with slop may say so.
  float max_distance;
  float slop;

  KILN_INLINE void add(const Vec3f& on_core_b, float core_distance, Candidates& out) const {
    out.add(on_core_b - normal * margin_b, max(core_distance, least) - margins, max_distance);
  }
};

/// Adds the part of `incident` that lies over the face `reference`. Returns whether it was cut.
KILN_HOST_DEVICE inline bool clip_to_face(const Feature& reference, Feature& incident,
                                          bool reference_is_a, const ContactFrame& frame,
                                          Candidates& out) {
  const Vec3f up = reference_is_a ? frame.normal : -frame.normal;
  Clipper clipper(incident);
  for (int i = 0, previous = reference.count - 1; i < reference.count; previous = i++) {
    const Vec3f outward = cross(reference.points[i] - reference.points[previous], up);
    clipper.keep_below(outward, dot(outward, reference.points[i]),
                       frame.slop * max_component(abs(outward)));
  }
  const Vec3f slope = reference.normal * (1 / dot(reference.normal, up));
  const float offset = dot(slope, reference.points[0]);
  const Polygon& kept = clipper.result();
  for (int i = 0; i < kept.count; ++i) {
    const float distance = dot(slope, kept.points[i]) - offset;
    frame.add(reference_is_a ? kept.points[i] : kept.points[i] - up * distance, distance, out);
  }
  return clipper.has_cut();
}

/// Adds the two ends of the stretch along which two segments lie side by side. `radius` is that of
/// the curve on which one would roll off the other.
KILN_HOST_DEVICE inline void clip_side_by_side(const Vec3f* a, const Vec3f* b, float radius,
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

/// A cone counts as thin, since it is at its tip.
KILN_INLINE float side_radius(const ConvexCore& core) {
  if (core.type == ShapeType::cylinder) return core.size.x;
  return core.type == ShapeType::cone ? 0.05F * core.size.x : 0.0F;
}

/// Adds the points where the features of the pair face each other along the gap's normal, in the
/// pair's frame. Returns whether they are sure to be distinct. If either feature is one point, sets
/// the gap's point from it, since that is more precise than the search's.
KILN_HOST_DEVICE inline bool add_feature_points(const CorePair& pair, const Mat3f& rotation,
                                                const ContactFrame& frame, Gap& gap,
                                                Candidates& out) {
  const Vec3f position = to_float(pair.position);
  const Vec3f& normal = frame.normal;
  Feature a;
  Feature b;
  support_feature(pair.a, normal, gap.vertex_a, position, a);
  support_feature(pair.b, -transposed_times(rotation, normal), gap.vertex_b,
                  -transposed_times(rotation, position), b);
  for (int i = 0; i < a.count; ++i) a.points[i] -= position;
  rotate_feature(rotation, b);
  if (a.count == 1 || b.count == 1) {
    gap.on_b = b.count == 1 ? b.points[0] : a.points[0] + normal * static_cast<float>(gap.distance);
    return true;
  }
  if (a.count == 2 && b.count == 2) {
    const float radius = side_radius(pair.a) + side_radius(pair.b) + frame.margins;
    clip_side_by_side(a.points, b.points, radius, frame, out);
    return false;
  }
  // A is often much the larger, and a large polygon makes the more precise knife.
  const float facing_a = dot(a.normal, normal);
  const float facing_b = -dot(b.normal, normal);
  if (max(facing_a, facing_b) < 0.2F) return true;
  const bool by_a = facing_a > 0.7F * facing_b;
  return !clip_to_face(by_a ? a : b, by_a ? b : a, by_a, frame, out) && (by_a ? b : a).count == 2;
}

KILN_INLINE void rotate_manifold_back(const Mat3f& rotation, Manifold& manifold) {
  manifold.normal = transposed_times(rotation, manifold.normal);
  for (int i = 0; i < manifold.count; ++i) {
    manifold.points[i].position = transposed_times(rotation, manifold.points[i].position);
  }
}

KILN_INLINE ContactFrame contact_frame(const CorePair& pair, const Gap& gap, float max_distance) {
  return {to_float(gap.normal), pair.b.margin, pair.margins(), static_cast<float>(gap.distance),
          max_distance,         pair.slop()};
}

/// Adds the feature points, and the gap's own point if none of them is as deep.
/// Returns whether they are sure to be distinct.
KILN_INLINE bool add_gap_points(const CorePair& pair, const Mat3f& rotation,
                                const ContactFrame& frame, Gap& gap, Candidates& out) {
  const bool distinct = add_feature_points(pair, rotation, frame, gap, out);
  if (out.count > 0 && out.deepest <= frame.least - frame.margins + frame.slop) return distinct;
  frame.add(gap.on_b, frame.least, out);
  return out.count <= 1;
}

KILN_HOST_DEVICE inline void manifold_from_gap(const CorePair& pair, Gap& gap, float max_distance,
                                               Manifold& manifold) {
  const Mat3f rotation = to_float(pair.rotation);
  const ContactFrame frame = contact_frame(pair, gap, max_distance);
  Candidates candidates;
  const bool distinct = add_gap_points(pair, rotation, frame, gap, candidates);
  manifold.normal = frame.normal;
  choose_points(candidates, distinct, frame.slop, manifold);
  rotate_manifold_back(rotation, manifold);
}

}  // namespace kiln::collide
