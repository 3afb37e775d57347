// Rays against the shapes that have a closed form.
#pragma once

#include "simulate/geometry/mesh_walk.h"

namespace kiln {

/// Where a ray or a moving shape first meets a target, in the target's frame.
struct Hit {
  float fraction;         ///< The time of impact, as a fraction of the translation.
  Vec3f point;            ///< On the target.
  Vec3f normal;           ///< Out of the target.
  std::int32_t triangle;  ///< A mesh's triangle, numbered as it was added; otherwise -1.
};

namespace collide {

/// The stretch of a ray that lies inside a convex solid.
struct RaySpan {
  Vec3d origin;
  Vec3d translation;
  double enter = 0;
  double leave = 1;
  Vec3d normal{};  ///< Where it enters, of any length; zero if it starts inside.

  KILN_INLINE void keep_below(const Vec3d& outward, double offset) {
    const double height = dot(outward, origin) - offset;
    const double closing = -dot(outward, translation);
    if (closing > 0) {
      if (height < enter * closing) return;
      enter = height / closing;
      normal = outward;
    } else if (closing < 0) {
      leave = min(leave, height / closing);
    } else if (height > 0) {
      leave = -1;
    }
  }

  KILN_INLINE void keep_in_ellipsoid(const Vec3d& axes) {
    const Vec3d shrink{1 / axes.x, 1 / axes.y, 1 / axes.z};
    const Vec3d from = scaled(origin, shrink);
    const Vec3d step = scaled(translation, shrink);
    if (length_squared(from) < 1) return;
    const double speed_squared = length_squared(step);
    const double closing = -dot(from, step);
    const double discriminant = speed_squared - length_squared(cross(from, step));
    if (!(closing > 0 && discriminant >= 0)) {
      leave = -1;
      return;
    }
    enter = max((closing - sqrt(discriminant)) / speed_squared, 0.0);
    normal = scaled(from + step * enter, shrink);
  }

  KILN_ROUTINE void keep_in_hull(const GeometryView& view, const Shape& shape) {
    const ConvexCore hull = make_core(view, shape);
    const Vec3f shrink = inverse_scale(shape);
    for (int f = 0; f < view.hulls[shape.geometry].faces.count && enter <= leave; ++f) {
      const HullFace& face = hull.faces[f];
      const Vec3d outward = to_double(scaled(face.normal, shrink));
      keep_below(outward,
                 dot(outward, to_double(core_vertex(hull, hull.links[face.corners.first]))));
    }
  }

  KILN_INLINE void keep_in_box(const Vec3f& half) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d outward = Mat3d::identity()[axis];
      keep_below(outward, half[axis]);
      keep_below(-outward, half[axis]);
    }
  }
};

/// The normal of a ray that starts inside a solid.
KILN_INLINE Vec3f against_ray(const Vec3d& translation) {
  return length_squared(translation) > 0 ? to_float(-normalized(translation)) : Vec3f{0, 0, 1};
}

/// Returns false if the target has no closed form.
KILN_ROUTINE bool clip_ray(const GeometryView& view, const Shape& target, RaySpan& ray) {
  if (target.type == ShapeType::plane) {
    ray.keep_below({0, 0, 1}, 0);
  } else if (target.type == ShapeType::sphere) {
    ray.keep_in_ellipsoid(Vec3d{1, 1, 1} * target.margin);
  } else if (target.margin == 0 && target.type == ShapeType::ellipsoid) {
    ray.keep_in_ellipsoid(to_double(target.size));
  } else if (target.margin == 0 && target.type == ShapeType::box) {
    ray.keep_in_box(target.size);
  } else if (target.margin == 0 && target.type == ShapeType::hull) {
    ray.keep_in_hull(view, target);
  } else {
    return false;
  }
  return true;
}

KILN_ROUTINE bool raycast_mesh(const GeometryView& view, const Shape& mesh, const Vec3f& origin,
                               const Vec3f& translation, Hit& hit) {
  bool found = false;
  float nearest = 1;
  const Vec3d from = to_double(origin);
  const Vec3d step = to_double(translation);
  for_triangles_along(view, mesh, {origin, origin}, translation, nearest,
                      [&](const PlacedTriangle& triangle) {
                        const auto [fraction, area] = cross_triangle(triangle.corners, from, step);
                        if (!(fraction >= 0 && fraction <= nearest)) return true;
                        found = true;
                        nearest = static_cast<float>(fraction);
                        hit = {nearest, to_float(from + step * fraction),
                               to_float(normalized(area)), triangle.links->source};
                        return true;
                      });
  return found;
}

}  // namespace collide
}  // namespace kiln
