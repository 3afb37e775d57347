// Contact manifolds between pairs of shapes.
#pragma once

#include "simulate/collide/box_contact.h"
#include "simulate/collide/feature_contact.h"
#include "simulate/collide/gap.h"
#include "simulate/collide/mesh_contact.h"
#include "simulate/collide/round_contact.h"

namespace kiln {
namespace collide {

KILN_HOST_DEVICE inline void collide_plane(const GeometryView& view, const Shape& b,
                                           const Posef& b_in_a, float max_distance,
                                           Manifold& manifold) {
  const ConvexCore core = make_core(view, b);
  const Vec3f normal = to_matrix(b_in_a.orientation).z;
  const float height = b_in_a.position.z - b.margin;
  int vertex = 0;
  if (!(height - core_reach(core, -normal, vertex) <= max_distance)) return;
  Feature feature;
  support_feature(core, -normal, vertex, {}, feature);
  Candidates candidates;
  for (int i = 0; i < feature.count; ++i) {
    const Vec3f& point = feature.points[i];
    candidates.add(point - normal * b.margin, height + dot(normal, point), max_distance);
  }
  manifold.normal = normal;
  choose_points(candidates, true, contact_slop(core.inner_radius, core.outer_radius), manifold);
}

KILN_HOST_DEVICE inline void collide_cores(const GeometryView& view, const Shape& a, const Shape& b,
                                           const Posef& b_in_a, float max_distance,
                                           PairCache& cache, Manifold& manifold) {
  const ConvexCore core_a = make_core(view, a);
  const ConvexCore core_b = make_core(view, b);
  const CorePair pair = make_pair(core_a, core_b, b_in_a);
  Gap gap;
  if (find_gap(pair, max_distance + pair.margins(), cache, gap)) {
    manifold_from_gap(pair, gap, max_distance, manifold);
  }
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
KILN_HOST_DEVICE inline void collide_convex(const GeometryView& view, const Shape& a,
                                            const Shape& b, const Posef& b_in_a, float max_distance,
                                            PairCache& cache, Manifold& manifold) {
  manifold.count = 0;
  if (a.type == ShapeType::plane) {
    collide::collide_plane(view, b, b_in_a, max_distance, manifold);
  } else if (!collide::collide_primitives(a, b, b_in_a, max_distance, manifold)) {
    collide::collide_cores(view, a, b, b_in_a, max_distance, cache, manifold);
  }
}

}  // namespace kiln
