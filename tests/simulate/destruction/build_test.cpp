#include "simulate/systems/destruction/model.h"
#include "tests/simulate/scene/built_scene.h"

namespace kiln::destruction {

namespace {

constexpr const char* sliced_beam = R"(assets:
  beam: {shape: {type: box, size: [2, 0.2, 0.4]}, fracture: {slices: [4, 1, 1]}}
)";

TEST(FracturedBodies, AFracturedBodyHasAColumnForEachChunk) {
  const BuiltScene s(std::string(sliced_beam) + R"(bodies:
  b: {asset: beam, scale: [1, 2, 1], mass: 8, position: [1, 0, 0], angular_velocity: [0, 0, 2],
      pin: {min: [-1, -1, -1], max: [0, 1, 1]}})");
  EXPECT_THAT(s.built.model.body_names, testing::ElementsAre("b/1", "b/2", "b/3", "b/4"));
  for (const BodyParams& chunk : s.params.bodies) {
    EXPECT_FLOAT_EQ(chunk.mass, 2);
    EXPECT_NEAR(chunk.inertia.x.x, 2 * (0.16 + 0.16) / 12, 1e-6);
    EXPECT_TRUE(is_near(chunk.velocity, {0, 2 * chunk.center_of_mass.x, 0}));
  }
  ASSERT_EQ(params_of(s.params).bonds.size(), 4);
  for (const BondParams& bond : params_of(s.params).bonds) {
    EXPECT_NEAR(bond.area, 0.16, 1e-6);
    EXPECT_NEAR(bond.second_moment.y.y, 0.4 * 0.4 * 0.4 * 0.4 / 12, 1e-7);
    for (const Vec3f& corner : bond.outline) EXPECT_TRUE(is_near(abs(corner), {0, 0.2, 0.2}));
  }
  const BondParams& pin = params_of(s.params).bonds.back();
  EXPECT_EQ(pin.chunk_b, no_chunk);
  EXPECT_TRUE(is_near(pin.normal, {-1, 0, 0}));
  EXPECT_TRUE(is_near(pin.centroid, {-1, 0, 0}));
}

TEST(FracturedBodies, AStaticBodyTakesTheTriangles) {
  const BuiltScene s(std::string(sliced_beam) + "bodies: {b: {asset: beam, type: static}}");
  ASSERT_EQ(s.params.colliders.size(), 1);
  EXPECT_EQ(s.params.colliders[0].shape.type, ShapeType::mesh);
  EXPECT_TRUE(params_of(s.params).all.empty());
}

TEST(FracturedBodies, APinBoxThatHoldsNothingIsRefused) {
  EXPECT_THAT(refusal(std::string(sliced_beam) +
                      "bodies: {b: {asset: beam, pin: {min: [5, 5, 5], max: [6, 6, 6]}}}"),
              testing::HasSubstr("no outer face"));
}

}  // namespace

}  // namespace kiln::destruction
