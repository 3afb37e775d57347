#include "cook/triangulate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/elementary.h"
#include "core/random.h"

namespace kiln {
namespace {

struct TestPolygon {
  std::vector<Vec3d> vertices;
  std::vector<Loop> loops;

  void add(const std::vector<std::array<double, 2>>& corners, bool hole = false) {
    Loop& loop = loops.emplace_back();
    for (const auto& [x, y] : corners) {
      loop.push_back(static_cast<std::int32_t>(vertices.size()));
      vertices.push_back({x, y, 0});
    }
    if (hole) std::ranges::reverse(loop);
  }
  void add_square(double x, double y, double side, bool hole = false) {
    add({{x, y}, {x + side, y}, {x + side, y + side}, {x, y + side}}, hole);
  }
};

struct Coverage {
  double area = 0;
  double smallest = 1e300;
};

/// Also checks that the triangles' boundary is exactly the loops.
Coverage cover(const TestPolygon& polygon) {
  std::vector<Triangle> triangles;
  triangulate(polygon.vertices, polygon.loops, triangles);
  std::map<std::pair<int, int>, int> balance;
  const auto count = [&](int a, int b) { balance[{min(a, b), max(a, b)}] += a < b ? 1 : -1; };
  Coverage result;
  for (const Triangle& t : triangles) {
    const auto& v = polygon.vertices;
    const double area = cross(v[t[1]] - v[t[0]], v[t[2]] - v[t[0]]).z / 2;
    result.area += area;
    result.smallest = min(result.smallest, area);
    for (int k = 0; k < 3; ++k) count(t[k], t[(k + 1) % 3]);
  }
  for (const Loop& loop : polygon.loops) {
    for (std::size_t i = 0; i < loop.size(); ++i) count(loop[(i + 1) % loop.size()], loop[i]);
  }
  for (const auto& [edge, sum] : balance) EXPECT_EQ(sum, 0);
  return result;
}

TEST(Triangulate, LeavesTheNotchOfAnLOpenFromAnyFirstCorner) {
  std::vector<std::array<double, 2>> corners{{0, 0}, {1, 0}, {2, 0}, {2, 1},
                                             {1, 1}, {1, 2}, {0, 2}, {0, 1}};
  for (std::size_t turn = 0; turn < corners.size(); ++turn) {
    std::ranges::rotate(corners, corners.begin() + 1);
    TestPolygon polygon;
    polygon.add(corners);
    EXPECT_EQ(cover(polygon).area, 3);
    EXPECT_GE(cover(polygon).smallest, 0.5);
  }
}

TEST(Triangulate, KeepsRowsOfHolesAndTheIslandsInThem) {
  TestPolygon polygon;
  polygon.add_square(0, 0, 17);
  for (int y = 1; y < 17; y += 4) {
    for (int x = 1; x < 17; x += 4) {
      polygon.add_square(x, y, 3, true);
      polygon.add_square(x + 1, y + 1, 1);
    }
  }
  EXPECT_EQ(cover(polygon).area, 17 * 17 - 16 * 8);
  EXPECT_GT(cover(polygon).smallest, 0);
}

TEST(Triangulate, FoldsNothingWhereHolesTouchOrPointsRepeat) {
  TestPolygon polygon;
  polygon.add({{0, 0}, {0, 0}, {6, 0}, {6, 6}, {6, 6}, {0, 6}});
  polygon.add({{4, 2}, {6, 3}, {4, 4}}, true);
  polygon.add({{0, 0}, {2, 1}, {1, 2}}, true);
  EXPECT_EQ(cover(polygon).area, 36 - 2 - 1.5);
  EXPECT_GE(cover(polygon).smallest, 0);
}

TEST(Triangulate, KeepsTheSignedAreaOfALoopThatCrossesItself) {
  TestPolygon polygon;
  polygon.add({{0, 0}, {4, 0}, {4, 3}, {1, 3}, {1, 1}, {3, 1}, {3, 4}, {0, 4}});
  EXPECT_EQ(cover(polygon).area, 15 + 4);
}

TEST(Triangulate, FoldsNothingInRandomStarsWithStarHoles) {
  RandomStream random(1, 0, 0);
  const auto star = [&](double x, double y, double low, double high) {
    std::vector<std::array<double, 2>> corners(12 + random.below(30));
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const double angle = 2 * pi * static_cast<double>(i) / static_cast<double>(corners.size());
      const double radius = random.uniform(low, high);
      corners[i] = {x + radius * kiln::cos(angle), y + radius * kiln::sin(angle)};
    }
    return corners;
  };
  for (int trial = 0; trial < 100; ++trial) {
    TestPolygon polygon;
    polygon.add(star(0, 0, 4.2, 12));
    for (const double y : {-2, 0, 2}) {
      for (const double x : {-2, 0, 2}) polygon.add(star(x, y, 0.1, 0.99), true);
    }
    EXPECT_GT(cover(polygon).smallest, 0) << trial;
  }
}

}  // namespace
}  // namespace kiln
