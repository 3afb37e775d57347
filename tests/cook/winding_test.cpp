#include <gtest/gtest.h>

#include "tests/cook/soups.h"

namespace kiln {
namespace {

struct PlacedCube {
  double side;
  Vec3d low;
  bool is_inward = false;
  bool lacks_a_face = false;
};

CookReport cook_cubes(const std::vector<PlacedCube>& cubes) {
  Soup soup;
  for (const auto& [side, low, is_inward, lacks_a_face] : cubes) {
    add_to_soup(soup, full_block(1, 1, 1), side, low, is_inward);
    if (lacks_a_face) soup.mesh.triangles.resize(soup.mesh.triangles.size() - 2);
  }
  return cook(soup).report;
}

TEST(Winding, CavitiesSurviveTurningTheWholeInsideOut) {
  for (const bool flip : {false, true}) {
    const CookReport report =
        cook_cubes({{1, {2, 2, 2}, flip}, {5, {0, 0, 0}, flip}, {3, {1, 1, 1}, !flip}});
    EXPECT_DOUBLE_EQ(report.mass.volume, 125 - 27 + 1);
    EXPECT_EQ(report.cavities, 1);
    EXPECT_EQ(report.repairs.turned, flip ? 36 : 0);
    EXPECT_FALSE(report.shells_overlap);
  }
}

TEST(Winding, ThousandsOfNestedShellsAlternate) {
  constexpr int count = 2000;
  std::vector<PlacedCube> cubes;
  for (int i = 0; i < count; ++i) {
    const int depth = i * 7 % count;
    cubes.push_back({2.0 * (count - depth), Vec3d{1, 1, 1} * depth, depth % 2 == 0});
  }
  const CookReport report = cook_cubes(cubes);
  EXPECT_EQ(report.repairs.turned, 12 * count);
  EXPECT_EQ(report.cavities, count / 2);
  EXPECT_FALSE(report.shells_overlap);
}

TEST(Winding, AnOpenShellThatFacesItsOwnInsideIsTurned) {
  EXPECT_EQ(cook_cubes({{1, {0, 0, 0}, true, true}}).repairs.turned, 10);
  EXPECT_EQ(cook_cubes({{1, {0, 0, 0}, false, true}}).repairs.turned, 0);
  EXPECT_EQ(cook_cubes({{1, {0, 0, 0}, true, true}, {2, {3, 0, 0}, false, true}}).repairs.turned,
            10);
}

TEST(Winding, AHoleInEitherWallLeavesACavityACavity) {
  for (const int holes : {1, 2, 3}) {
    const CookReport report = cook_cubes(
        {{3, {0, 0, 0}, false, (holes & 1) != 0}, {1, {1, 1, 1}, true, (holes & 2) != 0}});
    EXPECT_EQ(report.repairs.turned, 0) << holes;
  }
}

TEST(Winding, AValleyAndAFurnishedRoomKeepTheirSide) {
  const Mesh valley{{{0, 0, -1}, {1, 1, 0}, {-1, 1, 0}, {-1, -1, 0}, {1, -1, 0}},
                    {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 1}}};
  EXPECT_EQ(cook(soup_from_mesh(valley)).report.repairs.turned, 0);
  EXPECT_EQ(cook_cubes({{5, {0, 0, 0}, true, true}, {1, {2, 2, 2}, false, true}}).repairs.turned,
            0);
}

TEST(Winding, AnInwardShellInTheHoleOfARingIsNoCavity) {
  Soup soup = soup_from_mesh(ring_solid(0.4, 12, 8));
  add_to_soup(soup, full_block(1, 1, 1), 0.2, {-0.1, -0.1, -0.1}, true);
  const CookReport report = cook(soup).report;
  EXPECT_EQ(report.cavities, 0);
  EXPECT_EQ(report.repairs.turned, 12);
}

TEST(Winding, CubesThatShareAnEdgeTurnApart) {
  EXPECT_DOUBLE_EQ(cook_cubes({{1, {0, 0, 0}}, {1, {1, 1, 0}, true}}).mass.volume, 2);
}

TEST(Winding, TellsOverlappingShellsFromTouchingOnes) {
  EXPECT_TRUE(cook_cubes({{1, {0, 0, 0}}, {1, {0.5, 0.5, 0.5}}}).shells_overlap);
  EXPECT_TRUE(cook_cubes({{1, {0, 0, 0}}, {1, {0.5, 0, 0}}}).shells_overlap);
  EXPECT_TRUE(cook_cubes({{3, {0, 0, 0}}, {1, {1, 1, 1}}}).shells_overlap);
  EXPECT_FALSE(cook_cubes({{1, {0, 0, 0}}, {1, {0.5, 0.25, 1}}}).shells_overlap);
}

TEST(Winding, AMoebiusStripIsReported) {
  Mesh strip{{{2, 0, 0}, {1, 2, 1}, {-2, 1, 0}, {-2, -1, 1}, {1, -2, 2}}, {}};
  for (int i = 0; i < 5; ++i) strip.triangles.push_back({i, (i + 1) % 5, (i + 2) % 5});
  const Cooked cooked = cook(soup_from_mesh(strip));
  EXPECT_THAT(cooked.report.warnings, warns_that("one-sided"));
  EXPECT_FALSE(cook(soup_from_mesh(cooked.asset.mesh)).report.repairs.any());
}

}  // namespace
}  // namespace kiln
