// Box against box, by the separating axis test (SAT). Gottschalk, Lin and Manocha 1996, "OBBTree".
#pragma once

#include "core/pose.h"
#include "simulate/geometry/face_overlap.h"

namespace kiln::collide {

/// The fourth lane of each quad is zero.
struct BoxPair {
  Quad axes[3];       ///< A's axes in B's frame.
  float position[3];  ///< B's centre in A's frame.
  float half_a[3];
  Quad half_b;
};

struct BoxAxis {
  Vec3f normal;  ///< From A to B, in B's frame.
  float distance;
};

KILN_INLINE Quad unit_quad(int axis) {
  return less_select(abs(Quad{0, 1, 2, 3} - static_cast<float>(axis)), 0.5F, 1.0F, 0.0F);
}

/// How far a box with half extents `half`, turned by `r`, reaches along each axis.
KILN_INLINE Quad box_reach(const Mat3f& r, const Vec3f& half) {
  return abs(Quad{r.x.x, r.y.x, r.z.x, 0}) * half.x + abs(Quad{r.x.y, r.y.y, r.z.y, 0}) * half.y +
         abs(Quad{r.x.z, r.y.z, r.z.z, 0}) * half.z;
}

/// The first of three lanes that is highest.
KILN_INLINE int highest_of_three(Quad q) {
  const int lower = less_bits(q, max(shuffled<1, 2, 0, 3>(q), shuffled<2, 0, 1, 3>(q)));
  return (lower & 1) + (lower & lower >> 1 & 1);
}

/// The gaps along the cross products of A's axis `i` with each of B's. `centers` gets the offsets
/// of the centres along them.
template <int i>
KILN_INLINE Quad edge_gaps(const BoxPair& pair, Quad& centers) {
  constexpr int j = (i + 1) % 3;
  constexpr int k = (i + 2) % 3;
  const Quad m = abs(pair.axes[i]);
  const Quad v = pair.axes[j];
  const Quad w = pair.axes[k];
  centers = v * pair.position[k] - w * pair.position[j];
  const Quad reach_a = abs(w) * pair.half_a[j] + abs(v) * pair.half_a[k];
  const Quad reach_b = shuffled<1, 2, 0, 3>(pair.half_b) * shuffled<2, 0, 1, 3>(m) +
                       shuffled<2, 0, 1, 3>(pair.half_b) * shuffled<1, 2, 0, 3>(m);
  // Nearly parallel edges give an imprecise axis, and a face is then as good.
  const Quad sines = sqrt(v * v + w * w);
  return less_select(0.01F, sines, (abs(centers) - reach_a - reach_b) / max(sines, 0.01F),
                     -far_away);
}

/// The axis of the widest gap. A's faces win by `slop` over B's, and those over edges, so that
/// resting boxes keep one normal.
KILN_INLINE BoxAxis best_box_axis(const BoxPair& pair, Quad gaps_a, Quad gaps_b, Quad centers_b,
                                  float slop) {
  Quad centers[5] = {{pair.position[0], pair.position[1], pair.position[2], 0}, centers_b};
  const Quad gaps[5] = {gaps_a, gaps_b, edge_gaps<0>(pair, centers[2]),
                        edge_gaps<1>(pair, centers[3]), edge_gaps<2>(pair, centers[4])};
  HighestScore widest(gaps_a);
  widest.add(gaps_b - slop);
  for (int group = 2; group < 5; ++group) widest.add(gaps[group] - 1.5F * slop);
  const int group = widest.index() / 4;
  const int lane = min(widest.index() % 4, 2);
  const Quad unit = unit_quad(lane);
  const Quad edge = pair.axes[max(group - 2, 0)];
  const Quad crossed = shuffled<1, 2, 0, 3>(edge) * shuffled<2, 0, 1, 3>(unit) -
                       shuffled<2, 0, 1, 3>(edge) * shuffled<1, 2, 0, 3>(unit);
  const Quad axes[3] = {pair.axes[lane], unit, crossed};
  const Vec3f axis = first_three(axes[min(group, 2)]);
  return {axis * (sign_of(centers[group][lane]) / length(axis)), gaps[group][lane]};
}

/// Whether two boxes with parallel faces pass each other with no more than `slop` in common, as the
/// diagonal neighbours of a stack do, or a box and the next tile of a floor.
KILN_INLINE bool only_graze(const BoxPair& pair, Quad gaps_a, float slop) {
  const int clear = less_bits(-slop, gaps_a);
  if ((clear & (clear - 1)) == 0) return false;
  for (int i = 0; i < 3; ++i) {
    if (abs(gaps_a[i]) < slop && less_bits(0.9999F, abs(pair.axes[i])) != 0) return true;
  }
  return false;
}

/// The corners of the face of a box that best faces `direction`, counter-clockwise from outside,
/// and its unit normal. All are in the box's frame.
KILN_INLINE QuadPoints box_face_corners(Quad half, Quad direction, Quad& normal) {
  const Quad unit = unit_quad(highest_of_three(abs(direction)));
  normal = unit * signs_of(direction);
  const Vec3f center = first_three(normal * half);
  const Vec3f u = first_three(shuffled<2, 0, 1, 3>(normal) * half);
  const Vec3f v = first_three(shuffled<1, 2, 0, 3>(unit) * half);
  return spread(center) + spread(u) * Quad{1, -1, -1, 1} + spread(v) * Quad{1, 1, -1, -1};
}

/// `axes` are the contact's in the box's frame, and `origin` is B's there. `side` is 1 for A and -1
/// for B.
KILN_INLINE Outline<1> box_outline(const Vec3f& half, const Mat3f& axes, const Vec3f& origin,
                                   float side) {
  Quad lanes;
  const QuadPoints corners =
      box_face_corners(to_quad(half), to_quad(axes.z) * side, lanes) - spread(origin);
  const Vec3f normal = first_three(lanes);
  return {
      {{dot(spread(axes.x), corners), dot(spread(axes.y), corners), dot(spread(axes.z), corners)}},
      4,
      axes * normal,
      dot(abs(normal), half) - dot(normal, origin)};
}

/// For a B that lies wholly over the face of A along its axis `k`, which acts as a plane then.
KILN_INLINE void rest_on_box_face(const BoxPair& pair, int k, float margin_b, float margins,
                                  float max_distance, Manifold& manifold) {
  const Quad up = pair.axes[k] * sign_of(pair.position[k]);
  manifold.normal = first_three(up);
  Quad unused;
  const QuadPoints corners = box_face_corners(pair.half_b, 0.0F - up, unused);
  const float height = abs(pair.position[k]) - pair.half_a[k] - margins;
  Candidates candidates;
  candidates.add(corners - spread(manifold.normal * margin_b),
                 dot(corners, spread(manifold.normal)) + height, max_distance);
  take_points(candidates.points, candidates.count, manifold);
}

/// Returns false if the boxes are apart and their closest points are not on a separating axis, as
/// when two corners face each other.
KILN_ROUTINE bool collide_boxes(const Shape& a, const Shape& b, const Posef& b_in_a,
                                float max_distance, Manifold& manifold) {
  const Mat3f r = to_matrix(b_in_a.orientation);
  const Vec3f& p = b_in_a.position;
  const BoxPair pair{{to_quad(r.x), to_quad(r.y), to_quad(r.z)},
                     {p.x, p.y, p.z},
                     {a.size.x, a.size.y, a.size.z},
                     to_quad(b.size)};
  const Quad spare{0, 0, 0, far_away};
  const Quad reach = box_reach(r, b.size);
  const Quad outside = abs(to_quad(p)) - to_quad(a.size) - spare;
  const Quad gaps_a = outside - reach;
  const Quad centers_b = pair.axes[0] * p.x + pair.axes[1] * p.y + pair.axes[2] * p.z;
  const Quad gaps_b =
      abs(centers_b) - pair.half_b - spare -
      (abs(pair.axes[0]) * a.size.x + abs(pair.axes[1]) * a.size.y + abs(pair.axes[2]) * a.size.z);
  const float margins = a.margin + b.margin;
  const float limit = max_distance + margins;
  if (!(max_lane(max(gaps_a, gaps_b))[0] <= limit)) return true;

  const int k = highest_of_three(gaps_a);
  const float depth = max(-max_lane(gaps_a)[0], 0.0F);
  if ((less_bits(outside + reach, -depth) | 1 << k) == 15 && depth < pair.half_a[k]) {
    rest_on_box_face(pair, k, b.margin, margins, max_distance, manifold);
    return true;
  }

  const float slop =
      contact_slop(min(min_component(a.size) + a.margin, min_component(b.size) + b.margin),
                   max_component(a.size + b.size));
  if (margins == 0 && only_graze(pair, gaps_a, slop)) return true;
  const BoxAxis axis = best_box_axis(pair, gaps_a, gaps_b, centers_b, slop);
  if (!(axis.distance <= limit)) return true;

  const Mat3f axes = axes_about(axis.normal);
  const Outline<1> face_a = box_outline(a.size, {r * axes.x, r * axes.y, r * axes.z}, p, 1);
  const Outline<1> face_b = box_outline(b.size, axes, {}, -1);
  const ContactFrame frame{axis.normal, b.margin, margins, axis.distance, max_distance, slop};
  Candidates candidates;
  FaceOverlap<1>(frame, axes, candidates).add(face_a, face_b);
  if (candidates.deepest > axis.distance - margins + 2 * slop) return false;
  manifold.normal = axis.normal;
  choose_points(candidates, slop, manifold);
  return true;
}

}  // namespace kiln::collide
