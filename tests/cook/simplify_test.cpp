#include "cook/simplify.h"

#include <gtest/gtest.h>

#include "cook/adjacency.h"
#include "tests/cook/soups.h"

namespace kiln {
namespace {

TEST(Simplify, ASubdividedBoxBecomesTheBox) {
  const Mesh box = simplify_mesh(full_block(5, 6, 7), 12);
  EXPECT_EQ(box.triangles.size(), 12U);
  EXPECT_NEAR(mass_properties(box).volume, 210, 1e-4);
}

TEST(Simplify, ARingStaysAClosedRing) {
  const Mesh ring = ring_solid(0.3, 60, 30);
  for (const int target : {1000, 300, 60, 4}) {
    const Mesh simple = simplify_mesh(ring, target);
    EXPECT_TRUE(is_closed(simple.triangles));
    EXPECT_EQ(simple.triangles.size(),
              2 * simple.vertices.size());  // Euler's formula for one hole.
    EXPECT_LE(std::ssize(simple.triangles), max(target, 24));
  }
  EXPECT_NEAR(mass_properties(simplify_mesh(ring, 1000)).volume / mass_properties(ring).volume, 1,
              0.02);
}

TEST(Simplify, ASheetKeepsItsOutline) {
  Mesh sheet = full_block(8, 8, 1);
  std::erase_if(sheet.triangles, [&](const Triangle& t) {
    return sheet.vertices[t[0]].z + sheet.vertices[t[1]].z + sheet.vertices[t[2]].z > 0;
  });
  const Mesh simple = simplify_mesh(sheet, 4);
  EXPECT_LE(simple.triangles.size(), 4U);
  EXPECT_NEAR(mass_properties(simple).area, 64, 1e-4);
}

}  // namespace
}  // namespace kiln
