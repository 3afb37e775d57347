// Raycast, sweep, overlap and distance against one shape of any type, in that target's frame.
//
// Planes and convex shapes are solid. A mesh is a surface that counts on both sides, so a shape
// wholly inside a closed mesh does not overlap it.
#pragma once

#include "simulate/geometry/gap.h"
#include "simulate/geometry/raycast.h"
#include "simulate/geometry/shape_bounds.h"

namespace kiln {

struct SweepOptions {
  float separation = 0;  ///< Stop this far from the target; negative to stop that far inside [m].
  /// Pass through what is within `separation` at the start. For a mesh that goes triangle by
  /// triangle, and takes in those whose plane the shape only skims, such as the floor ahead.
  bool ignore_touching = false;
  float max_fraction = 1;

  bool is_plain() const { return separation == 0 && !ignore_touching && max_fraction == 1; }
};

/// How a convex shape lies to a target, in the target's frame.
struct Distance {
  float separation;       ///< Negative when they overlap: for a mesh, the deepest triangle's [m].
  Vec3f point;            ///< On the target. The shape's is `separation` along the normal from it.
  Vec3f normal;           ///< Out of the target.
  std::int32_t triangle;  ///< A mesh's triangle, numbered as it was added; otherwise -1.
};

namespace collide {

KILN_INLINE Distance distance_from_gap(const CorePair& pair, const Gap& gap) {
  const Vec3d point =
      pair.position + to_double(gap.on_b) - gap.normal * (gap.distance - pair.a.margin);
  return {static_cast<float>(gap.distance - pair.margins()), to_float(point), to_float(gap.normal),
          -1};
}

KILN_ROUTINE bool core_distance(const CorePair& pair, float max_distance, Distance& out) {
  PairCache cache{};
  Gap gap;
  if (!find_gap(pair, double{max_distance} + pair.margins(), cache, gap)) return false;
  out = distance_from_gap(pair, gap);
  return true;
}

KILN_ROUTINE Distance plane_distance(const ConvexCore& core, const Posef& pose) {
  const Mat3d rotation = to_double(to_matrix(pose.orientation));
  int vertex = 0;
  const Vec3f lowest =
      to_float(rotation * support_point(core, -rotation.z, vertex) + to_double(pose.position));
  return {lowest.z - core.margin, {lowest.x, lowest.y, 0}, {0, 0, 1}, -1};
}

KILN_INLINE Boundsf placed_bounds(const GeometryView& view, const Shape& shape, const Posef& pose) {
  const Boundsf box = shape_bounds(view, shape, pose.orientation);
  return {box.low + pose.position, box.high + pose.position};
}

/// Stops at the first triangle in reach if `any` will do.
KILN_ROUTINE bool mesh_distance(const GeometryView& view, const Shape& mesh, const Shape& shape,
                                const Posef& pose, float max_distance, bool any, Distance& out) {
  const ConvexCore core = make_core(view, shape);
  const Boundsf box = placed_bounds(view, shape, pose);
  const Vec3f center = box.center();
  const Vec3f half = padded_half_size(box);
  bool found = false;
  const auto reaches = [&](const Boundsf& bounds) {
    const Vec3f apart = abs(scaled(bounds.center(), mesh.size) - center) - half -
                        scaled(padded_half_size(bounds), abs(mesh.size));
    return length(max(apart, Vec3f{})) <= max(max_distance, 0.0F);
  };
  walk_mesh(view, mesh, reaches, [&](const PlacedTriangle& triangle) {
    const ConvexCore target = triangle_core(triangle.corners);
    if (!core_distance(make_pair(target, core, pose), max_distance, out)) return true;
    found = true;
    max_distance = out.separation;
    out.triangle = triangle.links->source;
    return !any;
  });
  return found;
}

/// The time of impact, by conservative advancement (Mirtich 1996, "Impulse-based Dynamic Simulation
/// of Rigid Body Systems"). Along a straight path the distance is convex, so Newton's steps never
/// overshoot.
KILN_ROUTINE bool sweep_cores(CorePair pair, const Vec3d& translation, const SweepOptions& options,
                              Hit& hit) {
  constexpr int max_steps = 40;
  const double tolerance = 20 * pair.tolerance();
  const double goal = double{options.separation} + pair.margins();
  const double reach = goal + tolerance + length(translation) * options.max_fraction;
  const Vec3d start = pair.position;
  PairCache cache{};
  double fraction = 0;
  for (int step = 0;; ++step) {
    Gap gap;
    cache.overlapping = 0;  // A local minimum of depth would not be convex along the path.
    if (!find_gap(pair, reach, cache, gap)) return false;
    const double ahead = gap.distance - goal;
    const double closing = -dot(gap.normal, translation);
    if (step == 0 && options.ignore_touching && ahead <= tolerance) return false;
    if (ahead > 0 && !(ahead <= closing * (options.max_fraction - fraction))) return false;
    if (ahead <= tolerance || step == max_steps) {
      const Distance touch = distance_from_gap(pair, gap);
      hit = {static_cast<float>(ahead > 0 ? fraction + ahead / closing : fraction), touch.point,
             touch.normal, -1};
      return true;
    }
    // Stopping short keeps the cores apart, and so the normal well defined.
    fraction += (ahead - 0.5 * tolerance) / closing;
    pair.position = start + translation * fraction;
  }
}

KILN_ROUTINE bool sweep_plane(const ConvexCore& core, const Posef& start, const Vec3f& translation,
                              const SweepOptions& options, Hit& hit) {
  const Distance first = plane_distance(core, start);
  const float ahead = first.separation - options.separation;
  if (options.ignore_touching && ahead <= 2e-4F * core.inner_radius) return false;
  if (ahead > 0 && !(ahead <= -translation.z * options.max_fraction)) return false;
  const float fraction = ahead > 0 ? ahead / -translation.z : 0.0F;
  hit = {fraction, first.point + Vec3f{translation.x, translation.y, 0} * fraction, first.normal,
         -1};
  return true;
}

/// Whether a triangle's plane alone shows that the sweep does not stop at it.
KILN_ROUTINE bool clears_plane(const CorePair& pair, const Vec3d& translation,
                               const SweepOptions& options) {
  const Vec3d origin = to_double(pair.a.corners[0]);
  const Vec3d area =
      cross(to_double(pair.a.corners[1]) - origin, to_double(pair.a.corners[2]) - origin);
  if (!(length_squared(area) > 0)) return false;
  const Vec3d center = pair.position + pair.rotation * to_double(pair.b.center);
  const Vec3d normal = normalized(dot(area, center - origin) < 0 ? -area : area);
  const double first = dot(normal, lowest_point(pair, normal).offset) - pair.b.margin;
  const double lowest = first + min(dot(normal, translation), 0.0) * options.max_fraction;
  if (lowest > options.separation) return true;
  if (!options.ignore_touching || first > options.separation + 20 * pair.tolerance()) return false;
  // A ball that leaves the plane steeply can only brush the neighbours of the triangle it is in.
  const bool steep = abs(dot(normal, translation)) > 0.25 * length(translation);
  return lowest > -0.25 * pair.b.inner_radius || (steep && pair.b.type == ShapeType::sphere);
}

KILN_ROUTINE bool sweep_mesh(const GeometryView& view, const Shape& mesh, const Shape& shape,
                             const Posef& start, const Vec3f& translation, SweepOptions options,
                             Hit& hit) {
  const ConvexCore core = make_core(view, shape);
  const Boundsf box = inflated(placed_bounds(view, shape, start), max(options.separation, 0.0F));
  const Vec3d step = to_double(translation);
  const SweepOptions whole_path = options;
  bool found = false;
  for_triangles_along(view, mesh, box, translation, options.max_fraction,
                      [&](const PlacedTriangle& triangle) {
                        const ConvexCore target = triangle_core(triangle.corners);
                        const CorePair pair = make_pair(target, core, start);
                        if (clears_plane(pair, step, whole_path)) return true;
                        if (!sweep_cores(pair, step, options, hit)) return true;
                        found = true;
                        hit.triangle = triangle.links->source;
                        options.max_fraction = hit.fraction;
                        return hit.fraction > 0;
                      });
  return found;
}

/// Sets `found` to the answer of a plug-in, and returns whether it gave one.
inline bool is_answered(api::Answer answer, bool& found) {
  found = answer == api::Answer::yes;
  return answer != api::Answer::unknown;
}

}  // namespace collide

// Returns what a plug-in's shape answers, if it does.
#define KILN_ASK_PLUGIN(may_ask, request) \
  KILN_ON_HOST(                           \
      if (bool found = false; (may_ask) && collide::is_answered(request, found)) return found)

/// Moves the convex `shape` from `start` along `translation` without turning it. A shape that
/// starts within the separation hits at fraction 0. `hit` is only written on a hit.
KILN_ROUTINE bool sweep(const GeometryView& view, const Shape& target, const Shape& shape,
                        const Posef& start, const Vec3f& translation, const SweepOptions& options,
                        Hit& hit) {
  if (target.type == ShapeType::mesh) {
    KILN_ASK_PLUGIN(is_custom_mesh(view, target) && options.is_plain(),
                    sweep_custom(view, target, shape, start, translation, hit));
    return collide::sweep_mesh(view, target, shape, start, translation, options, hit);
  }
  const collide::ConvexCore core = collide::make_core(view, shape);
  if (target.type == ShapeType::plane) {
    return collide::sweep_plane(core, start, translation, options, hit);
  }
  const collide::ConvexCore fixed = collide::make_core(view, target);
  return collide::sweep_cores(collide::make_pair(fixed, core, start), to_double(translation),
                              options, hit);
}

/// The first point of the target from `origin` to `origin + translation`. A ray that starts inside
/// a solid hits at its origin, with the normal against it. `hit` is only written on a hit.
KILN_ROUTINE bool raycast(const GeometryView& view, const Shape& target, const Vec3f& origin,
                          const Vec3f& translation, Hit& hit) {
  if (target.type == ShapeType::mesh) {
    KILN_ASK_PLUGIN(is_custom_mesh(view, target),
                    raycast_custom(view, target, origin, translation, hit));
    return collide::raycast_mesh(view, target, origin, translation, hit);
  }
  collide::RaySpan ray{to_double(origin), to_double(translation)};
  if (collide::clip_ray(view, target, ray)) {
    if (!(ray.enter <= ray.leave)) return false;
    const bool entered = length_squared(ray.normal) > 0;
    hit = {static_cast<float>(ray.enter), to_float(ray.origin + ray.translation * ray.enter),
           entered ? to_float(normalized(ray.normal)) : collide::against_ray(ray.translation), -1};
    return true;
  }
  const collide::ConvexCore fixed = collide::make_core(view, target);
  collide::ConvexCore point = collide::make_core(view, Shape{});
  point.inner_radius = fixed.inner_radius;
  if (!collide::sweep_cores({fixed, point, Mat3d::identity(), ray.origin}, ray.translation, {},
                            hit)) {
    return false;
  }
  hit.point = to_float(ray.origin + ray.translation * hit.fraction);
  if (hit.fraction == 0) hit.normal = collide::against_ray(ray.translation);
  return true;
}

/// Returns false, and leaves `out` alone, if the convex `shape` at `pose` is farther from the
/// target than `max_distance`. A tight limit makes a mesh much quicker.
KILN_ROUTINE bool distance(const GeometryView& view, const Shape& target, const Shape& shape,
                           const Posef& pose, float max_distance, Distance& out) {
  if (target.type == ShapeType::mesh) {
    KILN_ASK_PLUGIN(is_custom_mesh(view, target),
                    distance_custom(view, target, shape, pose, max_distance, out));
    return collide::mesh_distance(view, target, shape, pose, max_distance, false, out);
  }
  const collide::ConvexCore core = collide::make_core(view, shape);
  if (target.type == ShapeType::plane) {
    const Distance found = collide::plane_distance(core, pose);
    if (found.separation <= max_distance) out = found;
    return found.separation <= max_distance;
  }
  const collide::ConvexCore fixed = collide::make_core(view, target);
  return collide::core_distance(collide::make_pair(fixed, core, pose), max_distance, out);
}

/// Whether the convex `shape` at `pose` touches or overlaps the target.
KILN_ROUTINE bool overlap(const GeometryView& view, const Shape& target, const Shape& shape,
                          const Posef& pose) {
  Distance unused;
  if (target.type == ShapeType::mesh) {
    KILN_ASK_PLUGIN(is_custom_mesh(view, target), overlap_custom(view, target, shape, pose));
    return collide::mesh_distance(view, target, shape, pose, 0, true, unused);
  }
  const collide::ConvexCore core = collide::make_core(view, shape);
  if (target.type == ShapeType::plane) return collide::plane_distance(core, pose).separation <= 0;
  const collide::ConvexCore fixed = collide::make_core(view, target);
  const collide::CorePair pair = collide::make_pair(fixed, core, pose);
  collide::Simplex simplex{{collide::lowest_point(pair, collide::first_normal(pair, {}))}, {}, 1};
  collide::Gap gap;
  return collide::run_gjk(pair, pair.margins(), simplex, gap) != collide::Proximity::beyond;
}

}  // namespace kiln
