#include "cook/mass.h"
#include "cook/adjacency.h"
#include "core/error.h"
#include "simulate/geometry/shape_mass.h"
#include "simulate/geometry/shape_mesh.h"
#include "tests/simulate/geometry/cases.h"

namespace kiln::reference {
namespace {

using Mass = Cases;
using Store = Cases;

void expect_same_mass(const ShapeMass& found, const ShapeMass& expected, double tolerance) {
  EXPECT_NEAR(found.volume, expected.volume, tolerance * expected.volume);
  EXPECT_LT(length(found.center - expected.center), tolerance * std::cbrt(expected.volume));
  for (int row = 0; row < 3; ++row) {
    EXPECT_LT(length(found.inertia[row] - expected.inertia[row]),
              tolerance * trace(expected.inertia));
  }
}

ShapeMass textbook_mass(double volume, double center_z, const Vec3d& inertia_per_mass) {
  return {volume, {0, 0, center_z}, Mat3d::diagonal(inertia_per_mass * volume)};
}

TEST_F(Mass, SharpShapesMatchTheTextbook) {
  expect_same_mass(shape_mass({}, {ShapeType::sphere, -1, {}, 2}),
                   textbook_mass(32 * pi / 3, 0, {1.6, 1.6, 1.6}), 1e-12);
  expect_same_mass(shape_mass({}, {ShapeType::box, -1, {1, 2, 3}}),
                   textbook_mass(48, 0, Vec3d{13, 10, 5} / 3), 1e-12);
  expect_same_mass(shape_mass({}, {ShapeType::ellipsoid, -1, {1, 2, 3}}),
                   textbook_mass(8 * pi, 0, Vec3d{13, 10, 5} / 5), 1e-12);
  expect_same_mass(shape_mass({}, {ShapeType::cylinder, -1, {2, 0, 3}}),
                   textbook_mass(24 * pi, 0, {4, 4, 2}), 1e-12);
  expect_same_mass(shape_mass({}, {ShapeType::cone, -1, {2, 0, 3}}),
                   textbook_mass(8 * pi, -1.5, {1.95, 1.95, 1.2}), 1e-12);
}

TEST_F(Mass, ThinCoresRoundToCapsulesAndSpheres) {
  const ShapeMass capsule = shape_mass({}, {ShapeType::capsule, -1, {0, 0, 3}, 2});
  EXPECT_NEAR(capsule.volume, 24 * pi + 32 * pi / 3, 1e-12);
  expect_same_mass(shape_mass({}, {ShapeType::cylinder, -1, {0, 0, 3}, 2}), capsule, 1e-12);
  expect_same_mass(shape_mass({}, {ShapeType::box, -1, {1e-9F, 1e-9F, 3}, 2}), capsule, 1e-8);
  expect_same_mass(shape_mass({}, {ShapeType::ellipsoid, -1, {1, 1, 1}, 2}),
                   shape_mass({}, {ShapeType::sphere, -1, {}, 3}), 1e-12);
}

TEST_F(Mass, RoundedBoxHasSteinersVolumeAsBoxAndAsMirroredHull) {
  const ShapeMass box = shape_mass({}, {ShapeType::box, -1, {1, 2, 3}, 0.5F});
  EXPECT_NEAR(box.volume, 48 + 88 * 0.5 + pi * 12 * 0.25 + pi / 6, 1e-12);
  const Solid mirrored = hull(box_corners({1, 1, 1}), {1, -2, 3}, 0.5F);
  expect_same_mass(shape_mass(store.view(), mirrored.shape), box, 1e-12);
}

// Each column of a fine grid adds its chord, whose ends are found by marching.
ShapeMass integrated_mass(const Solid& solid) {
  constexpr int cells = 48;
  const Vec3d high{solid.reach({1, 0, 0}), solid.reach({0, 1, 0}), solid.reach({0, 0, 1})};
  const Vec3d low =
      -Vec3d{solid.reach({-1, 0, 0}), solid.reach({0, -1, 0}), solid.reach({0, 0, -1})};
  const Vec3d step = (high - low) / cells;
  double volume = 0;
  Vec3d first{};
  Mat3d second{};
  for (int cell = 0; cell < cells * cells; ++cell) {
    const int row = cell / cells;
    Vec3d bottom = low + scaled(step, {cell % cells + 0.5, row + 0.5, 0});
    Vec3d top{bottom.x, bottom.y, high.z};
    for (int i = 0; i < 200 && bottom.z < top.z; ++i) {
      const double below = solid.signed_distance(bottom);
      const double above = solid.signed_distance(top);
      if (below + above < 1e-4) break;
      bottom.z += below;
      top.z -= above;
    }
    const double chord = std::max(top.z - bottom.z, 0.0);
    const double column = chord * step.x * step.y;
    const Vec3d middle = (top + bottom) * 0.5;
    volume += column;
    first += middle * column;
    second =
        second + (point_inertia(middle) + point_inertia(Vec3d{0, 0, chord}) * (1.0 / 12)) * column;
  }
  return {volume, first / volume, second - point_inertia(first / volume) * volume};
}

TEST_F(Mass, RoundedShapesMatchIntegration) {
  const std::vector<Vec3f> wedge{{1, 0, 0}, {3, 0.5F, 0}, {1, 1, 0.2F}, {1.2F, 0.3F, 1.5F}};
  for (const Solid& shape :
       {hull(wedge, {-1, 0.8F, 1}, 0.6F), primitive({ShapeType::cylinder, -1, {1, 0, 0.4F}, 0.5F}),
        primitive({ShapeType::cone, -1, {1, 0, 0.7F}, 0.5F}),
        primitive({ShapeType::ellipsoid, -1, {1, 0.6F, 0.3F}, 0.5F})}) {
    expect_same_mass(shape_mass(store.view(), shape.shape), integrated_mass(shape), 0.01);
  }
}

TEST_F(Mass, TessellationIsClosedAndOnTheSurface) {
  for (int round = 0; round < 21; ++round) {
    const Solid shape = solid(convex_types[round % 7], 1);
    const Mesh mesh = shape_mesh(store.view(), shape.shape);
    EXPECT_TRUE(is_closed(mesh.triangles));
    for (const Vec3f& v : mesh.vertices) EXPECT_NEAR(shape.signed_distance(to_double(v)), 0, 1e-5);
    EXPECT_NEAR(mass_properties(mesh).volume / shape_mass(store.view(), shape.shape).volume, 0.97,
                0.0301);
  }
  EXPECT_EQ(shape_mesh({}, {ShapeType::box, -1, {1, 2, 3}}).triangles.size(), 12U);
}

TEST_F(Mass, MirroredMeshWeighsAsItsSolidAndAnOpenOneNothing) {
  Mesh cube = shape_mesh({}, {ShapeType::box, -1, {1, 1, 1}});
  const Shape closed{ShapeType::mesh, store.add_mesh(cube), {1, -2, 3}};
  expect_same_mass(shape_mass(store.view(), closed),
                   shape_mass({}, {ShapeType::box, -1, {1, 2, 3}}), 1e-12);
  EXPECT_GT(mass_properties(shape_mesh(store.view(), closed)).volume, 0);
  cube.triangles.pop_back();
  const Shape open{ShapeType::mesh, store.add_mesh(cube), {1, 1, 1}};
  EXPECT_EQ(shape_mass(store.view(), open).volume, 0);
}

TEST_F(Store, LimitsAHullsVertices) {
  std::vector<Vec3f> points(2000);
  for (Vec3f& point : points) point = to_float(direction());
  const std::int32_t index = store.add_hull(points);
  EXPECT_LE(store.view().hulls[index].vertices.count, max_hull_vertices);
  EXPECT_GT(store.view().hulls[index].inner_radius, 0.95);
}

TEST_F(Store, RefusesWhatHasNoShape) {
  const std::vector<Vec3f> square{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
  EXPECT_THROW(store.add_hull(square), InputError);
  EXPECT_THROW(store.add_hull({}), InputError);
  EXPECT_THROW(store.add_hull(box_corners({1, 1, std::nanf("")})), InputError);
  EXPECT_THROW(store.add_mesh({square, {{0, 1, 1}}}), InputError);
  EXPECT_THROW(store.add_mesh({square, {{0, 1, 4}}}), InputError);
  EXPECT_THROW(store.add_heightfield(std::vector<float>(7), 3, 1, 1), InputError);
}

}  // namespace
}  // namespace kiln::reference
