#include "cook/decompose.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "cook/covering_hull.h"
#include "cook/hull_estimate.h"
#include "cook/mass.h"
#include "core/random.h"
#include "core/threads.h"
#include "tests/cook/block_solids.h"

namespace kiln {
namespace {

bool any_hull_holds(const std::vector<ConvexHull>& hulls, const Vec3d& point) {
  return std::ranges::any_of(hulls, [&](const ConvexHull& hull) {
    return std::ranges::all_of(hull.faces, [&](const ConvexFace& face) {
      return dot(face.normal, point) <= face.offset + 1e-5;
    });
  });
}

double volume_of_hulls(const std::vector<ConvexHull>& hulls) {
  double sum = 0;
  for (const ConvexHull& hull : hulls) sum += hull_volume(hull);
  return sum;
}

/// Also checks the limits, and that the corners and middles of all triangles are covered.
std::vector<ConvexHull> checked_decomposition(const Mesh& mesh, int count, int vertices = 64) {
  std::vector<ConvexHull> hulls = decompose(mesh, count, vertices);
  EXPECT_LE(std::ssize(hulls), count);
  for (const ConvexHull& hull : hulls) {
    EXPECT_LE(std::ssize(hull.vertices), vertices);
    EXPECT_GT(hull_volume(hull), 0);
  }
  int missed = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const auto& v = mesh.vertices;
    for (const Vec3f& point : {v[a], v[b], v[c], (v[a] + v[b] + v[c]) / 3}) {
      missed += any_hull_holds(hulls, to_double(point)) ? 0 : 1;
    }
  }
  EXPECT_EQ(missed, 0);
  return hulls;
}

Mesh tilted_mesh(Mesh mesh) {
  const Mat3f turn = Mat3f{{2, -1, 2}, {2, 2, -1}, {-1, 2, 2}} * (1.0F / 3);
  for (Vec3f& vertex : mesh.vertices) vertex = turn * vertex;
  return mesh;
}

TEST(Decompose, AConvexMeshGivesOneHull) {
  const auto hulls = checked_decomposition(tilted_mesh(full_block(3, 3, 3)), 16);
  ASSERT_EQ(hulls.size(), 1U);
  EXPECT_EQ(hulls[0].vertices.size(), 8U);
}

TEST(Decompose, BoxyShapesComeApartExactly) {
  const Mesh cup = block_solid(
      {5, 5, 4}, [](int x, int y, int z) { return z == 0 || x % 4 == 0 || y % 4 == 0; });
  const Mesh plate = block_solid({5, 3, 1}, [](int x, int y, int) { return x % 2 == 0 || y != 1; });
  for (const auto& [mesh, count] : {std::pair{cup, 5}, {plate, 5}, {hollow_block(), 6}}) {
    const double volume = mass_properties(mesh).volume;
    EXPECT_NEAR(volume_of_hulls(checked_decomposition(mesh, count)), volume, 1e-9);
    EXPECT_NEAR(volume_of_hulls(checked_decomposition(tilted_mesh(mesh), 16)), volume, 1e-3);
  }
  EXPECT_FALSE(any_hull_holds(decompose(cup, 5, 64), {2.5, 2.5, 1.1}));
}

// Eight equal sectors of this ring fill their hulls to within 15%.
TEST(Decompose, ARingKeepsItsHoleUnderAnyVertexLimit) {
  const Mesh ring = ring_solid(0.3, 32, 12);
  const auto hulls = checked_decomposition(ring, 8);
  EXPECT_LT(volume_of_hulls(hulls), 1.15 * mass_properties(ring).volume);
  EXPECT_FALSE(any_hull_holds(hulls, {0, 0, 0}));
  EXPECT_FALSE(any_hull_holds(checked_decomposition(ring, 8, 12), {0, 0, 0}));
  checked_decomposition(ring, 3, 4);
}

TEST(Decompose, ARoundCupStaysHollow) {
  Mesh cup = ring_solid(0.5, 32, 6);
  const std::array<std::array<float, 2>, 6> profile{
      {{1, 0}, {1, 2}, {0.9F, 2}, {0.9F, 0.1F}, {0.01F, 0.1F}, {0.01F, 0}}};
  for (std::size_t v = 0; v < cup.vertices.size(); ++v) {
    const auto [radius, height] = profile[v % 6];
    const Vec3f& old = cup.vertices[v];
    cup.vertices[v] = normalized(Vec3f{old.x, old.y, 0}) * radius + Vec3f{0, 0, height};
  }
  const auto hulls = checked_decomposition(cup, 12);
  for (const double height : {0.3, 1.0, 1.9}) {
    for (const Vec3d& at : {Vec3d{0.6, 0, height}, Vec3d{0, -0.6, height}, Vec3d{0, 0, height}}) {
      EXPECT_FALSE(any_hull_holds(hulls, at));
    }
  }
}

TEST(Decompose, SeparatePartsShareHullsOnlyWhenTheyMust) {
  const Mesh scattered =
      block_solid({17, 17, 1}, [](int x, int y, int) { return x % 2 == 0 && y % 2 == 0; });
  EXPECT_NEAR(volume_of_hulls(checked_decomposition(scattered, 81)), 81, 1e-9);
  EXPECT_LE(volume_of_hulls(checked_decomposition(scattered, 9)), 9 * 25);
}

TEST(Decompose, AnOpenBoxStaysOpen) {
  Mesh box = full_block(1, 1, 1);
  std::erase_if(box.triangles, [&](const Triangle& t) {
    return std::ranges::all_of(t, [&](std::int32_t v) { return box.vertices[v].z == 1; });
  });
  EXPECT_FALSE(any_hull_holds(checked_decomposition(box, 8), {0.5, 0.5, 0.5}));
}

TEST(Decompose, FlatAndNeedleThinMeshesGetOneValidHull) {
  for (const Vec3f& scale : {Vec3f{1, 1, 0}, Vec3f{1, 1e-7F, 1e-7F}, Vec3f{1, 1, 1e-5F}}) {
    Mesh mesh = full_block(1, 1, 1);
    for (Vec3f& vertex : mesh.vertices) vertex = scaled(vertex, scale);
    EXPECT_EQ(checked_decomposition(mesh, 8).size(), 1U);
  }
}

TEST(Decompose, ThreadsDoNotChangeTheResult) {
  const Mesh ring = ring_solid(0.3, 40, 16);
  const auto vertices_on = [&](int threads) {
    set_thread_count(threads);
    std::vector<Hull> result;
    for (const ConvexHull& hull : decompose(ring, 4, 16)) result.push_back(to_hull(hull));
    return result;
  };
  EXPECT_EQ(vertices_on(1), vertices_on(7));
  set_thread_count(available_cores());
}

std::vector<Vec3d> points_on_a_ball(int count) {
  RandomStream random(6, 0, 0);
  std::vector<Vec3d> points(count);
  for (Vec3d& point : points) {
    point = normalized(Vec3d{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)});
  }
  return points;
}

TEST(CoveringHull, HoldsABallWithLittleToSpare) {
  const ConvexHull ball = convex_hull(points_on_a_ball(600));
  const std::vector cover{covering_hull(ball, 64)};
  EXPECT_LE(cover[0].vertices.size(), 64U);
  EXPECT_LT(hull_volume(cover[0]), 1.08 * hull_volume(ball));
  for (const Vec3d& vertex : ball.vertices) EXPECT_TRUE(any_hull_holds(cover, vertex));
}

TEST(HullEstimate, AgreesWithQhullAsItGrows) {
  const std::vector<Vec3d> points = points_on_a_ball(303);
  HullEstimate estimate(1e-9);
  estimate.add(std::span(points).first(3));
  EXPECT_EQ(estimate.volume(), 0);
  for (std::size_t count = 3; count < points.size(); count += 100) {
    estimate.add(std::span(points).subspan(count, 100));
    EXPECT_NEAR(estimate.volume(), hull_volume(convex_hull(std::span(points).first(count + 100))),
                1e-5);
  }
}

}  // namespace
}  // namespace kiln
