// Contact manifolds between pairs of shapes.
#pragma once

#include "simulate/geometry/box_contact.h"
#include "simulate/geometry/feature_contact.h"
#include "simulate/geometry/gap.h"
#include "simulate/geometry/mesh_contact.h"
#include "simulate/geometry/round_contact.h"

namespace kiln {
namespace collide {

/// `normal` is the plane's in the core's frame, and `height` that of the core's origin over it.
KILN_ROUTINE void rest_on_plane(const ConvexCore& core, const Vec3f& normal, float height,
                                float max_distance, Manifold& manifold) {
  int vertex = 0;
  height -= core.margin;
  if (!(height - core_reach(core, -normal, vertex) <= max_distance)) return;
  Feature feature;
  support_feature(core, -normal, vertex, {}, feature);
  Candidates candidates;
  const auto add = [&](const Polygon& polygon) {
    for (int i = 0; i < polygon.count; ++i) {
      const Vec3f& point = polygon.points[i];
      candidates.add(point - normal * core.margin, height + dot(normal, point), max_distance);
    }
  };
  add(feature);
  add(feature.near_support);
  candidates.uneven = feature.near_support.count > 0;
  manifold.normal = normal;
  choose_points(candidates, contact_slop(core.inner_radius, core.outer_radius), manifold);
}

KILN_ROUTINE void collide_plane(const GeometryView& view, const Shape& b, const Posef& b_in_a,
                                float max_distance, Manifold& manifold) {
  rest_on_plane(make_core(view, b), to_matrix(b_in_a.orientation).z, b_in_a.position.z,
                max_distance, manifold);
}

/// Returns false unless B is so far from the edges of a face of the box that it acts as a plane.
KILN_INLINE bool rest_on_wide_box(const Shape& box, const ConvexCore& b, const Posef& b_in_a,
                                  float max_distance, Manifold& manifold) {
  const Vec3f center = transform(b_in_a, b.center);
  const Vec3f outside = abs(center) - box.size;
  const int k = largest_axis(outside);
  const float depth = max(b.outer_radius - outside[k], 0.0F);
  const float side = max(outside[next_corner(k)], outside[next_corner(next_corner(k))]);
  if (!(outside[k] > 0 && side + b.outer_radius + depth < 0)) return false;
  const float sign = sign_of(center[k]);
  rest_on_plane(b, to_matrix(b_in_a.orientation)[k] * sign,
                b_in_a.position[k] * sign - box.size[k] - box.margin, max_distance, manifold);
  return true;
}

/// Two faces that lay on each other keep A's normal and need no search. Returns false once they
/// have tilted, slid off each other, parted or sunk deep.
KILN_ROUTINE bool reuse_face_contact(const CorePair& pair, const PairCache& cache,
                                     float max_distance, Manifold& manifold) {
  Gap gap{first_normal(pair, cache), -far_away};
  const DifferencePoint lowest = lowest_point(pair, gap.normal);
  gap.vertex_a = lowest.vertex_a;
  gap.vertex_b = lowest.vertex_b;
  const FacingFeatures features(pair, gap);
  if (!features.lie_flat(pair, gap)) return false;
  gap.normal = to_double(features.a.normal);
  const ContactFrame frame = contact_frame(pair, gap, max_distance);
  Candidates candidates;
  add_feature_points(pair, gap, features, frame, candidates);
  if (candidates.deepest < -0.05F * pair.thickness()) return false;
  manifold.normal = frame.normal;
  choose_points(candidates, frame.slop, manifold);
  return manifold.count > 2;
}

KILN_ROUTINE void collide_cores(const GeometryView& view, const Shape& a, const Shape& b,
                                const Posef& b_in_a, float max_distance, PairCache& cache,
                                Manifold& manifold) {
  const ConvexCore core_b = make_core(view, b);
  if (a.type == ShapeType::box && max_component(a.size) > 2 * core_b.outer_radius &&
      rest_on_wide_box(a, core_b, b_in_a, max_distance, manifold)) {
    return;
  }
  const ConvexCore core_a = make_core(view, a);
  const CorePair pair = make_pair(core_a, core_b, b_in_a);
  if (cache.flat != 0 && reuse_face_contact(pair, cache, max_distance, manifold)) return;
  manifold.count = 0;
  cache.flat = 0;
  Gap gap;
  if (!find_gap(pair, max_distance + pair.margins(), cache, gap)) return;

  const ContactFrame frame = contact_frame(pair, gap, max_distance);
  if (b.type == ShapeType::sphere) {
    set_single_point(frame.normal, {}, b.margin, min(frame.least - frame.margins, max_distance),
                     manifold);
    return;
  }
  const FacingFeatures features(pair, gap);
  Candidates candidates;
  add_gap_points(pair, gap, features, frame, candidates);
  manifold.normal = frame.normal;
  choose_points(candidates, frame.slop, manifold);
  cache.flat = manifold.count > 2 && features.lie_flat(pair, gap) ? 1 : 0;
}

/// Returns false if the pair has no closed form, or it does not apply.
KILN_INLINE bool collide_primitives(const Shape& a, const Shape& b, const Posef& b_in_a,
                                    float max_distance, Manifold& manifold) {
  if (a.type > ShapeType::box || b.type > ShapeType::box) return false;
  const int boxes = int{a.type == ShapeType::box} + int{b.type == ShapeType::box};
  if (boxes == 2) return collide_boxes(a, b, b_in_a, max_distance, manifold);
  if (boxes == 1) return collide_box_and_segment(a, b, b_in_a, max_distance, manifold);
  return collide_segments(a, b, b_in_a, max_distance, manifold);
}

}  // namespace collide

/// The contact of a plane or convex shape `a` with a convex shape `b`: up to four spread points,
/// the deepest among them, whose separation is at most `max_distance`. The normal is that of the
/// closest points, or of the least overlap; it is not set when the count is 0.
///
/// Two sharp boxes with parallel faces that only graze along an edge have no contact.
KILN_ROUTINE void collide_convex(const GeometryView& view, const Shape& a, const Shape& b,
                                 const Posef& b_in_a, float max_distance, PairCache& cache,
                                 Manifold& manifold) {
  manifold.count = 0;
  if (a.type == ShapeType::plane) {
    collide::collide_plane(view, b, b_in_a, max_distance, manifold);
  } else if (!collide::collide_primitives(a, b, b_in_a, max_distance, manifold)) {
    collide::collide_cores(view, a, b, b_in_a, max_distance, cache, manifold);
  }
}

}  // namespace kiln
