#include "simulate/geometry/contact.h"
#include "simulate/geometry/queries.h"
#include "simulate/geometry/shape_mesh.h"
#include "tests/simulate/geometry/cases.h"

namespace kiln::reference {
namespace {

class MeshContact : public Cases {
 protected:
  std::vector<Manifold> touch(const Shape& mesh, const Solid& b, float max_distance) {
    Manifold out[max_mesh_manifolds];
    const int count = collide_mesh(store.view(), mesh, b.shape, rounded(b.pose), max_distance, out);
    return {out, out + count};
  }

  Shape mesh_shape(const Mesh& mesh, const Vec3f& scale = {1, 1, 1}) {
    return {ShapeType::mesh, store.add_mesh(mesh), scale};
  }

  /// 8 m by 8 m.
  template <class Height>
  Shape terrain(int cells, const Height& height) {
    std::vector<float> heights;
    for (int row = 0; row <= cells; ++row) {
      for (int column = 0; column <= cells; ++column) {
        heights.push_back(
            static_cast<float>(height(8.0 * column / cells - 4, 8.0 * row / cells - 4)));
      }
    }
    return {ShapeType::mesh, store.add_heightfield(heights, cells + 1, 8, 8), {1, 1, 1}};
  }
  Shape flat_grid(int cells) {
    return terrain(cells, [](double, double) { return 0.0; });
  }

  static Mesh unwelded(const Mesh& mesh) {
    Mesh soup;
    for (const Triangle& triangle : mesh.triangles) {
      const auto first = static_cast<std::int32_t>(soup.vertices.size());
      for (const std::int32_t corner : triangle) soup.vertices.push_back(mesh.vertices[corner]);
      soup.triangles.push_back({first, first + 1, first + 2});
    }
    return soup;
  }

  /// Rests shapes of every type about the origin of a floor through it, which is turned by `slope`.
  /// Where a raised edge crosses an open seam there may be a point more, which is as true.
  void expect_like_a_plane(const Shape& floor, bool seams = false,
                           const Quatd& slope = Quatd::identity(), const Vec3d& origin = {}) {
    for (int round = 0; round < 70; ++round) {
      Solid b = solid(convex_types[round % 7], 0.5);
      place(b, 0.5, round % 2 == 0);
      b.pose.position.z += b.reach({0, 0, -1}) + random.uniform(-1e-3, 1e-3);
      PairCache cache{};
      Manifold expected{};
      collide_convex(store.view(), {ShapeType::plane}, b.shape, rounded(b.pose), 0.02F, cache,
                     expected);
      b.pose = Posed{origin, slope} * b.pose;
      SCOPED_TRACE(describe(b));
      const std::vector<Manifold> found = touch(floor, b, 0.02F);
      ASSERT_EQ(found.size(), 1U);
      EXPECT_LT(length(found[0].normal - expected.normal), 1e-4);
      EXPECT_NEAR(deepest(found[0]), deepest(expected), 1e-4);
      EXPECT_GE(found[0].count, expected.count);
      EXPECT_TRUE(seams || found[0].count == expected.count);
      for (int i = 0; i < found[0].count; ++i) {
        const Vec3d point = transform(b.pose, to_double(found[0].points[i].position));
        EXPECT_NEAR(unrotate(slope, point - origin).z, found[0].points[i].separation, 1e-5);
      }
      // Of a face with more than four corners, another four may do as well.
      if (expected.count < 4 || b.shape.type == ShapeType::box)
        expect_touching_points(found[0], expected);
    }
  }

  static void expect_touching_points(const Manifold& found, const Manifold& expected) {
    for (int i = 0; i < expected.count; ++i) {
      if (expected.points[i].separation > deepest(expected) + 1e-3F) continue;
      float nearest = 1;
      for (int j = 0; j < found.count; ++j) {
        nearest = min(nearest, length(found.points[j].position - expected.points[i].position));
      }
      EXPECT_LT(nearest, 2e-3);
    }
  }

  static void expect_only_upward(const std::vector<Manifold>& found, const Solid& b) {
    ASSERT_EQ(found.size(), 1U) << describe(b);
    EXPECT_GT(outer_normal(found[0], b.pose).z, 0.9999) << describe(b);
  }

  static double span(const Manifold& manifold, int axis) {
    double widest = 0;
    for (int i = 0; i < manifold.count; ++i) {
      for (int j = 0; j < manifold.count; ++j) {
        const Vec3f apart = manifold.points[i].position - manifold.points[j].position;
        widest = std::max(widest, double{apart[axis]});
      }
    }
    return widest;
  }

  Solid cube = primitive({ShapeType::box, -1, {0.5F, 0.5F, 0.5F}});
};

TEST_F(MeshContact, FineFlatGridIsAPlane) { expect_like_a_plane(flat_grid(128)); }

TEST_F(MeshContact, TwoTrianglesAreAPlane) { expect_like_a_plane(flat_grid(1)); }

TEST_F(MeshContact, MirroredGridIsAPlaneFromBehind) {
  Shape floor = flat_grid(32);
  floor.size = {-2, 0.5F, 3};
  expect_like_a_plane(floor, false, turn({1, 0, 0}, pi));
}

TEST_F(MeshContact, GridFarFromItsOriginIsAPlane) {
  const Shape grid = flat_grid(32);
  Mesh floor = shape_mesh(store.view(), grid);
  for (Vec3f& vertex : floor.vertices) vertex += Vec3f{5000, -5000, 0};
  expect_like_a_plane(mesh_shape(floor), false, Quatd::identity(), {5000, -5000, 0});
}

TEST_F(MeshContact, UnweldedTrianglesAreAPlane) {
  const Shape grid = flat_grid(32);
  expect_like_a_plane(mesh_shape(unwelded(shape_mesh(store.view(), grid))), true);
}

TEST_F(MeshContact, FloorWithATJunctionIsAPlane) {
  expect_like_a_plane(
      mesh_shape({{{-4, -4, 0},
                   {0, -4, 0},
                   {0, 4, 0},
                   {-4, 4, 0},
                   {4, -4, 0},
                   {4, 0, 0},
                   {0, 0, 0},
                   {4, 4, 0}},
                  {{0, 1, 2}, {0, 2, 3}, {1, 4, 5}, {1, 5, 6}, {6, 5, 7}, {6, 7, 2}}}),
      true);
}

TEST_F(MeshContact, SlopeWithSliversIsAPlane) {
  const Shape grid = flat_grid(16);
  Mesh floor = shape_mesh(store.view(), grid);
  const Quatd slope = turn({1, 2, 0.5}, 0.5);
  for (Vec3f& vertex : floor.vertices) {
    Vec3d point = to_double(vertex);
    if (std::abs(point.x) == 0.5) point.x *= 4e-7;
    vertex = to_float(rotate(slope, point));
  }
  expect_like_a_plane(mesh_shape(floor), true, slope);
}

TEST_F(MeshContact, BoxSlidesOffATableWithoutMeetingItsSide) {
  const Shape table = mesh_shape(shape_mesh({}, {ShapeType::box, -1, {2, 2, 0.01F}}));
  for (int step = 0; step < 200; ++step) {
    cube.pose.position = {1.4 + 0.005 * step, 0.3, 0.509};
    const std::vector<Manifold> found = touch(table, cube, 0.05F);
    expect_only_upward(found, cube);
    ASSERT_EQ(found.at(0).count, 4);
    EXPECT_NEAR(span(found[0], 0), std::min(1.0, 2.5 - cube.pose.position.x), 2e-3);
    for (const ManifoldPoint& point : found[0].points) EXPECT_NEAR(point.separation, -1e-3, 1e-5);
  }
}

TEST_F(MeshContact, ShapesCrossAFloorOfClosedTiles) {
  const Mesh tile = shape_mesh({}, {ShapeType::box, -1, {2, 2, 1}});
  Mesh floor;
  for (const int side : {0, 1}) {
    for (const Vec3f& v : tile.vertices)
      floor.vertices.push_back(v + Vec3f{4.0F * side - 2, 0, -1});
    for (const Triangle& t : tile.triangles) {
      floor.triangles.push_back({t[0] + 8 * side, t[1] + 8 * side, t[2] + 8 * side});
    }
  }
  const Shape tiles = mesh_shape(floor);
  for (Solid b : {cube, primitive({ShapeType::sphere, -1, {}, 0.5F})}) {
    for (int step = 0; step < 400; ++step) {
      b.pose.position = {0.003 * step - 0.6, 0.3, 0.499};
      expect_only_upward(touch(tiles, b, 0.05F), b);
    }
  }
}

TEST_F(MeshContact, RoomHoldsShapesInItsCorner) {
  const Shape room = mesh_shape(shape_mesh({}, {ShapeType::box, -1, {2, 2, 2}}));
  for (int round = 0; round < 70; ++round) {
    Solid b = solid(convex_types[round % 7], 0.5);
    place(b, 0, false);
    if (round % 2 == 0) b.pose.orientation = aligned_orientation();
    b.pose.position = Vec3d{2.001, 2.001, 2.001} -
                      Vec3d{b.reach({1, 0, 0}), b.reach({0, 1, 0}), b.reach({0, 0, 1})};
    SCOPED_TRACE(describe(b));
    const std::vector<Manifold> found = touch(room, b, 0.02F);
    ASSERT_EQ(found.size(), 3U);
    Vec3d sum{};
    for (const Manifold& manifold : found) {
      sum += outer_normal(manifold, b.pose);
      EXPECT_NEAR(deepest(manifold), -1e-3, 2e-4);
    }
    EXPECT_LT(length(sum + Vec3d{1, 1, 1}), 1e-4);
  }
}

TEST_F(MeshContact, BoxRestsAlongAFinelyDividedRidge) {
  const Shape roof = terrain(64, [](double x, double) { return -0.5 * std::abs(x); });
  for (const double tilt : {0.0, 0.001, 0.01}) {
    cube.pose = {{0.1, 0.03, 0.5}, turn({1, 0, 0}, tilt)};
    const std::vector<Manifold> found = touch(roof, cube, 0.02F);
    expect_only_upward(found, cube);
    // Tilted, half of the box is in the ridge, and the manifold must span that.
    EXPECT_GT(span(found.at(0), 1), tilt == 0 ? 0.99 : 0.53);
  }
}

TEST_F(MeshContact, BoxKeepsAllThreeLowBumpsThatCarryIt) {
  const Shape ground = terrain(32, [](double x, double y) {
    const bool bump = (x == -0.25 && std::abs(y) == 0.25) || (x == 0.25 && y == 0);
    return bump ? 0.002 : 0.0;
  });
  cube.pose.position = {0, 0, 0.502};
  int touching = 0;
  for (const Manifold& manifold : touch(ground, cube, 0.02F)) {
    for (int i = 0; i < manifold.count; ++i)
      touching += manifold.points[i].separation < 1e-4 ? 1 : 0;
  }
  EXPECT_EQ(touching, 3);
}

TEST_F(MeshContact, SunkenBoxIsPushedStraightOut) {
  cube.pose.position = {0.02, 0.03, 0.2};
  for (const int cells : {1, 128}) {
    const std::vector<Manifold> found = touch(flat_grid(cells), cube, 0.02F);
    expect_only_upward(found, cube);
    EXPECT_NEAR(deepest(found.at(0)), -0.3, 1e-5);
    EXPECT_EQ(found[0].count, 4);
  }
}

// `sweep` and `distance` are held to the reference in query_test.cpp.
TEST_F(MeshContact, RoughGroundGivesTheTrueDistanceAndNoFalsePoint) {
  for (const double roughness : {0.002, 0.05, 0.4}) {
    const Shape ground = terrain(24, [&](double, double) { return random.uniform(0, roughness); });
    for (int round = 0; round < 105; ++round) {
      Solid b = solid(convex_types[round % 7], 0.5);
      place(b, 2, round % 3 == 0);
      b.pose.position.z = 2;
      Hit hit{};
      const auto gap = static_cast<float>(random.uniform(-0.002, 0.01));
      ASSERT_TRUE(sweep(store.view(), ground, b.shape, rounded(b.pose), {0, 0, -3}, {gap}, hit));
      b.pose.position.z -= 3 * hit.fraction;
      SCOPED_TRACE(describe(b) + std::to_string(roughness) + " " + std::to_string(gap));
      float least = 1;
      for (const Manifold& manifold : touch(ground, b, 0.02F)) {
        least = min(least, deepest(manifold));
        for (int i = 0; i < manifold.count; ++i) {
          const ManifoldPoint& point = manifold.points[i];
          const Vec3f position = transform(rounded(b.pose), point.position);
          Distance to_ground{};
          distance(store.view(), ground, {}, {position, Quatf::identity()}, 1, to_ground);
          EXPECT_LT(to_ground.separation, std::abs(point.separation) + 3e-3);
        }
      }
      EXPECT_NEAR(least, gap, 6e-4 + 2 * std::max(-gap, 0.0F));
    }
  }
}

}  // namespace
}  // namespace kiln::reference
