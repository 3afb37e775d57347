#include "cook/placement.h"

#include <fmt/core.h>

#include <cfloat>

#include "cook/boxes.h"
#include "cook/mesh_edit.h"
#include "cook/weld.h"
#include "core/error.h"

namespace kiln {
namespace {

/// Beyond this, the squared area of a triangle can overflow float32.
constexpr double max_placed_coordinate = 1e9;

/// Stray vertices must not move the model.
Boundsd box_of_used_vertices(const Meshd& mesh) {
  std::vector<std::uint8_t> used(mesh.vertices.size(), 0);
  for (const Triangle& t : mesh.triangles) {
    if (!has_repeated_corner(t)) used[t[0]] = used[t[1]] = used[t[2]] = 1;
  }
  Boundsd box{{DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}};
  for (std::size_t v = 0; v < used.size(); ++v) {
    if (used[v] != 0) box = merged(box, mesh.vertices[v]);
  }
  return box.low.x <= box.high.x ? box : Boundsd{};
}

void check_float_precision(const Boundsd& box, double weld, CookReport& report) {
  const double reach = farthest_coordinate(box);
  if (!(reach <= max_placed_coordinate)) {
    throw InputError({},
                     fmt::format("coordinates reach {:g} m, past the limit of {:g} m", reach,
                                 max_placed_coordinate),
                     "check the file for a stray vertex, or use --center, --unit or --scale");
  }
  const auto rounded = static_cast<float>(reach);
  const double spacing = std::nextafter(rounded, FLT_MAX) - rounded;
  // A model that spans its own coordinates loses no more than any float32 file does.
  const double size = max_component(box.size());
  const bool is_far = spacing > 2e-6 * size;
  // A finer weld than the default loses no detail, and so is no reason to warn.
  const double harmless = max(weld, min(CookOptions().weld, 1e-4 * size));
  if (spacing <= harmless || !(is_far || spacing > 1e-3)) return;
  report.warnings.push_back(fmt::format(
      "coordinates reach {:g} m, where the float32 spacing of {:g} m exceeds the weld distance; {}",
      reach, spacing,
      is_far ? "move the model to the origin with --center or --translate"
             : "check --unit, or use --scale or --fit, or split the model"));
}

void turn_surface_normals(const Mesh& mesh, Surface& surface, const Mat3d& rotation) {
  for (std::size_t t = 0; t < surface.normals.size(); ++t) {
    for (Vec3f& normal : surface.normals[t]) {
      Vec3d turned = rotation * to_double(normal);
      if (length_squared(turned) == 0) turned = area_vector(mesh, mesh.triangles[t]);
      if (length_squared(turned) == 0) turned = {0, 0, 1};
      const bool is_unit = abs(length_squared(turned) - 1) < 1e-6;
      normal = to_float(is_unit ? turned : normalized(turned));
    }
  }
}

}  // namespace

Mat3d rotation_to_z_up(UpAxis up) {
  if (up == UpAxis::x) return {{0, -1, 0}, {0, 0, -1}, {1, 0, 0}};
  if (up == UpAxis::y) return {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}};
  return Mat3d::identity();
}

Mesh place_soup(Soup& soup, const CookOptions& options, CookReport& report) {
  report.unit = options.unit.value_or(soup.unit.value_or(1));
  report.up = options.up.value_or(soup.up.value_or(UpAxis::z));
  const Mat3d rotation = rotation_to_z_up(report.up);
  Meshd source = std::move(soup.mesh);
  const Boundsd box = box_of_used_vertices(source);
  const double longest = max_component(box.size());
  const double scale =
      options.fit && longest > 0 ? *options.fit / longest : report.unit * options.scale;
  const Vec3d origin = options.center ? box.center() : Vec3d{};
  const auto place = [&](const Vec3d& p) {
    return rotation * (p - origin) * scale + options.translate;
  };
  if (longest > 0) {
    check_float_precision(merged(Boundsd{place(box.low), place(box.low)}, place(box.high)),
                          options.weld, report);
  }

  Mesh mesh{.triangles = std::move(source.triangles)};
  mesh.vertices.reserve(source.vertices.size());
  const Vec3d limit = Vec3d{2, 2, 2} * max_placed_coordinate;  // Only unused vertices can pass it.
  for (const Vec3d& vertex : source.vertices) {
    mesh.vertices.push_back(to_float(min(max(place(vertex), -limit), limit)) + Vec3f{});
  }
  if (!soup.listed_vertices) merge_identical_vertices(mesh, source.vertices);
  turn_surface_normals(mesh, soup.surface, rotation);
  return mesh;
}

}  // namespace kiln
