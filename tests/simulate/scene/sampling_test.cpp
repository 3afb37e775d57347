#include <cmath>

#include "tests/simulate/scene/built_scene.h"

namespace kiln {
namespace {

constexpr int sample_count = 4000;

BuiltScene drawn_ball(const std::string& keys) {
  return BuiltScene("bodies: {b: {shape: {type: sphere, radius: 1}, " + keys + "}}");
}

/// Allows four standard errors.
template <class Read>
void expect_moments(const BuiltScene& s, double mean, double variance, Read read) {
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < sample_count; ++i) {
    const double offset = read(s.episode(i).params.bodies[0]) - mean;
    sum += offset;
    squares += offset * offset;
  }
  EXPECT_NEAR(sum / sample_count, 0, 4 * std::sqrt(variance / sample_count));
  EXPECT_NEAR(squares / sample_count / variance, 1, 4 * std::sqrt(3.0 / sample_count));
}

TEST(Sampling, EachDistributionHasItsMoments) {
  const BuiltScene s =
      drawn_ball(R"(position: [{uniform: [1, 3]}, {normal: [5, 2]}, {choice: [0, 1, 5]}],
    mass: {log_uniform: [1, 100]}, orientation: random, linear_damping: {normal: [0, 1]})");
  expect_moments(s, 2, 1.0 / 3, [](const BodyParams& b) { return b.position.x; });
  expect_moments(s, 5, 4, [](const BodyParams& b) { return b.position.y; });
  expect_moments(s, 2, 14.0 / 3, [](const BodyParams& b) { return b.position.z; });
  expect_moments(s, 1, 1.0 / 3, [](const BodyParams& b) { return std::log10(b.mass); });
  // Damping cannot be negative, which leaves half of the bell.
  expect_moments(s, std::sqrt(2 / pi), 1 - 2 / pi,
                 [](const BodyParams& b) { return b.linear_damping; });
  // A uniform rotation takes any direction to a uniform one.
  for (int axis = 0; axis < 3; ++axis) {
    expect_moments(s, 0, 1.0 / 3,
                   [&](const BodyParams& b) { return rotate(b.orientation, {0, 0, 1})[axis]; });
  }
}

TEST(Sampling, AnotherRandomKeyLeavesTheRestAlone) {
  const BuiltScene one = drawn_ball("position: [0, 0, {uniform: [1, 2]}]");
  const BuiltScene more =
      drawn_ball("scale: {normal: [1, 0.1]}, position: {uniform: [[0, 0, 1], [1, 1, 2]]}");
  const std::string path = "bodies.b.position.z";
  EXPECT_EQ(one.sample(path, 7), more.sample(path, 7));
  EXPECT_NE(one.sample(path, 7), one.sample(path, 8));
  EXPECT_EQ(one.sample(path, 7), one.episode(7).params.bodies[0].position.z);
  EXPECT_EQ(one.built.sample_keys[0].units, "m");
}

TEST(Sampling, CopiesAreSampledApartAndShareANamedMaterial) {
  const BuiltScene s(R"(materials: {m: {friction: {uniform: [0, 1]}}}
bodies: {b: {shape: {type: box, size: 1}, material: m, mass: {uniform: [1, 2]},
             repeat: {count: 2, step: [2, 0, 0]}}})");
  EXPECT_NE(s.params.bodies[0].mass, s.params.bodies[1].mass);
  EXPECT_FLOAT_EQ(s.params.bodies[1].mass, s.sample("bodies.b/1.mass"));
  EXPECT_FLOAT_EQ(s.params.colliders[0].static_friction, s.sample("materials.m.friction"));
  EXPECT_EQ(s.params.colliders[0].static_friction, s.params.colliders[1].static_friction);
}

TEST(Sampling, AChoiceStoresItsIndex) {
  const BuiltScene s(R"(materials: {ice: {friction: 0}}
bodies:
  b:
    shape: {choice: [{type: sphere, radius: {uniform: [1, 2]}}, {type: box, size: 1}]}
    material: {choice: [ice, {friction: 1}]}
    velocity: {choice: [[0, 0, 0], [1, 1, 1]]})");
  double boxes = 0;
  for (int i = 0; i < 40; ++i) {
    const Params params = s.episode(i).params;
    EXPECT_EQ(params.colliders[0].shape.type == ShapeType::box, s.sample("bodies.b.shape", i) == 1);
    EXPECT_EQ(params.colliders[0].static_friction, s.sample("bodies.b.material", i));
    EXPECT_EQ(params.bodies[0].velocity.y, s.sample("bodies.b.velocity", i));
    EXPECT_GE(s.sample("bodies.b.shape.0.radius", i), 1);
    boxes += s.sample("bodies.b.shape", i);
  }
  EXPECT_NEAR(boxes, 20, 12);
}

TEST(Scatter, KeepsItsGapFromEveryOtherBody) {
  const BuiltScene s(R"(bodies:
  ball: {shape: {type: sphere, radius: 0.1}, scatter: {count: 150, min: [-1, -1, 0], max: [1, 1, 1], gap: 0.02}}
  ground: {type: static, shape: plane}
  boulder: {type: static, shape: {type: sphere, radius: 0.6}})");
  for (const int episode : {0, 1}) {
    const Params params = s.episode(episode).params;
    for (int i = 0; i < 150; ++i) {
      const Vec3d place = params.bodies[i].position;
      EXPECT_LE(max_component(abs(place)), 1);
      EXPECT_GE(place.z, 0.12 - 1e-6);
      EXPECT_GE(length(place), 0.72 - 1e-6);
      for (int j = 0; j < i; ++j) EXPECT_GE(length(place - params.bodies[j].position), 0.22 - 1e-6);
    }
    EXPECT_EQ(s.sample("bodies.ball/9.position.y", episode), params.bodies[9].position.y);
  }
}

TEST(Scatter, SaysWhenThereIsNoRoom) {
  EXPECT_THAT(refusal("bodies: {b: {shape: {type: box, size: 2}, scatter: {count: 2, min: [0, 0, "
                      "0], max: [1, 1, 1]}}}"),
              testing::HasSubstr("no free place for 'b/1'"));
}

}  // namespace
}  // namespace kiln
