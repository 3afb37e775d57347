#include "simulate/systems/liquid/solids.h"

#include "simulate/geometry/queries.h"

namespace kiln::liquid {
namespace {

/// A point rests on a surface while it is within this share of its offset.
constexpr double resting_share = 1.001;

Nearest from_offset(const Vec3d& offset) {
  const double distance = length(offset);
  return {distance, distance > 0 ? offset / distance : Vec3d{0, 0, 1}};
}

Nearest nearest_of_box(const Vec3d& half, const Vec3d& point) {
  const Vec3d beyond = abs(point) - half;
  if (max_component(beyond) > 0) return from_offset(point - min(max(point, -half), half));
  const int axis = beyond.x > max(beyond.y, beyond.z) ? 0 : beyond.y > beyond.z ? 1 : 2;
  Nearest found{beyond[axis], {}};
  found.normal[axis] = point[axis] < 0 ? -1 : 1;
  return found;
}

Nearest nearest_of_cylinder(const Vec3d& size, const Vec3d& point) {
  const double radius = sqrt(point.x * point.x + point.y * point.y);
  const Vec3d outward = radius > 0 ? Vec3d{point.x / radius, point.y / radius, 0} : Vec3d{1, 0, 0};
  const Nearest flat = nearest_of_box({size.x, 1e30, size.z}, {radius, 0, point.z});
  return {flat.distance, outward * flat.normal.x + Vec3d{0, 0, flat.normal.z}};
}

Nearest nearest_of_cone(const Vec3d& size, const Vec3d& point) {
  const double radius = sqrt(point.x * point.x + point.y * point.y);
  const Vec3d outward = radius > 0 ? Vec3d{point.x / radius, point.y / radius, 0} : Vec3d{1, 0, 0};
  const Vec3d slant = normalized(outward * (2 * size.z) + Vec3d{0, 0, size.x});
  const double side = dot(slant, point - Vec3d{0, 0, size.z});
  return side > -size.z - point.z ? Nearest{side, slant} : Nearest{-size.z - point.z, {0, 0, -1}};
}

/// The tangent plane on the line from the centre.
Nearest nearest_of_ellipsoid(const Vec3d& radii, const Vec3d& point) {
  const Vec3d shrink{1 / radii.x, 1 / radii.y, 1 / radii.z};
  const Nearest on_ball = from_offset(scaled(point, shrink));
  const Nearest gradient = from_offset(scaled(on_ball.normal, shrink));
  return {(on_ball.distance - 1) / gradient.distance, gradient.normal};
}

Nearest nearest_of_hull(const GeometryView& view, const Shape& shape, const Vec3d& point) {
  const collide::ConvexCore hull = collide::make_core(view, shape);
  const Vec3f shrink = collide::inverse_scale(shape);
  const bool is_uniform = min_component(abs(shape.size)) == max_component(abs(shape.size));
  Nearest found{-1e300, {}};
  for (int f = 0; f < view.hulls[shape.geometry].faces.count; ++f) {
    const HullFace& face = hull.faces[f];
    Vec3d normal = to_double(scaled(face.normal, shrink));
    normal = is_uniform ? normal * abs(double{shape.size.x}) : normalized(normal);
    const Vec3f corner = collide::core_vertex(hull, hull.links[face.corners.first]);
    const double height = dot(normal, point - to_double(corner));
    if (height > found.distance) found = {height, normal};
  }
  return found;
}

Nearest nearest_of_core(const GeometryView& view, const Shape& shape, const Vec3d& point) {
  const Vec3d size = to_double(shape.size);
  switch (shape.type) {
    case ShapeType::plane:
      return {point.z, {0, 0, 1}};
    case ShapeType::sphere:
      return from_offset(point);
    case ShapeType::capsule:
      return from_offset(point - Vec3d{0, 0, clamp(point.z, -size.z, size.z)});
    case ShapeType::box:
      return nearest_of_box(size, point);
    case ShapeType::cylinder:
      return nearest_of_cylinder(size, point);
    case ShapeType::cone:
      return nearest_of_cone(size, point);
    case ShapeType::ellipsoid:
      return nearest_of_ellipsoid(size, point);
    case ShapeType::hull:
      return nearest_of_hull(view, shape, point);
    default: {
      // A probe with some size gives the search its tolerance.
      const collide::ConvexCore core = collide::make_core(view, shape);
      const Shape probe{.margin = 0.1F * core.inner_radius};
      Distance found{collide::far_away, {}, {0, 0, 1}};
      collide::core_distance(collide::make_pair(core, collide::make_core(view, probe),
                                                {to_float(point), Quatf::identity()}),
                             collide::far_away, found);
      return {double{found.separation} + probe.margin + shape.margin, to_double(found.normal)};
    }
  }
}

/// Ericson 2005, "Real-Time Collision Detection", 5.1.5. The triangle is 0, `b`, `c`.
Vec3d closest_in_triangle(const Vec3d& b, const Vec3d& c, const Vec3d& point) {
  const double d1 = dot(b, point);
  const double d2 = dot(c, point);
  if (d1 <= 0 && d2 <= 0) return {};
  const double d3 = dot(b, point - b);
  const double d4 = dot(c, point - b);
  if (d3 >= 0 && d4 <= d3) return b;
  const double at_c = d1 * d4 - d3 * d2;
  if (at_c <= 0 && d1 >= 0 && d3 <= 0) return b * (d1 / (d1 - d3));
  const double d5 = dot(b, point - c);
  const double d6 = dot(c, point - c);
  if (d6 >= 0 && d5 <= d6) return c;
  const double at_b = d5 * d2 - d1 * d6;
  if (at_b <= 0 && d2 >= 0 && d6 <= 0) return c * (d2 / (d2 - d6));
  const double at_a = d3 * d6 - d5 * d4;
  if (at_a <= 0 && d4 >= d3 && d5 >= d6) return b + (c - b) * ((d4 - d3) / (d4 - d3 + (d5 - d6)));
  return (b * at_b + c * at_c) / (at_a + at_b + at_c);
}

bool keep_off_mesh(const GeometryView& view, const Shape& mesh, const Vec3d& from, const Vec3d& to,
                   double offset, Correction& correction) {
  double reach = resting_share * offset;
  const Boundsd box = merged(inflated(Boundsd{to, to}, reach), from);
  double first = 2;
  bool is_found = false;
  const auto test = [&](const collide::PlacedTriangle& triangle) {
    const Vec3d a = to_double(triangle.corners[0]);
    const Vec3d b = to_double(triangle.corners[1]) - a;
    const Vec3d c = to_double(triangle.corners[2]) - a;
    const Vec3d area = cross(b, c);
    const double height = dot(area, to - a);
    if (height * dot(area, from - a) <= 0) {
      const auto [fraction, against] = collide::cross_triangle(triangle.corners, from, to - from);
      if (fraction >= 0 && fraction <= 1 && fraction < first) {
        const Vec3d normal = normalized(against);
        correction = {normal, offset - dot(normal, to - a), true};
        first = fraction;
        is_found = true;
      }
    }
    if (first <= 1 || !(height * height < reach * reach * length_squared(area))) return true;
    const Vec3d apart = to - a - closest_in_triangle(b, c, to - a);
    if (!(length_squared(apart) < reach * reach)) return true;
    const Nearest found = from_offset(apart);
    correction = {found.normal, offset - found.distance, false};
    reach = found.distance;
    is_found = true;
    return true;
  };
  collide::for_triangles_in(view, mesh, {to_float(box.low), to_float(box.high)}, test);
  return is_found;
}

}  // namespace

bool keep_off_triangle(const Corners& before, const Corners& now, const Vec3d& from,
                       const Vec3d& to, double offset, Correction& correction, double& time) {
  const auto normal_of = [](const Corners& at) {
    return from_offset(cross(at[1] - at[0], at[2] - at[0])).normal;
  };
  const Vec3d normal = normal_of(now);
  const double first = dot(normal_of(before), from - before[0]);
  const double last = dot(normal, to - now[0]);
  if (first * last <= 0 && first != 0) {
    // The height is not linear in time if the triangle turns.
    Corners then;
    Vec3d point;
    time = 0.5;
    for (int halvings = 2; halvings < 16; ++halvings) {
      for (int k = 0; k < 3; ++k) then[k] = before[k] + (now[k] - before[k]) * time;
      point = from + (to - from) * time;
      const double height = dot(cross(then[1] - then[0], then[2] - then[0]), point - then[0]);
      time += (height * first > 0 ? 1.0 : -1.0) / (1 << halvings);
    }
    // The margin closes the seams between triangles.
    const Vec3d weights = nearest_weights(then, point);
    if (length(point - point_at(then, weights)) < 0.1 * offset) {
      correction = {normal * (first > 0 ? 1 : -1), offset + abs(last), true,
                    point_at(now, weights * 0.94 + Vec3d{0.02, 0.02, 0.02})};
      return true;
    }
  }
  if (abs(last) >= resting_share * offset) return false;
  const Nearest found = from_offset(to - point_at(now, nearest_weights(now, to)));
  correction = {found.normal, offset - found.distance, false};
  return found.distance < resting_share * offset;
}

Nearest nearest_plane(const GeometryView& view, const Shape& shape, const Vec3d& point) {
  Nearest found = nearest_of_core(view, shape, point);
  found.distance -= shape.margin;
  return found;
}

/// Along a straight path the distance is convex, so Newton's steps never overshoot.
bool enters_convex(const GeometryView& view, const Shape& shape, const Vec3d& from,
                   const Vec3d& path, double skin, Crossing& crossing) {
  const double tolerance = 1e-10 * length_squared(path);
  crossing.fraction = 0;
  for (int step = 0; step < 16; ++step) {
    const Nearest found = nearest_plane(view, shape, from + path * crossing.fraction);
    const double ahead = found.distance - skin;
    if (ahead <= 0 || ahead * ahead <= tolerance) {
      // On an edge or inside, the last plane that was ahead is the better one.
      if (step == 0) crossing.normal = found.normal;
      return true;
    }
    const double closing = -dot(found.normal, path);
    if (!(ahead <= closing * (1 - crossing.fraction))) return false;
    crossing = {crossing.fraction + ahead / closing, found.normal};
  }
  return true;
}

bool keep_out(const GeometryView& view, const Shape& shape, const Vec3d& from, const Vec3d& to,
              double offset, Correction& correction) {
  if (shape.type == ShapeType::mesh)
    return keep_off_mesh(view, shape, from, to, offset, correction);
  const Nearest found = nearest_plane(view, shape, to);
  const Vec3d path = to - from;
  const bool may_cross = shape.type != ShapeType::plane &&
                         (found.distance < 0 || found.distance * found.distance < dot(path, path));
  if (Crossing crossing{};
      may_cross && enters_convex(view, shape, from, path, 0, crossing) && crossing.fraction > 0) {
    correction = {crossing.normal, offset - dot(crossing.normal, path) * (1 - crossing.fraction),
                  true};
    return true;
  }
  correction = {found.normal, offset - found.distance, false};
  return found.distance < resting_share * offset;
}

}  // namespace kiln::liquid
