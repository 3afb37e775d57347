// Closed forms for spheres and capsules against each other and against boxes.
#pragma once

#include "simulate/geometry/feature_contact.h"

namespace kiln::collide {

/// Adds the one point of a contact whose `normal` and point `on_core_b` are in B's frame.
KILN_INLINE void set_single_point(const Vec3f& normal, const Vec3f& on_core_b, float margin_b,
                                  float separation, Manifold& manifold) {
  manifold.normal = normal;
  manifold.points[0] = {on_core_b - normal * margin_b, separation};
  manifold.count = 1;
}

KILN_INLINE float half_length(const Shape& round) {
  return round.type == ShapeType::capsule ? round.size.z : 0.0F;
}

/// Spheres and capsules. Returns false if their cores cross, which leaves the normal undefined.
KILN_ROUTINE bool collide_segments(const Shape& a, const Shape& b, const Posef& b_in_a,
                                   float max_distance, Manifold& manifold) {
  const float half_a = half_length(a);
  const float half_b = half_length(b);
  const Mat3f axes = to_matrix(b_in_a.orientation);
  const Vec3f center = -transposed_times(axes, b_in_a.position);
  const Vec3f& axis = axes.z;
  const float sine_squared = axis.x * axis.x + axis.y * axis.y;
  const float crossing = -(center.x * axis.x + center.y * axis.y) / max(sine_squared, 1e-12F);
  const float z = clamp(center.z + axis.z * clamp(crossing, -half_a, half_a), -half_b, half_b);
  const Vec3f on_b{0, 0, z};
  const Vec3f offset = on_b - center - axis * clamp(dot(on_b - center, axis), -half_a, half_a);

  const float margins = a.margin + b.margin;
  const float distance = length(offset);
  if (!(distance - margins <= max_distance)) return true;
  if (distance <= 1e-3F * margins + 1e-4F * (half_a + half_b)) return false;
  const Vec3f normal = offset * (1 / distance);
  set_single_point(normal, on_b, b.margin, distance - margins, manifold);
  if (half_a == 0 || half_b == 0 || sine_squared > 0.1F) return true;

  const float slop = contact_slop(min(a.margin, b.margin), half_a + half_b);
  const ContactFrame frame{normal, b.margin, margins, distance, max_distance, slop};
  const Vec3f ends_a[2] = {center - axis * half_a, center + axis * half_a};
  const Vec3f ends_b[2] = {{0, 0, -half_b}, {0, 0, half_b}};
  Candidates candidates;
  clip_side_by_side(ends_a, ends_b, margins, frame, candidates);
  if (candidates.count == 0) return true;
  if (candidates.deepest > distance - margins + slop) frame.add(on_b, distance, candidates);
  choose_points(candidates, slop, manifold);
  return true;
}

/// The t in [-1, 1] at which center + t half_axis is nearest to a box. The slope of the squared
/// distance rises, and is linear between the points where the line crosses the box's planes.
KILN_INLINE float nearest_to_box(const Vec3f& half, const Vec3f& center, const Vec3f& half_axis) {
  const auto slope = [&](float t) {
    const Vec3f point = center + half_axis * t;
    return dot(point - min(max(point, -half), half), half_axis);
  };
  float low = -1;
  float high = 1;
  float low_slope = slope(low);
  float high_slope = slope(high);
  if (low_slope >= 0) return low;
  if (high_slope <= 0) return high;
  const auto narrow = [&](float t) {
    if (!(t > low && t < high)) return;
    const float here = slope(t);
    (here < 0 ? low : high) = t;
    (here < 0 ? low_slope : high_slope) = here;
  };
  const auto narrow_at_planes = [&](float reach, float from, float step) {
    if (step == 0) return;
    narrow((reach - from) / step);
    narrow((-reach - from) / step);
  };
  narrow_at_planes(half.x, center.x, half_axis.x);
  narrow_at_planes(half.y, center.y, half_axis.y);
  narrow_at_planes(half.z, center.z, half_axis.z);
  return low + (high - low) * (low_slope / (low_slope - high_slope));
}

/// The ends of the part of a segment that lies over the box's face along `frame.normal`, all in the
/// box's frame. Each candidate holds its t in `position.x`, and its separation.
KILN_INLINE void clip_segment_to_box(const Vec3f& half, const Vec3f& center, const Vec3f& half_axis,
                                     const ContactFrame& frame, Candidates& out) {
  const Vec3f& n = frame.normal;
  const int axis = largest_axis(abs(n));
  const float scale = 1 / n[axis];
  const float height = center[axis] * scale - half[axis] * abs(scale);
  const float rise = half_axis[axis] * scale;
  const Vec3f foot = center - n * height;
  const Vec3f run = half_axis - n * rise;
  float low = -1;
  float high = 1;
  const auto keep_within = [&](float reach, float from, float step) {
    if (abs(from) + abs(step) <= reach + frame.slop || step == 0) return;
    const float first = (reach - from) / step;
    const float second = (-reach - from) / step;
    low = max(low, min(first, second));
    high = min(high, max(first, second));
  };
  keep_within(half.x, foot.x, run.x);
  keep_within(half.y, foot.y, run.y);
  keep_within(half.z, foot.z, run.z);
  if (!((high - low) * max_component(abs(run)) > 4 * frame.slop)) return;
  const float ends[2] = {low, high};
  for (const float t : ends) {
    out.add({t, 0, 0}, max(height + rise * t, frame.least) - frame.margins, frame.max_distance);
  }
}

/// A box and a sphere or capsule, in either order. Returns false if their cores meet.
KILN_ROUTINE bool collide_box_and_segment(const Shape& a, const Shape& b, const Posef& b_in_a,
                                          float max_distance, Manifold& manifold) {
  const bool box_is_a = a.type == ShapeType::box;
  const Shape& box = box_is_a ? a : b;
  const Shape& round = box_is_a ? b : a;
  const Mat3f axes = to_matrix(b_in_a.orientation);
  const float half = half_length(round);
  const Vec3f center = box_is_a ? b_in_a.position : -transposed_times(axes, b_in_a.position);
  const Vec3f half_axis = (box_is_a ? Vec3f{axes.x.z, axes.y.z, axes.z.z} : axes.z) * half;
  const float margins = a.margin + b.margin;
  if (!(max_component(abs(center) - abs(half_axis) - box.size) - margins <= max_distance)) {
    return true;
  }

  const float nearest = half > 0 ? nearest_to_box(box.size, center, half_axis) : 0.0F;
  const Vec3f point = center + half_axis * nearest;
  const Vec3f offset = point - min(max(point, -box.size), box.size);
  const float distance = length(offset);
  if (distance - margins > max_distance) return true;
  const float slop = contact_slop(min(round.margin, min_component(box.size) + box.margin),
                                  max_component(box.size) + half);
  if (distance <= 10 * slop) return false;

  const Vec3f outward = offset * (1 / distance);
  Candidates candidates;
  if (half > 0) {
    clip_segment_to_box(box.size, center, half_axis,
                        {outward, 0, margins, distance, max_distance, slop}, candidates);
  }
  if (candidates.count == 0 || candidates.deepest > distance - margins + slop) {
    candidates.add({nearest, 0, 0}, distance - margins, max_distance);
  }
  manifold.normal = box_is_a ? transposed_times(axes, outward) : -outward;
  manifold.count = candidates.count;
  for (int i = 0; i < candidates.count; ++i) {
    const float t = candidates.points[i].position.x;
    const float separation = candidates.points[i].separation;
    const Vec3f position = box_is_a ? Vec3f{0, 0, half * t} - manifold.normal * b.margin
                                    : center + half_axis * t - outward * (separation + a.margin);
    manifold.points[i] = {position, separation};
  }
  return true;
}

}  // namespace kiln::collide
