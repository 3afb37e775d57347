#include <gtest/gtest.h>

#include "tests/cook/soups.h"

namespace kiln {
namespace {

struct PlacedCube {
  double side;
  Vec3d low;
  bool is_inward = false;
};

CookReport cook_cubes(const std::vector<PlacedCube>& cubes) {
  Soup soup;
  for (const auto& [side, low, is_inward] : cubes)
    add_to_soup(soup, full_block(1, 1, 1), side, low, is_inward);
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
