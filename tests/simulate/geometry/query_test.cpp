#include "simulate/geometry/queries.h"
#include "simulate/geometry/shape_mesh.h"
#include "tests/simulate/geometry/cases.h"

namespace kiln::reference {
namespace {

/// A convex solid or a plane, or a mesh with each of its triangles as a solid.
struct QueryTarget {
  Shape shape;
  std::vector<Solid> parts;

  [[nodiscard]] double distance_to(const Solid& b) const {
    double nearest = 1e300;
    for (const Solid& part : parts) nearest = std::min(nearest, signed_distance(part, b));
    return nearest;
  }
  [[nodiscard]] double distance_to(const Vec3d& p) const {
    if (shape.type != ShapeType::mesh) return parts[0].signed_distance(p);
    double nearest = 1e300;
    for (const Solid& part : parts) {
      const std::vector<Vec3d>& c = part.points;
      nearest = std::min(nearest, distance_to_triangle(p, c[0], c[1], c[2]));
    }
    return nearest;
  }
};

class Query : public Cases {
 protected:
  std::vector<QueryTarget> targets(double size) {
    std::vector<QueryTarget> all{{{ShapeType::plane}, {primitive({ShapeType::plane})}}};
    for (const ShapeType type : convex_types) {
      const Solid part = solid(type, size);
      all.push_back({part.shape, {part}});
    }
    const Vec3f scale = to_float(Vec3d{-1, 0.7, 1.2} * size);
    Mesh soup;
    std::vector<Solid> parts(6, Solid{{ShapeType::hull}});
    for (int v = 0; v < 18; ++v) {
      soup.vertices.push_back(to_float(within(1)));
      parts[v / 3].points.push_back(to_double(scaled(soup.vertices[v], scale)));
      if (v % 3 == 0) soup.triangles.push_back({v, v + 1, v + 2});
    }
    all.push_back({{ShapeType::mesh, store.add_mesh(soup), scale}, parts});
    return all;
  }

  template <class Check>
  void for_all_pairs(int rounds, const Check& check) {
    for (int round = 0; round < rounds; ++round) {
      const double size = std::array{1.0, 1.0 / 256, 16.0}[round % 3];
      for (const QueryTarget& target : targets(size)) {
        for (const ShapeType type : convex_types) {
          Solid b = solid(type, size);
          place(b, size, round % 2 == 1);
          SCOPED_TRACE(describe(target.parts[0]) + describe(b));
          check(target, b, size);
        }
      }
    }
  }

  Shape flat_floor_and_wall() {
    const Mesh mesh{
        {{-9, -9, 0}, {0, -9, 0}, {0, 9, 0}, {5, 0, 0}, {4, -9, -1}, {4, 9, -1}, {4, 0, 9}},
        {{0, 1, 2}, {1, 3, 2}, {4, 5, 6}}};
    return {ShapeType::mesh, store.add_mesh(mesh), {1, 1, 1}};
  }
};

TEST_F(Query, DistanceAndOverlapMatchTheReference) {
  for_all_pairs(6, [&](const QueryTarget& target, const Solid& b, double size) {
    Distance found{};
    ASSERT_TRUE(distance(store.view(), target.shape, b.shape, rounded(b.pose), 1e9F, found));
    const double expected = target.distance_to(b);
    const double tolerance = 1e-4 * size + 0.02 * std::max(-expected, 0.0);
    const Solid& part = target.parts[std::max(found.triangle, 0)];
    const Vec3d normal = to_double(found.normal);
    EXPECT_GT(found.separation, expected - tolerance);
    EXPECT_NEAR(found.separation, gap_along(part, b, normal), tolerance);
    if (found.separation > 0) {
      const Vec3d point = to_double(found.point);
      EXPECT_NEAR(target.distance_to(point), 0, tolerance);
      EXPECT_NEAR(b.signed_distance(point + normal * found.separation), 0, tolerance);
    }
    if (std::abs(found.separation) < 1e-4 * size) return;
    EXPECT_EQ(overlap(store.view(), target.shape, b.shape, rounded(b.pose)), found.separation < 0);
    const auto short_of_it = static_cast<float>(found.separation - 2 * tolerance);
    EXPECT_FALSE(
        distance(store.view(), target.shape, b.shape, rounded(b.pose), short_of_it, found));
  });
}

// `distance` is held to the reference above, and stands in for it along the path.
TEST_F(Query, SweepStopsAtTheFirstTouch) {
  int hits = 0;
  for_all_pairs(6, [&](const QueryTarget& target, Solid b, double size) {
    const Vec3d path = (random.below(2) == 0 ? direction() : Vec3d{0, 0, -1}) * (8 * size);
    const Vec3d start = b.pose.position - path * 0.5;
    const auto goal = static_cast<float>(size * std::array{0.0, 0.1, -0.01}[random.below(3)]);
    const auto separation_at = [&](double fraction) {
      b.pose.position = start + path * fraction;
      Distance found{};
      distance(store.view(), target.shape, b.shape, rounded(b.pose), 1e9F, found);
      return found.separation - goal;
    };
    const double at_start = separation_at(0);
    Hit hit{.fraction = 1};
    const bool stopped = sweep(store.view(), target.shape, b.shape, rounded(b.pose), to_float(path),
                               {.separation = goal}, hit);
    if (at_start < 0) {
      EXPECT_TRUE(stopped && hit.fraction == 0);
      return;
    }
    const double tolerance = 5e-4 * size;
    for (int i = 0; i <= 16; ++i) EXPECT_GT(separation_at(hit.fraction * i / 16), -tolerance);
    if (!stopped) return;
    ++hits;
    EXPECT_NEAR(separation_at(hit.fraction), 0, tolerance);
    const Solid& part = target.parts[std::max(hit.triangle, 0)];
    EXPECT_NEAR(gap_along(part, b, to_double(hit.normal)), goal, tolerance);
    EXPECT_NEAR(target.distance_to(to_double(hit.point)), 0, tolerance - std::min(goal, 0.0F));
  });
  EXPECT_GT(hits, 100);
}

TEST_F(Query, RayStopsWhereMarchingDoes) {
  int hits = 0;
  for_all_pairs(12, [&](const QueryTarget& target, const Solid& b, double size) {
    const Vec3d path = rotate(b.pose.orientation, {0, 0, -6 * size});
    // A little off the grid, since a ray that exactly grazes an edge may go either way.
    const Vec3d aim = b.pose.position * 0.5 + within(0.01 * size);
    const Vec3d origin = aim - path * random.uniform(0, 0.6);
    Hit hit{.fraction = 1};
    const bool stopped = raycast(store.view(), target.shape, to_float(origin), to_float(path), hit);
    const double tolerance = 2e-4 * size;
    if (target.distance_to(origin) < -tolerance) {
      EXPECT_TRUE(stopped && hit.fraction == 0);
      return;
    }
    // Steps as long as the clearance cannot pass through anything.
    double marched = 0;
    for (int i = 0; i < 100 && marched < hit.fraction; ++i) {
      const double clearance = target.distance_to(origin + path * marched);
      if (clearance < 1e-7 * size && i < 99) {
        const double beyond = marched + (hit.fraction - marched) * 0.1;
        EXPECT_NEAR(target.distance_to(origin + path * beyond), 0, tolerance);
        break;
      }
      marched += clearance / length(path);
    }
    if (!stopped || hit.fraction == 0) return;
    ++hits;
    const Vec3d point = origin + path * hit.fraction;
    EXPECT_LT(length(point - to_double(hit.point)), tolerance);
    EXPECT_NEAR(target.distance_to(point), 0, tolerance);
    EXPECT_LE(dot(to_double(hit.normal), path), 0);
    if (target.shape.type == ShapeType::mesh) return;
    EXPECT_NEAR(target.distance_to(point + to_double(hit.normal) * size), size, tolerance);
  });
  EXPECT_GT(hits, 150);
}

TEST_F(Query, NoRaySlipsOutOfAClosedMesh) {
  const Mesh ball = shape_mesh({}, {ShapeType::sphere, -1, {}, 1});
  const Shape room{ShapeType::mesh, store.add_mesh(ball), {1, 1, 1}};
  for (const Vec3f& vertex : ball.vertices) {
    Hit hit{};
    ASSERT_TRUE(raycast(store.view(), room, {}, vertex * 2, hit));
    EXPECT_NEAR(hit.fraction, 0.5, 1e-6);
    const Triangle& corners = ball.triangles[hit.triangle];
    EXPECT_TRUE(std::ranges::any_of(corners, [&](int c) { return ball.vertices[c] == vertex; }));
  }
}

TEST_F(Query, SweepCanIgnoreTheFloorAndStillHitTheWall) {
  const Shape mesh = flat_floor_and_wall();
  const Shape box{ShapeType::box, -1, {0.5F, 0.5F, 0.5F}};
  const Posef resting{{-2, 0, 0.499F}, Quatf::identity()};
  Hit hit{};
  ASSERT_TRUE(sweep(store.view(), mesh, box, resting, {11, 0, -0.001F}, {}, hit));
  EXPECT_EQ(hit.fraction, 0);
  const SweepOptions moving_on{.ignore_touching = true};
  ASSERT_TRUE(sweep(store.view(), mesh, box, resting, {11, 0, -0.001F}, moving_on, hit));
  EXPECT_NEAR(hit.fraction, 0.5, 1e-6);
  EXPECT_EQ(hit.triangle, 2);
  EXPECT_NEAR(hit.normal.x, -1, 1e-6);
  EXPECT_FALSE(sweep(store.view(), {ShapeType::plane}, box, resting, {11, 0, 0}, moving_on, hit));
}

TEST_F(Query, BallSunkBesideADiagonalStillFindsTheFarWall) {
  const Shape room{
      ShapeType::mesh, store.add_mesh(shape_mesh({}, {ShapeType::box, -1, {2, 2, 2}})), {1, 1, 1}};
  for (const float side : {-1.0F, 1.0F}) {
    const Posef start{{2, 1.062F, 1.0693F * side}, Quatf::identity()};
    Hit hit{};
    ASSERT_TRUE(sweep(store.view(), room, {.margin = 0.005F}, start, {-5, 1, -2.6F * side},
                      {.ignore_touching = true}, hit));
    EXPECT_NEAR(hit.fraction, 3.995 / 5, 1e-5);
  }
}

TEST_F(Query, BoundsAndBallsFitEveryShape) {
  for (int round = 0; round < 70; ++round) {
    Solid b = solid(convex_types[round % 7], 1);
    const Vec3d center = to_double(shape_center(store.view(), b.shape));
    EXPECT_LE(inner_radius(store.view(), b.shape), 1e-6 - b.signed_distance(center));
    b.pose.orientation = orientation();
    const Boundsf box = shape_bounds(store.view(), b.shape, to_float(b.pose.orientation));
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d d = Mat3d::identity()[axis];
      EXPECT_NEAR(box.high[axis], b.reach(d), 2e-6);
      EXPECT_NEAR(box.low[axis], -b.reach(-d), 2e-6);
      EXPECT_GE(outer_radius(store.view(), b.shape) + 1e-6,
                b.reach(d) - dot(d, transform(b.pose, center)));
    }
  }
  EXPECT_EQ(shape_bounds({}, {ShapeType::plane}, Quatf::identity()).high, (Vec3f{1e30F, 1e30F, 0}));
  const Quatf tilt = to_float(turn({1, 0, 0}, 0.1));
  EXPECT_EQ(shape_bounds({}, {ShapeType::plane}, tilt).high.z, 1e30F);
}

}  // namespace
}  // namespace kiln::reference
