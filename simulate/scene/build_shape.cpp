#include "simulate/scene/build_shape.h"

#include <fmt/core.h>

#include "cook/lists.h"
#include "simulate/geometry/custom_shape.h"
#include "simulate/scene/scene_plugins.h"
#include "simulate/scene/shape_keys.h"

namespace kiln {
namespace {

/// The stored heightfield spans one metre each way, so that Shape::size can be sampled.
std::int32_t store_unit_heightfield(const SampledEntry& shape, GeometryStore& store) {
  const Setting& table = shape.setting(keys_of<ShapeKeys>().heights);
  if (table.columns < 2 || table.numbers.size() < 2 * table.columns) {
    throw InputError(table.mark.location(), "heights needs at least two rows of two", "");
  }
  std::vector<float> heights;
  heights.reserve(table.numbers.size());
  for (const Quantity& height : table.numbers)
    heights.push_back(static_cast<float>(height.constant));
  return store.add_heightfield(heights, static_cast<std::int32_t>(table.columns), 1, 1);
}

bool nearly_equal_factors(double a, double b) { return abs(a - b) <= 1e-6 * (a + b); }

/// The positive factors along a turned frame's own axes.
Vec3d factors_in_frame(const Quatd& orientation, const Vec3d& factors) {
  if (factors.x == factors.y && factors.y == factors.z) return factors;
  const Mat3d turn = to_matrix(orientation);
  const Mat3d local = transposed(turn) * Mat3d::diagonal(factors) * turn;
  if (abs(local.x.y) + abs(local.x.z) + abs(local.y.z) > 1e-6 * trace(local)) {
    throw InputError({}, "this scale would shear a part that is turned",
                     "scale equally along all axes, or give the part its size directly");
  }
  return {local.x.x, local.y.y, local.z.z};
}

void scale_round_shape(Shape& shape, const Vec3d& factors) {
  const bool stays_round = nearly_equal_factors(factors.x, factors.y);
  if (shape.type == ShapeType::sphere) {
    if (!stays_round || !nearly_equal_factors(factors.x, factors.z)) {
      shape = {.type = ShapeType::ellipsoid, .size = to_float(factors * shape.margin)};
    }
    shape.margin = static_cast<float>(shape.margin * factors.x);
    return;
  }
  if (!stays_round) {
    throw InputError({}, "this scale would flatten a capsule, cylinder or cone",
                     "scale equally across its axis, or use a hull");
  }
  shape.size = to_float(scaled(to_double(shape.size), factors));
  const double rounding = shape.type == ShapeType::capsule ? factors.x : min_component(factors);
  shape.margin = static_cast<float>(shape.margin * rounding);
}

}  // namespace

Mesh read_inline_mesh(const SampledEntry& entry, TableKey vertices, TableKey triangles) {
  Mesh mesh{narrowed(entry.points(vertices))};
  for (const Vec3d& row : entry.points(triangles)) {
    Triangle& triangle = mesh.triangles.emplace_back();
    for (int corner = 0; corner < 3; ++corner) {
      triangle[corner] = static_cast<std::int32_t>(row[corner]);
      if (triangle[corner] == row[corner] && triangle[corner] < std::ssize(mesh.vertices)) continue;
      throw InputError(
          entry.where(triangles),
          fmt::format("triangle {} names vertex {}", mesh.triangles.size() - 1, row[corner]),
          fmt::format("use whole numbers from 0 to {}", mesh.vertices.size() - 1));
    }
  }
  return mesh;
}

std::int32_t store_shape_geometry(const Entry& shape, GeometryStore& store) {
  const auto& keys = keys_of<ShapeKeys>();
  const SampledEntry given(shape);
  try {
    if (shape.added_type != nullptr) return store.add_custom(custom_shape_of(shape));
    if (given.has(keys.points)) return store.add_hull(narrowed(given.points(keys.points)));
    if (given.has(keys.vertices))
      return store.add_mesh(read_inline_mesh(given, keys.vertices, keys.triangles));
    if (given.has(keys.heights)) return store_unit_heightfield(given, store);
  } catch (const InputError& error) {
    throw InputError(error.where.file.empty() ? given.where() : error.where, error.cause,
                     error.remedy);
  }
  return -1;
}

Shape read_shape(const SampledEntry& shape, std::int32_t geometry) {
  const auto& keys = keys_of<ShapeKeys>();
  const float margin = shape.single(keys.margin);
  const float radius = shape.has(keys.radius) ? shape.single(keys.radius) : 0;
  const float half_length = shape.has(keys.length) ? shape.single(keys.length) / 2 : 0;
  switch (shape.option<ShapeWord>(keys.type)) {
    case ShapeWord::sphere:
      return {ShapeType::sphere, -1, {}, radius + margin};
    case ShapeWord::capsule:
      return {ShapeType::capsule, -1, {0, 0, half_length}, radius + margin};
    case ShapeWord::box:
      return {ShapeType::box, -1, to_float(shape[keys.size] * 0.5), margin};
    case ShapeWord::hull:
      return {ShapeType::hull, geometry, {1, 1, 1}, margin};
    case ShapeWord::cylinder:
      return {ShapeType::cylinder, -1, {radius, radius, half_length}, margin};
    case ShapeWord::cone:
      return {ShapeType::cone, -1, {radius, radius, half_length}, margin};
    case ShapeWord::ellipsoid:
      return {ShapeType::ellipsoid, -1, to_float(shape[keys.radii]), margin};
    case ShapeWord::mesh:
      return {ShapeType::mesh, geometry, {1, 1, 1}};
    case ShapeWord::heightfield:
      return {ShapeType::mesh, geometry,
              to_float(Vec3d{shape.component(keys.extent, 0), shape.component(keys.extent, 1), 1})};
    case ShapeWord::added:
      return {custom_shape_of(shape.entry())->convex ? ShapeType::supported : ShapeType::mesh,
              geometry,
              {1, 1, 1}};
    default:
      return {ShapeType::plane};
  }
}

PlacedShape scale_shape(const PlacedShape& placed, const Vec3d& scale) {
  if (scale == Vec3d{1, 1, 1}) return placed;
  // With D the mirror, D |S| R = (D R D) D (R^T |S| R), and D R D is a rotation.
  const Vec3d signs{scale.x < 0 ? -1.0 : 1.0, scale.y < 0 ? -1.0 : 1.0, scale.z < 0 ? -1.0 : 1.0};
  const Quatd& turn = placed.pose.orientation;
  const Vec3d axis = scaled(turn.vector(), signs) * (signs.x * signs.y * signs.z);
  const Vec3d factors = factors_in_frame(turn, abs(scale));
  PlacedShape result{placed.shape,
                     {scaled(placed.pose.position, scale), {axis.x, axis.y, axis.z, turn.w}}};

  Shape& shape = result.shape;
  if (shape.type == ShapeType::box || shape.type == ShapeType::ellipsoid || shape.geometry >= 0) {
    const Vec3d applied = shape.geometry >= 0 ? scaled(factors, signs) : factors;
    shape.size = to_float(scaled(to_double(shape.size), applied));
    shape.margin = static_cast<float>(shape.margin * min_component(factors));
  } else if (shape.type != ShapeType::plane) {
    scale_round_shape(shape, factors);
  }
  if (signs.z < 0 && (shape.type == ShapeType::cone || shape.type == ShapeType::plane)) {
    result.pose.orientation = result.pose.orientation * Quatd{1, 0, 0, 0};
  }
  return result;
}

ShapeMass scale_mass(const ShapeMass& mass, const Vec3d& scale) {
  if (scale == Vec3d{1, 1, 1}) return mass;
  const double growth = abs(scale.x * scale.y * scale.z);
  const Mat3d stretch = Mat3d::diagonal(scale);
  // The integral of r r^T transforms as a tensor; inertia is its trace minus itself.
  const Mat3d moment = Mat3d::identity() * (trace(mass.inertia) / 2) - mass.inertia;
  const Mat3d stretched = stretch * moment * stretch * growth;
  return {mass.volume * growth, scaled(mass.center, scale),
          Mat3d::identity() * trace(stretched) - stretched};
}

}  // namespace kiln
