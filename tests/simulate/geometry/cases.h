// Seeded shapes and poses. Each round of --gtest_repeat draws new ones.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/hash.h"
#include "core/random.h"
#include "simulate/geometry/geometry_store.h"
#include "simulate/geometry/manifold.h"
#include "tests/simulate/geometry/reference.h"

namespace kiln::reference {

inline constexpr std::array convex_types{ShapeType::sphere,   ShapeType::capsule,  ShapeType::box,
                                         ShapeType::hull,     ShapeType::cylinder, ShapeType::cone,
                                         ShapeType::ellipsoid};

inline Quatd turn(const Vec3d& axis, double angle) {
  const Vec3d v = normalized(axis) * std::sin(angle / 2);
  return {v.x, v.y, v.z, std::cos(angle / 2)};
}

inline Posef rounded(const Posed& pose) {
  return {to_float(pose.position), to_float(pose.orientation)};
}

inline Vec3d outer_normal(const Manifold& manifold, const Posed& b) {
  return normalized(rotate(b.orientation, to_double(manifold.normal)));
}

inline float deepest(const Manifold& manifold) {
  float least = 1e30F;
  for (int i = 0; i < manifold.count; ++i) least = std::min(least, manifold.points[i].separation);
  return least;
}

inline std::vector<Vec3f> box_corners(const Vec3f& half) {
  std::vector<Vec3f> corners(8);
  for (int i = 0; i < 8; ++i) {
    corners[i] = scaled(half, {i % 2 * 2 - 1.0F, (i & 2) - 1.0F, (i & 4) * 0.5F - 1});
  }
  return corners;
}

/// `shape` must not be a hull or a mesh.
inline Solid primitive(const Shape& shape) {
  Solid solid{shape};
  if (shape.type == ShapeType::sphere) solid.points = {Vec3d{}};
  if (shape.type == ShapeType::capsule)
    solid.points = {{0, 0, -shape.size.z}, {0, 0, shape.size.z}};
  if (shape.type == ShapeType::box) {
    for (const Vec3f& corner : box_corners(shape.size)) solid.points.push_back(to_double(corner));
    solid.hull = convex_hull(solid.points);
  }
  return solid;
}

class Cases : public testing::Test {
 protected:
  GeometryStore store;
  RandomStream random = next_stream();

  Vec3d within(double reach) {
    return {random.uniform(-reach, reach), random.uniform(-reach, reach),
            random.uniform(-reach, reach)};
  }
  Vec3d direction() { return normalized(within(1)); }
  Quatd orientation() {
    const Vec3d axis = direction();
    return turn(axis, random.uniform(0, 2 * pi));
  }

  /// Whole eighths of a turn about an axis, exactly or very nearly.
  Quatd aligned_orientation() {
    const Vec3d axis = Mat3d::identity()[static_cast<int>(random.below(3))];
    const Quatd exact = turn(axis, pi / 4 * random.below(8));
    const Vec3d wobble = direction();
    return random.below(2) == 0 ? exact
                                : turn(wobble, std::pow(10, random.uniform(-7, -2))) * exact;
  }

  Solid hull(const std::vector<Vec3f>& points, const Vec3f& scale = {1, 1, 1}, float margin = 0) {
    Solid solid{{ShapeType::hull, store.add_hull(points), scale, margin}};
    for (const Vec3f& p : points) solid.points.push_back(to_double(scaled(p, scale)));
    solid.hull = convex_hull(solid.points);
    solid.points = solid.hull.vertices;
    return solid;
  }

  /// About `size` in radius. Lengths are multiples of a quarter of it, so that faces can align.
  Solid solid(ShapeType type, double size) {
    const auto quarter = [&] { return static_cast<float>(size * (1 + random.below(4)) / 4); };
    const Vec3f half{quarter(), quarter(), quarter()};
    const bool round = type == ShapeType::sphere || type == ShapeType::capsule;
    const float margin = round || random.below(3) == 0 ? quarter() / 2 : 0;
    if (type != ShapeType::hull) return primitive({type, -1, half, margin});
    std::vector<Vec3f> points;
    const bool prism = random.below(2) == 0;
    const int count = 4 + static_cast<int>(random.below(7));
    for (int i = 0; i < count; ++i) {
      const Vec3d rim{std::cos(2 * pi * i / count), std::sin(2 * pi * i / count), 1};
      points.push_back(to_float(prism ? rim : direction()));
      points.push_back(to_float(prism ? scaled(rim, {1, 1, -1}) : direction()));
    }
    return hull(points, scaled(half, {random.below(2) == 0 ? -1.0F : 1.0F, 1, 1}), margin);
  }

  /// At a random pose, or at one in which faces, edges and axes line up.
  void place(Solid& b, double size, bool aligned) {
    b.pose = {within(1.2 * size), aligned ? aligned_orientation() : orientation()};
    for (int axis = 0; aligned && axis < 3; ++axis) {
      const bool centred = random.below(3) == 0;
      b.pose.position[axis] = centred ? 0 : std::round(b.pose.position[axis] / size * 4) * size / 4;
    }
  }

 private:
  static RandomStream next_stream() {
    static std::map<std::string, std::uint64_t> rounds;
    const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    return {1, rounds[name]++, hash_text(name)};
  }
};

inline std::string describe(const Solid& solid) {
  const Shape& s = solid.shape;
  const Posed& p = solid.pose;
  return (testing::Message() << "type " << static_cast<int>(s.type) << " size " << s.size.x << ' '
                             << s.size.y << ' ' << s.size.z << " margin " << s.margin << " at "
                             << p.position.x << ' ' << p.position.y << ' ' << p.position.z
                             << " turned " << p.orientation.x << ' ' << p.orientation.y << ' '
                             << p.orientation.z << ' ' << p.orientation.w << "; ")
      .GetString();
}

}  // namespace kiln::reference
