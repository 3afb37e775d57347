#include "simulate/geometry/custom_shape.h"

#include <fmt/core.h>

#include <utility>

#include "cook/decompose.h"
#include "cook/mass.h"
#include "core/error.h"
#include "simulate/geometry/public_values.h"

namespace kiln {
namespace {

constexpr int drawn_support_cells = 12;
constexpr int most_custom_pieces = 32;

template <class T>
ShapeMass mass_within(const BasicMesh<T>& mesh) {
  const MassProperties solid = mass_properties(mesh);
  return {solid.volume, solid.center, solid.inertia};
}

}  // namespace

CustomShape::CustomShape(std::shared_ptr<const api::Geometry> geometry)
    : general(std::move(geometry)),
      surface(single_mesh(checked_mesh(general->surface()))),
      mass(from_public(general->mass())) {
  const api::Bounds box = general->bounds();
  if (surface.triangles.empty() || !is_finite(single(box.high - box.low))) {
    throw InputError({}, "its surface is empty, or its bounds are not finite", "");
  }
  bounds = merged(bounds_of(surface), Boundsf{single(box.low), single(box.high)});
  check_mass();
}

CustomShape::CustomShape(std::shared_ptr<const api::ConvexGeometry> geometry)
    : convex(std::move(geometry)),
      surface(single_mesh(support_hull(*convex, drawn_support_cells))) {
  const Meshd hull = support_hull(*convex, fine_support_cells);
  const std::optional<api::Mass> given = convex->mass();
  mass = given ? from_public(*given) : mass_within(hull);
  check_mass();
  bounds = bounds_of(surface);
  double inner = 1e30;
  double outer = 0;
  for (const Vec3d& d : spread_directions(fine_support_cells)) {
    const Vec3d point = from_public(convex->support(to_public(d))) - mass.center;
    inner = min(inner, dot(point, d));
    outer = max(outer, length(point));
  }
  if (!(inner > 0)) throw InputError({}, "its centre of mass is not inside it", "");
  // The true extremes may lie between the directions tried.
  inner_radius = static_cast<float>(max(inner - 0.002 * outer, 0.5 * inner));
  outer_radius = static_cast<float>(1.002 * outer);
}

CustomShape::CustomShape(Mesh stored_surface)
    : surface(std::move(stored_surface)), mass(mass_within(surface)), bounds(bounds_of(surface)) {}

void CustomShape::check_mass() const {
  if (mass.volume > 0 && is_finite(mass.volume) && is_finite(mass.center)) return;
  throw InputError({}, fmt::format("it has a volume of {:g} m^3", mass.volume), "");
}

GeometryView CustomShape::pieces() const {
  std::call_once(has_pieces_, [this] {
    for (const ConvexHull& hull : decompose(surface, most_custom_pieces, 64)) {
      if (!hull.thickened) pieces_.add_hull(to_hull(hull));
    }
  });
  return pieces_.view();
}

std::vector<Vec3d> spread_directions(int cells) {
  // Bent towards equal angles, as a tangent would be.
  const auto place = [cells](int i) {
    const double t = 2.0 * i / cells - 1;
    return t * (0.75 + 0.25 * t * t);
  };
  std::vector<Vec3d> directions;
  for (int i = 0; i <= cells; ++i) {
    for (int j = 0; j <= cells; ++j) {
      const bool on_side = i % cells == 0 || j % cells == 0;
      for (int k = 0; k <= cells; k += on_side ? 1 : cells) {
        directions.push_back(normalized(Vec3d{place(i), place(j), place(k)}));
      }
    }
  }
  return directions;
}

Meshd support_hull(const api::ConvexGeometry& geometry, int cells) {
  std::vector<Vec3d> points;
  for (const Vec3d& d : spread_directions(cells)) {
    points.push_back(from_public(geometry.support(to_public(d))));
    if (is_finite(to_float(points.back()))) continue;
    throw InputError(
        {}, fmt::format("its support along ({:.3g}, {:.3g}, {:.3g}) is not finite", d.x, d.y, d.z),
        "");
  }
  const ConvexHull hull = convex_hull(points);
  if (hull.thickened) throw InputError({}, "it is flat", "");
  return hull_mesh(hull);
}

}  // namespace kiln
