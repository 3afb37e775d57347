#include "cook/mass.h"

#include <gtest/gtest.h>

#include "tests/cook/soups.h"

namespace kiln {
namespace {

TEST(Mass, ABoxKeepsItsInertiaFarFromTheOrigin) {
  Soup soup;
  add_to_soup(soup, full_block(1, 2, 3), 1, {1e9, -2e9, 3e9});
  const MassProperties mass = mass_properties(soup.mesh);
  EXPECT_NEAR(mass.volume, 6, 1e-12);
  EXPECT_NEAR(mass.area, 22, 1e-12);
  EXPECT_EQ(mass.center, (Vec3d{1e9 + 0.5, -2e9 + 1, 3e9 + 1.5}));
  const Mat3d error = mass.inertia - Mat3d::diagonal({6.5, 5, 2.5});
  for (int row = 0; row < 3; ++row) EXPECT_LT(length(error[row]), 1e-12);
}

// For the corner tetrahedron, the integrals of xx and xy about the centroid are 1/160 and -1/480.
TEST(Mass, ATetrahedronHasItsProductsOfInertia) {
  const Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
  const MassProperties mass = mass_properties(mesh);
  EXPECT_NEAR(mass.volume, 1.0 / 6, 1e-15);
  for (int i = 0; i < 3; ++i) {
    EXPECT_NEAR(mass.center[i], 0.25, 1e-15);
    for (int j = 0; j < 3; ++j)
      EXPECT_NEAR(mass.inertia[i][j], i == j ? 1.0 / 80 : 1.0 / 480, 1e-15);
  }
}

}  // namespace
}  // namespace kiln
