#include "cook/polyhedron.h"

#include <gtest/gtest.h>

#include "cook/adjacency.h"
#include "cook/solid.h"
#include "cook/solid_pieces.h"
#include "core/random.h"
#include "tests/cook/block_solids.h"

namespace kiln {
namespace {

constexpr std::int32_t test_cap = -10;

Solid clipped_solid(const Mesh& mesh, const Vec3d& normal, const Vec3d& point) {
  const Solid whole = solid_of(mesh);
  Polyhedron shape = polyhedron_of(whole.mesh, whole.faces);
  clip(shape, {normalized(normal), dot(normalized(normal), point)}, test_cap, 1e-9);
  return solid_of(shape, 1e-9);
}

/// Unsigned, so a folded triangle shows.
double area_of_cap(const Solid& solid) {
  Meshd cap{.vertices = solid.mesh.vertices};
  for (std::size_t t = 0; t < solid.faces.size(); ++t) {
    if (solid.faces[t] == test_cap) cap.triangles.push_back(solid.mesh.triangles[t]);
  }
  return mass_properties(cap).area;
}

TEST(Clip, CutsAHexagonFromACube) {
  Polyhedron shape = box_polyhedron({{-1, -1, -1}, {1, 1, 1}});
  EXPECT_TRUE(clip(shape, {normalized(Vec3d{1, 1, 1}), 0}, test_cap, 1e-9));
  const Solid solid = solid_of(shape, 1e-9);
  EXPECT_EQ(solid.mesh.vertices.size(), 10U);
  EXPECT_NEAR(mass_properties(solid.mesh).volume, 4, 1e-12);
  EXPECT_NEAR(area_of_cap(solid), 3 * sqrt(3.0), 1e-12);
}

TEST(Clip, ThroughThreeCornersLeavesATetrahedron) {
  Polyhedron shape = box_polyhedron({{0, 0, 0}, {1, 1, 1}});
  clip(shape, {normalized(Vec3d{1, 1, 1}), 1 / sqrt(3.0)}, test_cap, 1e-9);
  const Solid solid = solid_of(shape, 1e-9);
  EXPECT_EQ(solid.mesh.triangles.size(), 4U);
  EXPECT_NEAR(mass_properties(solid.mesh).volume, 1.0 / 6, 1e-15);
}

TEST(Clip, APlaneThatOnlyTouchesKeepsAllOrNothing) {
  Polyhedron shape = box_polyhedron({{0, 0, 0}, {1, 1, 1}});
  EXPECT_FALSE(clip(shape, axis_half_space(0, 1), test_cap, 1e-9));
  EXPECT_EQ(shape.edges.size(), 12U);
  EXPECT_TRUE(clip(shape, axis_half_space(0, 0), test_cap, 1e-9));
  EXPECT_TRUE(shape.empty());
}

TEST(Clip, AFaceInThePlaneIsNoPartOfTheCap) {
  const Mesh step = block_solid({3, 1, 2}, [](int x, int, int z) { return x == 0 || z == 0; });
  for (const double side : {1, -1}) {
    const Solid solid = clipped_solid(step, {0, 0, side}, {0, 0, 1});
    EXPECT_EQ(area_of_cap(solid), 1);
    EXPECT_EQ(mass_properties(solid.mesh).area, side > 0 ? 14 : 6);
  }
}

TEST(Clip, CapsNestedLoopsAndSeparatesWhatTheyEnclose) {
  // A cup with a post in it, cut above its floor.
  const Mesh cup = block_solid({5, 5, 3}, [](int x, int y, int z) {
    return z == 0 || x % 4 == 0 || y % 4 == 0 || (x == 2 && y == 2);
  });
  const Solid top = clipped_solid(cup, {0, 0, -1}, {0, 0, 1.5});
  EXPECT_NEAR(area_of_cap(top), 17, 1e-12);
  EXPECT_EQ(separate_pieces(top, 1e-9).size(), 2U);
}

TEST(Clip, ACavityStaysWithThePieceAroundIt) {
  const auto pieces = separate_pieces(clipped_solid(hollow_block(), {1, 0, 0}, {3.5, 0, 0}), 1e-9);
  ASSERT_EQ(pieces.size(), 1U);
  EXPECT_NEAR(mass_properties(pieces[0].mesh).volume, 56 - 8, 1e-12);
  EXPECT_TRUE(encloses(pieces[0].mesh, {0.5, 2, 2}));
  EXPECT_FALSE(encloses(pieces[0].mesh, {2, 2, 2}));
}

TEST(Clip, LatticePlanesThroughRandomTerracesLeaveClosedMatchingHalves) {
  RandomStream random(2, 0, 0);
  const auto step = [&] { return static_cast<double>(random.below(3)) - 1; };
  for (int trial = 0; trial < 400;) {
    std::array<int, 9> heights{};
    for (int& height : heights) height = static_cast<int>(random.below(4));
    const Mesh mesh =
        block_solid({3, 3, 3}, [&](int x, int y, int z) { return z < heights[x + 3 * y]; });
    const Vec3d normal{step(), step(), step()};
    const Vec3d point{1 + step(), 2 + step(), 1 + step()};
    if (!is_closed(mesh.triangles) || length(normal) == 0) continue;
    SCOPED_TRACE(trial++);
    const Solid a = clipped_solid(mesh, normal, point);
    const Solid b = clipped_solid(mesh, -normal, point);
    if (a.faces.empty() || b.faces.empty()) continue;
    ASSERT_TRUE(is_closed(a.mesh.triangles) && is_closed(b.mesh.triangles));
    const MassProperties whole = mass_properties(mesh);
    EXPECT_NEAR(mass_properties(a.mesh).volume + mass_properties(b.mesh).volume, whole.volume,
                1e-12);
    EXPECT_NEAR(area_of_cap(a), area_of_cap(b), 1e-12);
    EXPECT_NEAR(mass_properties(a.mesh).area + mass_properties(b.mesh).area,
                whole.area + 2 * area_of_cap(a), 1e-12);
  }
}

}  // namespace
}  // namespace kiln
