#include "simulate/geometry/contact.h"

#include "tests/simulate/geometry/cases.h"

namespace kiln::reference {
namespace {

class Contact : public Cases {
 protected:
  Manifold touch(const Solid& a, const Solid& b, double max_distance, PairCache& cache) {
    Manifold manifold{};
    collide_convex(store.view(), a.shape, b.shape, rounded(b.pose),
                   static_cast<float>(max_distance), cache, manifold);
    return manifold;
  }
  Manifold touch(const Solid& a, const Solid& b, double max_distance) {
    PairCache cache{};
    return touch(a, b, max_distance, cache);
  }

  /// Each point lies on B, and its partner along the normal on A. A rounded shape's point is its
  /// core's moved along the normal, which is inside the surface where the core slopes away.
  static void expect_on_surfaces(const Solid& a, const Solid& b, const Manifold& manifold,
                                 double tolerance) {
    const Vec3d normal = outer_normal(manifold, b.pose);
    for (int i = 0; i < manifold.count; ++i) {
      const Vec3d on_b = transform(b.pose, to_double(manifold.points[i].position));
      const double off_a = a.signed_distance(on_b - normal * manifold.points[i].separation);
      const double off_b = b.signed_distance(on_b);
      const bool lowest = manifold.points[i].separation == deepest(manifold);
      EXPECT_LT(off_a, (lowest ? 1 : 10) * tolerance);
      EXPECT_LT(off_b, tolerance);
      EXPECT_GT(off_a, -tolerance - a.shape.margin);
      EXPECT_GT(off_b, -tolerance - b.shape.margin);
    }
  }

  static void expect_like_reference(const Solid& a, const Solid& b, const Manifold& manifold,
                                    double max_distance, double size) {
    SCOPED_TRACE(describe(a) + describe(b));
    const double expected = signed_distance(a, b);
    // A few times the slop. The depth of curved shapes is found to a share of itself.
    const double tolerance = 4e-3 * size + 0.02 * std::max(-expected, 0.0);
    if (manifold.count == 0) {
      EXPECT_TRUE(expected > max_distance - 5 * tolerance || graze(a, b, tolerance)) << expected;
      return;
    }
    const double gap = gap_along(a, b, outer_normal(manifold, b.pose));
    EXPECT_NEAR(length(manifold.normal), 1, 1e-4);
    EXPECT_GT(gap, expected - tolerance);
    EXPECT_NEAR(deepest(manifold), gap, tolerance);
    for (int i = 0; i < manifold.count; ++i) EXPECT_LE(manifold.points[i].separation, max_distance);
    expect_on_surfaces(a, b, manifold, tolerance + 0.1 * std::max(-expected, 0.0));
  }

  /// Two boxes that are flush along one axis and do not overlap along another.
  static bool graze(const Solid& a, const Solid& b, double tolerance) {
    int flush = 0;
    int clear = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d d = Mat3d::identity()[axis];
      const double gap = std::max(gap_along(a, b, d), gap_along(a, b, -d));
      flush += std::abs(gap) < tolerance ? 1 : 0;
      clear += gap > -tolerance ? 1 : 0;
    }
    return a.shape.type == ShapeType::box && b.shape.type == ShapeType::box && flush > 0 &&
           clear > 1;
  }

  void check_all_pairs(int rounds, bool aligned) {
    for (int round = 0; round < rounds; ++round) {
      const double size = std::array{1.0, 1.0 / 256, 16.0}[round % 3];
      for (const ShapeType type_b : convex_types) {
        Solid b = solid(type_b, size);
        std::vector<Solid> targets{primitive({ShapeType::plane})};
        for (const ShapeType type_a : convex_types) targets.push_back(solid(type_a, size));
        for (const Solid& a : targets) {
          place(b, size, aligned);
          expect_like_reference(a, b, touch(a, b, size / 2), size / 2, size);
        }
      }
    }
  }

  std::array<Solid, 2> unit_cubes() {
    return {primitive({ShapeType::box, -1, {0.5F, 0.5F, 0.5F}}),
            hull(box_corners({0.5F, 0.5F, 0.5F}))};
  }
};

TEST_F(Contact, EveryPairMatchesTheReference) { check_all_pairs(18, false); }

TEST_F(Contact, EveryPairMatchesTheReferenceWhenAligned) { check_all_pairs(18, true); }

TEST_F(Contact, CacheFollowsAPairInAndOutOfContact) {
  for (const ShapeType type_a : convex_types) {
    for (const ShapeType type_b : convex_types) {
      const Solid a = solid(type_a, 1);
      Solid b = solid(type_b, 1);
      b.pose = {direction() * 3, orientation()};
      const Quatd spin = turn(direction(), 0.03);
      PairCache cache{};
      for (int step = 0; step < 16; ++step) {
        const Manifold before = touch(a, b, 10);
        const double goal = std::array{0.2, 0.01, -0.002, -0.002, -0.004, -0.002}[step % 6];
        b.pose.position += outer_normal(before, b.pose) * (goal - deepest(before)) + within(0.002);
        b.pose.orientation = spin * b.pose.orientation;
        expect_like_reference(a, b, touch(a, b, 0.1, cache), 0.1, 1);
      }
    }
  }
}

TEST_F(Contact, AlignedCubesKeepTheirNormalAndCorners) {
  for (const Solid& a : unit_cubes()) {
    for (Solid b : unit_cubes()) {
      PairCache cache{};
      for (int step = 0; step < 120; ++step) {
        const Vec3d side = Mat3d::identity()[step / 40] * (step % 40 < 20 ? 1.0 : -1.0);
        const double noise = step % 20 == 0 ? 0 : 1e-4;
        b.pose = {side + within(noise), turn(direction(), noise)};
        const Manifold manifold = touch(a, b, 0.02, cache);
        EXPECT_LT(length(outer_normal(manifold, b.pose) - side), 3e-4)
            << describe(a) << describe(b);
        ASSERT_EQ(manifold.count, 4) << describe(a) << describe(b);
        Vec3f sum{};
        for (const ManifoldPoint& point : manifold.points) {
          EXPECT_NEAR(min_component(abs(point.position)), 0.5, 1e-3);
          sum += point.position;
        }
        EXPECT_LT(length(to_double(sum) + side * 2), 2e-3);
      }
    }
  }
}

TEST_F(Contact, FlatFacesLetGoWhenTheySlideOffOrTip) {
  const Solid a = unit_cubes()[1];
  for (const double tipping : {0.0, 0.003}) {
    Solid b = a;
    PairCache cache{};
    for (int step = 0; step < 120; ++step) {
      b.pose = {{0.0101 * step, 0.2, 0}, turn({1, 0, 0}, tipping * step)};
      b.pose.position.z = 0.499 + b.reach({0, 0, -1});
      expect_like_reference(a, b, touch(a, b, 0.1, cache), 0.1, 1);
    }
  }
}

TEST_F(Contact, BoxSlidesOntoTheNextFlushTile) {
  const Solid tile = unit_cubes()[0];
  Solid box = tile;
  box.pose.position = {-1.01, 0, 1 - 2e-4};
  EXPECT_EQ(touch(tile, box, 0.1).count, 0);
  box.pose.position.x = -0.99;
  const Manifold manifold = touch(tile, box, 0.1);
  EXPECT_EQ(manifold.count, 4);
  EXPECT_EQ(manifold.normal.z, 1);
}

TEST_F(Contact, SliverOnAHugeGroundIsAsOnAPlane) {
  const Vec3f half{200, 200, 1};
  const Solid plane = primitive({ShapeType::plane});
  for (const Solid& ground : {primitive({ShapeType::box, -1, half}), hull(box_corners(half))}) {
    for (int round = 0; round < 140; ++round) {
      Solid b = solid(convex_types[round % 7], 0.005);
      b.pose.orientation = round % 2 == 0 ? orientation() : aligned_orientation();
      b.pose.position = scaled(within(190), {1, 1, 0});
      b.pose.position.z = b.reach({0, 0, -1}) + random.uniform(-1e-4, 1e-4);
      const Manifold expected = touch(plane, b, 2e-4);
      b.pose.position.z += 1;
      SCOPED_TRACE(describe(ground) + describe(b));
      const Manifold manifold = touch(ground, b, 2e-4);
      EXPECT_LT(length(manifold.normal - expected.normal), 1e-4);
      EXPECT_NEAR(deepest(manifold), deepest(expected), 1e-5);  // Floats are 1.5e-5 apart at 200.
      // A random hull may have two corners too close to tell apart.
      EXPECT_GE(manifold.count, expected.count - (b.shape.type == ShapeType::hull ? 1 : 0));
    }
  }
}

TEST_F(Contact, CylinderRollsOnALineAndStandsOnItsCap) {
  Solid cylinder = primitive({ShapeType::cylinder, -1, {0.25F, 0, 0.5F}});
  for (const Solid& ground :
       {primitive({ShapeType::plane}), primitive({ShapeType::box, -1, {9, 9, 1}}),
        primitive({ShapeType::cylinder, -1, {9, 0, 1}})}) {
    const double top = ground.shape.size.z;
    PairCache cache{};
    for (int step = 0; step < 50; ++step) {
      cylinder.pose = {{0.025 * step, 0, top + 0.25 - 1e-4},
                       turn({0, 1, 0}, 0.1 * step) * turn({1, 0, 0}, pi / 2)};
      const Manifold line = touch(ground, cylinder, 0.02, cache);
      ASSERT_EQ(line.count, 2);
      EXPECT_LT(length(outer_normal(line, cylinder.pose) - Vec3d{0, 0, 1}), 1e-5);
      EXPECT_NEAR(length(line.points[0].position - line.points[1].position), 1, 1e-5);
      for (int i = 0; i < 2; ++i) EXPECT_NEAR(line.points[i].separation, -1e-4, 1e-6);
    }
    cylinder.pose = {{1, 2, top + 0.5}, turn({0, 0, 1}, 0.3)};
    const Manifold cap = touch(ground, cylinder, 0.02);
    ASSERT_EQ(cap.count, 4);
    Vec3f sum{};
    for (const ManifoldPoint& point : cap.points) sum += point.position;
    EXPECT_LT(length(sum - Vec3f{0, 0, -2}), 1e-5);
  }
}

TEST_F(Contact, ParallelRoundShapesTouchAlongALine) {
  const std::array logs{primitive({ShapeType::capsule, -1, {0, 0, 1}, 0.25F}),
                        primitive({ShapeType::cylinder, -1, {0.25F, 0, 1}})};
  for (const Solid& a : logs) {
    for (Solid b : logs) {
      b.pose.position = {0.3, 0.4, 0.5};
      const Manifold manifold = touch(a, b, 0.02);
      ASSERT_EQ(manifold.count, 2);
      EXPECT_NEAR(length(manifold.points[0].position - manifold.points[1].position), 1.5, 1e-3);
    }
  }
}

TEST_F(Contact, FaceWithManyCornersGivesAWideManifold) {
  std::vector<Vec3f> points;
  for (int i = 0; i < 100; ++i) {
    const Vec3f rim = to_float(Vec3d{std::cos(pi * i / 50), std::sin(pi * i / 50), 0.2});
    points.insert(points.end(), {rim, scaled(rim, {1, 1, -1})});
  }
  const Solid a = hull(points);
  Solid b = a;
  b.pose = {{0, 0, 0.399}, turn({0, 0, 1}, 0.4)};
  const Manifold manifold = touch(a, b, 0.02);
  ASSERT_EQ(manifold.count, 4);
  for (int i = 1; i < 4; ++i) {
    EXPECT_GT(length(manifold.points[i].position - manifold.points[0].position), 1);
  }
}

TEST_F(Contact, GentlyCurvedSideTouchesBeyondItsLowestFace) {
  std::vector<Vec3f> points = box_corners({0.5F, 0.5F, 0.25F});
  points.push_back({0, 0, -0.251F});
  Solid b = hull(points);
  for (const Solid& ground : {primitive({ShapeType::plane}), hull(box_corners({2, 2, 1}))}) {
    b.pose = {{0, 0, ground.points.empty() ? 0.251 : 1.251}, turn({0, 1, 0}, 1e-4)};
    const Manifold manifold = touch(ground, b, 0.02);
    ASSERT_EQ(manifold.count, 4);
    EXPECT_NEAR(deepest(manifold), 0, 1e-5);
    EXPECT_TRUE(std::ranges::any_of(manifold.points, [](auto& p) { return p.position.x < -0.4F; }));
    EXPECT_TRUE(std::ranges::any_of(manifold.points, [](auto& p) { return p.position.x > 0.4F; }));
  }
}

TEST_F(Contact, PoseThatIsNotFiniteEndsWithoutFault) {
  for (const ShapeType type_a : convex_types) {
    for (const ShapeType type_b : convex_types) {
      const Solid a = solid(type_a, 1);
      Solid b = solid(type_b, 1);
      b.pose.orientation.x = b.pose.position.y = std::nan("");
      EXPECT_LE(touch(a, b, 0.1).count, max_manifold_points);
    }
  }
}

}  // namespace
}  // namespace kiln::reference
