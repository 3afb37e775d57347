// Contact manifolds between a triangle mesh and a convex shape.
//
// Each triangle gives a face contact, or an edge contact where the mesh really has a ridge, a rim
// or a peak (an active edge). Any other normal would be a ghost collision with an internal edge.
#pragma once

#include "simulate/geometry/clipper.h"
#include "simulate/geometry/contact_clusters.h"
#include "simulate/geometry/feature_contact.h"
#include "simulate/geometry/gap.h"
#include "simulate/geometry/mesh_surface.h"
#include "simulate/geometry/shape_bounds.h"

namespace kiln {
namespace collide {

/// Works in the pair's frame: the mesh's axes, and the convex shape's origin.
class MeshCollider {
 public:
  KILN_ROUTINE MeshCollider(const GeometryView& view, const Shape& mesh, const Shape& b,
                            const Posef& b_in_a, float max_distance)
      : view_(view),
        mesh_(mesh),
        core_(make_core(view, b)),
        rotation_(to_matrix(b_in_a.orientation)),
        position_(b_in_a.position),
        center_(rotation_ * core_.center),
        max_distance_(max_distance),
        slop_(contact_slop(core_.inner_radius, core_.outer_radius + length(center_))),
        shallow_(25 * slop_),
        reach_box_(inflated(shape_bounds(view, b, Quatf::identity()), max_distance + slop_)),
        clusters_(slop_) {}

  KILN_ROUTINE void add(const PlacedTriangle& placed) {
    if (!may_reach(placed)) return;
    SurfaceTriangle triangle;
    if (!face_towards(placed, position_, center_, triangle) || !face_shape_to(triangle)) return;
    // Rounding decides the normal of a sliver, so only its edges count.
    const bool sliver = triangle.width < clamp(1e-3F * triangle.longest, slop_, shallow_);
    Candidates face;
    if (!sliver) {
      classify_edges(view_, mesh_, placed, flat_angle(), slop_, triangle);
      add_face_points(triangle, false, face);
      const bool settled =
          face.deepest <= plane_gap_ + 0.1F * slop_ || !near_exposed_edge(triangle);
      if (settled && face.deepest >= -shallow_) return keep_face(triangle, face);
    }
    add_by_closest_points(placed, triangle, sliver);
  }

  KILN_ROUTINE int finish(Manifold (&out)[max_mesh_manifolds]) {
    // Around a vertex that has sunk in, each triangle may leave the contact to the next.
    if (nearest_.separation < min(clusters_.deepest() - slop_, max_distance_)) {
      Candidates point;
      point.add(nearest_.position, nearest_.separation, max_distance_);
      clusters_.add(nearest_normal_, point).visible = true;
    }
    const int count = clusters_.finish(out);
    for (int m = 0; m < count; ++m) {
      out[m].normal = transposed_times(rotation_, out[m].normal);
      for (ManifoldPoint& point : Span<ManifoldPoint>{out[m].points, out[m].count}) {
        point.position = transposed_times(rotation_, point.position);
      }
    }
    return count;
  }

 private:
  /// The bend whose wedge, between the prisms of two faces, the shape cannot fall into.
  KILN_INLINE float flat_angle() const {
    const float roundness = core_.vertex_count == 0 ? core_.inner_radius / core_.outer_radius : 1;
    return 2e-4F * roundness * roundness;
  }

  KILN_INLINE bool may_reach(const PlacedTriangle& placed) const {
    auto box = Boundsf::empty();
    for (const Vec3f& corner : placed.corners) {
      box = merged(box, transposed_times(rotation_, corner - position_));
    }
    return overlaps(inflated(box, 2e-7F * max_component(box.size())), reach_box_);
  }

  /// Finds the shape's feature that faces the triangle. Returns false if that is out of reach.
  KILN_INLINE bool face_shape_to(const SurfaceTriangle& triangle) {
    for (int k = 0; k < 3; ++k) {
      if (triangle.beyond_edge(k, center_) > core_.outer_radius + max_distance_) return false;
    }
    if (!(triangle.normal == faced_normal_)) {
      faced_normal_ = triangle.normal;
      const Vec3f down = -transposed_times(rotation_, faced_normal_);
      int vertex = 0;
      reach_ = core_reach(core_, down, vertex) + core_.margin;
      support_feature(core_, down, vertex, {}, feature_);
      rotate_feature(rotation_, feature_);
    }
    plane_gap_ = -reach_ - triangle.offset;
    return plane_gap_ <= max_distance_;
  }

  KILN_INLINE bool near_exposed_edge(const SurfaceTriangle& triangle) const {
    for (int k = 0; k < 3; ++k) {
      if (triangle.edges[k].kind != EdgeKind::exposed) continue;
      if (-triangle.beyond_edge(k, center_) <= core_.outer_radius + max_distance_) return true;
    }
    return false;
  }

  /// Whether the feature runs down over an edge, to rest on whatever lies beyond it.
  KILN_INLINE bool dips_towards(const Vec3f& outward) const {
    constexpr float least_slope = 0.02F;
    if (feature_.count != 2) return dot(feature_.normal, outward) < -least_slope;
    const Vec3f along = feature_.points[1] - feature_.points[0];
    return dot(along, faced_normal_) * dot(along, outward) <
           -least_slope * abs(dot(along, outward)) * length(along);
  }

  KILN_INLINE bool is_over(const SurfaceTriangle& triangle, const Vec3f& point) const {
    return max(max(triangle.beyond_edge(0, point), triangle.beyond_edge(1, point)),
               triangle.beyond_edge(2, point)) <= slop_;
  }

  KILN_INLINE bool has_corner_over(const SurfaceTriangle& triangle) const {
    for (int i = 0; i < feature_.count; ++i) {
      if (is_over(triangle, feature_.points[i])) return true;
    }
    return false;
  }

  /// Adds the part of the feature over the triangle. Points that only mark where it crosses a flat
  /// edge are left out unless they are deep, since the feature goes on over the neighbour. With
  /// `skip_dipping`, so are those where it dips over an exposed edge.
  KILN_ROUTINE void add_face_points(const SurfaceTriangle& triangle, bool skip_dipping,
                                    Candidates& out) const {
    for (int i = 0; i < feature_.near_support.count; ++i) {
      const Vec3f& point = feature_.near_support.points[i];
      if (!is_over(triangle, point)) continue;
      out.add(point - triangle.normal * core_.margin, separation_over(triangle, point),
              max_distance_);
    }
    const bool all_flat = !triangle.has(EdgeKind::exposed) && !triangle.has(EdgeKind::concave);
    if (all_flat && plane_gap_ >= -shallow_ && !has_corner_over(triangle)) return;

    Polygon polygon;
    polygon.count = feature_.count;
    for (int i = 0; i < polygon.count; ++i) polygon.points[i] = feature_.points[i];
    Clipper clipper(polygon);
    bool kept_edge[3];  // Whether points on the edge are kept.
    for (int k = 0; k < 3; ++k) {
      const SurfaceEdge& edge = triangle.edges[k];
      kept_edge[k] =
          edge.kind != EdgeKind::flat &&
          !(skip_dipping && edge.kind == EdgeKind::exposed && dips_towards(edge.outward));
      clipper.keep_below(edge.outward, edge.offset + (kept_edge[k] ? 0.0F : 2 * slop_),
                         kept_edge[k] ? slop_ : 0.0F);
    }

    for (int i = 0; i < clipper.result().count; ++i) {
      const Vec3f& point = clipper.result().points[i];
      bool on_kept_edge = false;
      bool on_skipped_edge = false;
      for (int k = 0; k < 3; ++k) {
        const float beyond = triangle.beyond_edge(k, point);
        on_kept_edge |= kept_edge[k] && beyond > -0.5F * slop_;
        on_skipped_edge |= !kept_edge[k] && beyond > 1.5F * slop_;
      }
      const float separation = separation_over(triangle, point);
      if (on_skipped_edge && !on_kept_edge && separation >= -shallow_) continue;
      out.add(point - triangle.normal * core_.margin, separation, max_distance_);
    }
    if (plane_gap_ < 0 && triangle.has(EdgeKind::concave)) add_corner_under_valley(triangle, out);
  }

  KILN_INLINE float separation_over(const SurfaceTriangle& triangle, const Vec3f& on_core) const {
    return dot(triangle.normal, on_core) - triangle.offset - core_.margin;
  }

  /// Under a valley the prisms of two faces part, and a sunken corner must not fall between them.
  KILN_ROUTINE void add_corner_under_valley(const SurfaceTriangle& triangle,
                                            Candidates& out) const {
    ManifoldPoint deepest{{}, 0};
    for (int i = 0; i < feature_.count; ++i) {
      const float separation = separation_over(triangle, feature_.points[i]);
      const float overhang = 4 * min(-separation, shallow_);
      bool under = separation < deepest.separation;
      for (int k = 0; k < 3; ++k) {
        const bool valley = triangle.edges[k].kind == EdgeKind::concave;
        under &= triangle.beyond_edge(k, feature_.points[i]) <= (valley ? overhang : slop_);
      }
      if (under) deepest = {feature_.points[i] - triangle.normal * core_.margin, separation};
    }
    if (deepest.separation < min(out.deepest, 0.0F))
      out.add(deepest.position, deepest.separation, max_distance_);
  }

  /// For a triangle with an exposed edge in reach, or whose plane cuts deep into the shape.
  KILN_ROUTINE void add_by_closest_points(const PlacedTriangle& placed,
                                          const SurfaceTriangle& triangle, bool sliver) {
    const ConvexCore core = triangle_core(placed.corners);
    const CorePair pair{core, core_, to_double(rotation_), to_double(position_)};
    PairCache cache = cached_normal(to_double(triangle.normal));
    Gap gap;
    if (!find_gap(pair, max_distance_ + core_.margin, cache, gap)) return;
    const Vec3f normal = to_float(gap.normal);
    // For a lopsided shape the shortest way out may lead on through the surface. The centre
    // decides.
    if (!sliver && gap.distance < 0 && dot(normal, triangle.normal) < -0.7F) {
      Candidates face;
      add_face_points(triangle, false, face);
      return keep_face(triangle, face);
    }
    const ManifoldPoint closest{gap.on_b - normal * core_.margin,
                                static_cast<float>(gap.distance) - core_.margin};
    if (closest.separation < nearest_.separation) {
      nearest_ = closest;
      nearest_normal_ = normal;
    }
    const bool facing = !sliver && length(normal - triangle.normal) <= 1.5F * normal_tolerance;
    if (!facing && triangle.has(EdgeKind::exposed) && add_edge(placed, triangle, pair, gap)) return;
    if (sliver) return;

    Candidates face;
    add_face_points(triangle, !facing, face);
    // A shape that hangs past the triangle can lie far behind its plane while hardly touching it.
    if (face.deepest < 8 * min(closest.separation, 0.0F) - shallow_) return;
    if (facing && face.deepest > closest.separation + slop_) {
      face.add(closest.position, closest.separation, max_distance_);
    }
    keep_face(triangle, face);
  }

  /// `point` is on the triangle, in the pair's frame.
  KILN_ROUTINE bool is_local_maximum_of(const PlacedTriangle& placed,
                                        const SurfaceTriangle& triangle, const Vec3f& point,
                                        const Vec3d& normal) const {
    Vec3d on_mesh = to_double(position_) + to_double(point);
    on_mesh += offset_to_triangle(placed.corners, on_mesh);
    for (int k = 0; k < 3; ++k) {
      const std::int32_t opposite_vertex = placed.links->opposite_vertices[k];
      if (opposite_vertex < 0 || triangle.beyond_edge(k, point) < -0.5F * slop_) continue;
      const Vec3d step = to_double(mesh_vertex(view_, mesh_, opposite_vertex)) - on_mesh;
      if (rises_along(step, normal, slop_)) return false;
    }
    return is_local_maximum(view_, mesh_, on_mesh, normal, core_.inner_radius, slop_);
  }

  /// Adds a contact with the gap's own normal, if the mesh allows that. Failing that, a face or
  /// side that lies along a ridge, but tilts a little towards its next stretch, still rests on this
  /// one.
  KILN_ROUTINE bool add_edge(const PlacedTriangle& placed, const SurfaceTriangle& triangle,
                             const CorePair& pair, Gap gap) {
    const Vec3f normal = to_float(gap.normal);
    const Vec3f point = gap.on_b - normal * static_cast<float>(gap.distance);
    Candidates points;
    if (is_local_maximum_of(placed, triangle, point, gap.normal)) {
      add_gap_points(pair, gap, {pair, gap}, contact_frame(pair, gap, max_distance_), points);
      keep_edge(normal, points, point);
      return true;
    }
    for (int k = 0; k < 3 && feature_.count > 1; ++k) {
      const SurfaceEdge& edge = triangle.edges[k];
      if (edge.kind != EdgeKind::exposed || triangle.beyond_edge(k, point) < -slop_) continue;
      const Vec3f square =
          triangle.normal * dot(normal, triangle.normal) + edge.outward * dot(normal, edge.outward);
      if (length_squared(square) < 0.96F || dot(normal, edge.outward) < normal_tolerance) continue;
      const Vec3f middle = (triangle.corners[k] + triangle.corners[next_corner(k)]) * 0.5F;
      gap.normal = normalized(to_double(square));
      if (!is_local_maximum_of(placed, triangle, middle, gap.normal)) continue;
      gap.vertex_b = lowest_point(pair, gap.normal).vertex_b;
      add_feature_points(pair, gap, {pair, gap}, contact_frame(pair, gap, max_distance_), points);
      keep_edge(to_float(gap.normal), points, point);
      return true;
    }
    return false;
  }

  KILN_INLINE bool is_unoccluded(const Vec3f& point) const {
    const Vec3d origin = to_double(position_);
    return !is_hidden(view_, mesh_, origin + to_double(center_), origin + to_double(point),
                      0.1F * slop_);
  }

  /// `points` come in the shape's frame.
  KILN_ROUTINE void keep_edge(const Vec3f& normal, Candidates& points, const Vec3f& on_mesh) {
    if (points.count == 0) return;
    for (int i = 0; i < points.count; ++i)
      points.points[i].position = rotation_ * points.points[i].position;
    ContactCluster& cluster = clusters_.add(normal, points);
    if (!cluster.visible) cluster.visible = is_unoccluded(on_mesh);
  }

  /// A shape that has sunk a little into a table meets the back of its side, and one on a floor of
  /// closed tiles meets the walls between them. Such faces are out of sight of its centre.
  KILN_ROUTINE void keep_face(const SurfaceTriangle& triangle, const Candidates& points) {
    if (points.count == 0) return;
    ContactCluster& cluster = clusters_.add(triangle.normal, points);
    if (core_.type == ShapeType::sphere) cluster.visible = true;
    for (int i = 0; i < points.count && !cluster.visible; ++i) {
      // Moved inward a little, for the point may have sunk into another surface too.
      const Vec3f& point = points.points[i].position;
      const Vec3f moved_inward = point + (center_ - point) * 0.05F;
      cluster.visible = is_unoccluded(nearest_inside(triangle, moved_inward, slop_));
    }
  }

  const GeometryView& view_;
  const Shape& mesh_;
  ConvexCore core_;
  Mat3f rotation_;
  Vec3f position_;
  Vec3f center_;
  float max_distance_;
  float slop_;
  float shallow_;      ///< An overlap that resting contact may have [m].
  Boundsf reach_box_;  ///< In the shape's own frame.
  ContactClusters clusters_;
  ManifoldPoint nearest_{{}, far_away};  ///< The deepest closest point found, kept or not.
  Vec3f nearest_normal_{};

  // The shape as the last triangle saw it, which serves the next one too on a flat stretch.
  Vec3f faced_normal_{};
  Feature feature_;
  float reach_ = 0;
  float plane_gap_ = 0;
};

}  // namespace collide

/// The contacts of the convex shape `b` with both sides of every triangle within `max_distance`, as
/// one manifold for each distinct normal. Returns how many. Beyond `max_mesh_manifolds` normals,
/// the closest are merged.
KILN_ROUTINE int collide_mesh(const GeometryView& view, const Shape& mesh, const Shape& b,
                              const Posef& b_in_a, float max_distance,
                              Manifold (&out)[max_mesh_manifolds]) {
  const Boundsf box = inflated(shape_bounds(view, b, b_in_a.orientation), max_distance);
  collide::MeshCollider collider(view, mesh, b, b_in_a, max_distance);
  collide::for_triangles_in(view, mesh, {box.low + b_in_a.position, box.high + b_in_a.position},
                            [&](const collide::PlacedTriangle& triangle) {
                              collider.add(triangle);
                              return true;
                            });
  return collider.finish(out);
}

}  // namespace kiln
