// Box against box, by separating axes. Gottschalk, Lin and Manocha 1996, "OBBTree".
#pragma once

#include "core/pose.h"
#include "simulate/collide/clip.h"

namespace kiln::collide {

struct BoxPair {
  Vec3f half_a, half_b;
  Mat3f axes;      ///< A's axes in B's frame.
  Vec3f position;  ///< B's centre in A's frame.
};

struct BoxAxis {
  Vec3f normal;  ///< From A to B, in B's frame.
  float distance;
};

KILN_INLINE float sign_of(float x) { return x < 0 ? -1.0F : 1.0F; }

/// Tries the cross products of A's axis `u` with B's three. `v` and `w` are A's next two axes,
/// along which B's centre lies at `at` and A reaches `half` (their x is unused).
KILN_INLINE void try_edge_axes(const Vec3f& u, const Vec3f& v, const Vec3f& w, const Vec3f& at,
                               const Vec3f& half, const Vec3f& half_b, float& to_beat,
                               BoxAxis& best) {
  const Vec3f centers = v * at.z - w * at.y;
  const Vec3f m = abs(u);
  const Vec3f reach_b{half_b.y * m.z + half_b.z * m.y, half_b.z * m.x + half_b.x * m.z,
                      half_b.x * m.y + half_b.y * m.x};
  const Vec3f gaps = abs(centers) - (abs(w) * half.y + abs(v) * half.z) - reach_b;
  const Vec3f sines = scaled(v, v) + scaled(w, w);
  const auto try_axis = [&](float gap, float sine_squared, float center, const Vec3f& axis) {
    // Nearly parallel edges give an imprecise axis, and a face is then as good.
    if (!(gap * abs(gap) > to_beat * abs(to_beat) * sine_squared && sine_squared > 1e-4F)) return;
    const float scale = 1 / sqrt(sine_squared);
    to_beat = gap * scale;
    best = {axis * (scale * sign_of(center)), to_beat};
  };
  try_axis(gaps.x, sines.x, centers.x, {0, u.z, -u.y});
  try_axis(gaps.y, sines.y, centers.y, {-u.z, 0, u.x});
  try_axis(gaps.z, sines.z, centers.z, {u.y, -u.x, 0});
}

/// Replaces `best` by an edge axis only if that is better by `slop`.
KILN_INLINE void try_edge_axes(const BoxPair& pair, float slop, BoxAxis& best) {
  const Mat3f& r = pair.axes;
  const Vec3f& p = pair.position;
  const Vec3f& h = pair.half_a;
  float to_beat = best.distance + slop;
  try_edge_axes(r.x, r.y, r.z, p, h, pair.half_b, to_beat, best);
  try_edge_axes(r.y, r.z, r.x, {p.y, p.z, p.x}, {h.y, h.z, h.x}, pair.half_b, to_beat, best);
  try_edge_axes(r.z, r.x, r.y, {p.z, p.x, p.y}, {h.z, h.x, h.y}, pair.half_b, to_beat, best);
}

/// Whether two boxes with parallel faces pass each other with no more than `slop` in common, as the
/// diagonal neighbours of a stack do, or a box and the next tile of a floor.
KILN_INLINE bool only_graze(const BoxPair& pair, const Vec3f& gaps_a, float slop) {
  const auto flush = [&](float gap, const Vec3f& axis, float other_gap) {
    return abs(gap) < slop && other_gap > -slop && max_component(abs(axis)) > 0.9999F;
  };
  return flush(gaps_a.x, pair.axes.x, max(gaps_a.y, gaps_a.z)) ||
         flush(gaps_a.y, pair.axes.y, max(gaps_a.x, gaps_a.z)) ||
         flush(gaps_a.z, pair.axes.z, max(gaps_a.x, gaps_a.y));
}

/// A's face that best faces a normal, as functions of a point in B's frame: the height over the
/// face along the normal, and the two coordinates of the foot of that line.
struct BoxFaceMap {
  Mat3f gradient;  ///< Rows: u, v, height.
  Vec3f offset;
  float half_u, half_v;
};

KILN_INLINE BoxFaceMap facing_face(const BoxPair& pair, const Vec3f& normal) {
  const Vec3f n = pair.axes * normal;
  const int axis = largest_axis(abs(n));
  const int u = next_corner(axis);
  const int v = next_corner(u);
  const Vec3f rows[3] = {pair.axes.x, pair.axes.y, pair.axes.z};
  const float along[3] = {n.x, n.y, n.z};
  const float at[3] = {pair.position.x, pair.position.y, pair.position.z};
  const float half[3] = {pair.half_a.x, pair.half_a.y, pair.half_a.z};
  const float scale = 1 / along[axis];
  const Vec3f up = rows[axis] * scale;
  const float height = at[axis] * scale - half[axis] * abs(scale);
  return {{rows[u] - up * along[u], rows[v] - up * along[v], up},
          {at[u] - height * along[u], at[v] - height * along[v], height},
          half[u],
          half[v]};
}

/// Whether the corner of B that is lowest along the axis lies so well within A's face that no other
/// axis can be better.
KILN_INLINE bool corner_decides(const BoxPair& pair, const BoxAxis& axis) {
  const Vec3f& n = axis.normal;
  const Vec3f corner = scaled(pair.half_b, {-sign_of(n.x), -sign_of(n.y), -sign_of(n.z)});
  const Vec3f outside = abs(pair.axes * corner + pair.position) - pair.half_a;
  const float middle = max(min(outside.x, outside.y), min(max(outside.x, outside.y), outside.z));
  return middle < min(axis.distance, 0.0F) &&
         max_component(outside) < axis.distance + 1e-4F * abs(middle);
}

/// Returns false if the boxes are apart and their closest points are not on a separating axis, as
/// when two corners face each other.
KILN_HOST_DEVICE inline bool collide_boxes(const Shape& a, const Shape& b, const Posef& b_in_a,
                                           float max_distance, Manifold& manifold) {
  const BoxPair pair{a.size, b.size, to_matrix(b_in_a.orientation), b_in_a.position};
  const float margins = a.margin + b.margin;
  const float limit = max_distance + margins;
  const Mat3f spread{abs(pair.axes.x), abs(pair.axes.y), abs(pair.axes.z)};
  const Vec3f gaps_a = abs(pair.position) - a.size - spread * b.size;
  const Vec3f centers = transposed_times(pair.axes, pair.position);
  const Vec3f gaps_b = abs(centers) - b.size - transposed_times(spread, a.size);
  const float gap_a = max_component(gaps_a);
  const float gap_b = max_component(gaps_b);
  if (!(max(gap_a, gap_b) <= limit)) return true;

  const float slop =
      contact_slop(min(min_component(a.size) + a.margin, min_component(b.size) + b.margin),
                   max_component(a.size + b.size));
  if (margins == 0 && only_graze(pair, gaps_a, slop)) return true;

  // A's faces win ties, then B's, so that resting boxes keep one normal.
  BoxAxis axis;
  if (gap_b > gap_a + slop) {
    const int k = largest_axis(gaps_b);
    const Vec3f unit{float(k == 0), float(k == 1), float(k == 2)};
    axis = {unit * sign_of(dot(unit, centers)), gap_b};
    try_edge_axes(pair, slop, axis);
  } else {
    const int k = largest_axis(gaps_a);
    axis = {pair.axes[k] * sign_of(pair.position[k]), gap_a};
    if (!corner_decides(pair, axis)) try_edge_axes(pair, slop, axis);
  }
  if (axis.distance > limit) return true;

  const BoxFaceMap map = facing_face(pair, axis.normal);
  Feature face;
  box_face(b.size, -axis.normal, face);
  Clipper clipper(face);
  const auto keep_between = [&](const Vec3f& gradient, float offset, float half) {
    const float middle = dot(gradient, scaled(b.size, face.normal)) + offset;
    const float reach = dot(abs(gradient), b.size - scaled(abs(face.normal), b.size));
    if (middle + reach > half + slop) clipper.keep_below(gradient, half - offset, slop);
    if (reach - middle > half + slop) clipper.keep_below(-gradient, half + offset, slop);
  };
  keep_between(map.gradient.x, map.offset.x, map.half_u);
  keep_between(map.gradient.y, map.offset.y, map.half_v);

  Candidates candidates;
  const Polygon& kept = clipper.result();
  for (int i = 0; i < kept.count; ++i) {
    const float height = max(dot(map.gradient.z, kept.points[i]) + map.offset.z, axis.distance);
    candidates.add(kept.points[i] - axis.normal * b.margin, height - margins, max_distance);
  }
  if (candidates.deepest > axis.distance - margins + 2 * slop) return false;
  manifold.normal = axis.normal;
  choose_points(candidates, !clipper.has_cut(), slop, manifold);
  return true;
}

}  // namespace kiln::collide
