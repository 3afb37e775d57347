#include "cook/convex_hull.h"

#include <gtest/gtest.h>

#include "cook/adjacency.h"
#include "core/threads.h"
#include "tests/cook/soups.h"

namespace kiln {
namespace {

std::vector<Vec3d> points_on_unit_sphere(int count) {
  RandomStream random(1, 0, 0);
  std::vector<Vec3d> points;
  while (std::ssize(points) < count) {
    const Vec3d point = point_in_cube(random, 1);
    if (length(point) < 1) points.push_back(normalized(point));
  }
  return points;
}

TEST(ConvexHull, MergesTheFacesOfARotatedSubdividedCube) {
  for (const int side : {3, 24}) {
    std::vector<Vec3f> points;
    const Vec3d x = normalized(Vec3d{1, 2, 3});
    const Mat3d turn{x, perpendicular(x), cross(x, perpendicular(x))};
    for (const Vec3f& p : full_block(side, side, side).vertices)
      points.push_back(to_float(turn * to_double(p) / side));
    for (const int limit : {0, 8, 64}) {
      const ConvexHull hull = convex_hull(points, limit);
      EXPECT_EQ(hull.vertices.size(), 8U);
      EXPECT_EQ(hull.faces.size(), 6U);
      EXPECT_NEAR(hull_volume(hull), 1, 1e-6);
    }
  }
}

TEST(ConvexHull, HoldsEveryPointBehindEveryFace) {
  RandomStream random(2, 0, 0);
  std::vector<Vec3d> points(300);
  for (Vec3d& point : points) point = point_in_cube(random, 1) + Vec3d{1000, 0, 0};
  const ConvexHull hull = convex_hull(points);
  EXPECT_TRUE(is_closed(hull_mesh(hull).triangles));
  for (const ConvexFace& face : hull.faces) {
    for (const Vec3d& point : points) EXPECT_LE(dot(face.normal, point), face.offset + 1e-4);
  }
}

// The icosahedron is the largest body with 12 vertices on a sphere, and holds 2.536.
TEST(ConvexHull, ALimitKeepsInputPointsAndMostOfTheVolume) {
  const std::vector<Vec3d> points = points_on_unit_sphere(5000);
  const ConvexHull hull = convex_hull(points, 12);
  ASSERT_EQ(hull.vertices.size(), 12U);
  for (std::size_t v = 0; v < 12; ++v) EXPECT_EQ(hull.vertices[v], points[hull.source[v]]);
  EXPECT_GT(hull_volume(hull), 0.93 * 2.536);
  EXPECT_GT(hull_volume(convex_hull(points, 64)), 0.9 * 4 * pi / 3);
}

TEST(ConvexHull, FlatInputALineAndAPointGiveSolids) {
  const std::vector<std::vector<Vec3f>> inputs = {{{0, 0, 0}, {1, 0, 1}, {1, 1, 1}, {0, 1, 0}},
                                                  {{0, 0, 0}, {1, 1, 1}, {2, 2, 2}},
                                                  {{500, 0, 0}, {501, 0, 0}},
                                                  {{3, 4, 5}}};
  for (const auto& points : inputs) {
    const ConvexHull hull = convex_hull(points, 64);
    EXPECT_TRUE(hull.thickened);
    EXPECT_TRUE(is_closed(hull_mesh(hull).triangles));
    const ConvexHull stored = convex_hull(to_hull(hull));
    EXPECT_GT(hull_volume(stored), 0);
    EXPECT_LT(hull_volume(stored), 2e-4);
  }
}

TEST(ConvexHull, ThreadsGetTheSameHull) {
  const std::vector<Vec3d> points = points_on_unit_sphere(400);
  std::vector<Hull> hulls(8);
  parallel_for(hulls.size(), [&](std::size_t i) { hulls[i] = to_hull(convex_hull(points, 32)); });
  for (const Hull& hull : hulls) EXPECT_EQ(hull, hulls[0]);
}

}  // namespace
}  // namespace kiln
