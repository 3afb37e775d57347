#include "cook/weld.h"

#include <gtest/gtest.h>

#include "core/union_find.h"
#include "tests/cook/soups.h"

namespace kiln {
namespace {

std::vector<std::int32_t> weld_by_every_pair(const std::vector<Vec3f>& points, double distance) {
  DisjointSets sets(points.size());
  for (std::int32_t i = 0; i < std::ssize(points); ++i) {
    for (std::int32_t j = 0; j < i; ++j) {
      if (length_squared(to_double(points[i]) - to_double(points[j])) <= distance * distance)
        sets.join(i, j);
    }
  }
  return std::move(sets).roots();
}

TEST(Weld, AgreesWithComparingEveryPair) {
  RandomStream random(3, 0, 0);
  for (const double spread : {0.3, 3.0, 8.0, 60.0, 1e5}) {
    for (const double clump : {0.0, 0.2, 0.7}) {
      std::vector<Vec3f> points;
      while (points.size() < 500) {
        const Vec3d center = point_in_cube(random, spread);
        for (auto n = random.below(clump == 0.2 ? 40 : 3); n > 0; --n) {
          points.push_back(to_float((center + point_in_cube(random, clump)) * 1e-5));
        }
      }
      EXPECT_EQ(weld_targets(points, 1e-5), weld_by_every_pair(points, 1e-5))
          << spread << " " << clump;
    }
  }
}

TEST(Weld, MergesIdenticalVerticesAndBothZeros) {
  Mesh mesh{{{0, 1, 2}, {3, 4, 5}, {-0.0F, 1, 2}, {3, 4, 6}}, {{2, 1, 3}}};
  merge_identical_vertices(mesh);
  EXPECT_EQ(mesh.vertices.size(), 3U);
  EXPECT_EQ(mesh.triangles[0], (Triangle{0, 1, 2}));
}

}  // namespace
}  // namespace kiln
