#include <gmock/gmock.h>
#include <kiln/kiln.h>

#include <cstring>
#include <limits>

#include "tests/api/worlds.h"

namespace kiln::api {
namespace {

using testing::HasSubstr;

constexpr const char* drop = R"(
steps: 60
bodies:
  ground: {type: static, shape: {type: box, size: [9, 9, 1]}, position: [0, 0, -0.5]}
  crate: {shape: {type: box, size: 1}, position: [0, 0, 0.5]}
  ball: {shape: {type: sphere, radius: 0.25}, position: [0, 0, {uniform: [1.3, 1.6]}], group: 2}
)";

TEST(PublicWorld, AnEpisodeHasTheSameBitsInAnyEnvAndOnAnyBackend) {
  const Scene scene = Scene::parse(drop);
  World many(scene, {.envs = 3, .threads = 2});
  World one(scene, {.backend = Backend::check});
  one.reset(0, 2);
  many.step(40);
  one.step(40);
  EXPECT_EQ(many.save(2), one.save(0));
  EXPECT_NE(many.save(1), one.save(0));
}

TEST(PublicWorld, WritingBackWhatWasReadChangesNoBit) {
  const Scene scene = Scene::parse(drop);
  World touched(scene);
  World left(scene);
  for (int step = 0; step < 90; ++step) {
    touched.write_bodies(states_of(scene, touched));
    touched.step();
    left.step();
  }
  EXPECT_EQ(touched.save(0), left.save(0));
}

// In a second of free fall, v = v0 - g, whatever the integrator.
TEST(PublicWorld, BodiesAreWrittenAndReadThroughDeviceMemory) {
  const Scene scene = Scene::parse(drop);
  for (const Backend backend : {Backend::cpu, Backend::check}) {
    World world(scene, {.backend = backend, .envs = 2});
    std::vector<BodyState> states = states_of(scene, world);
    states[5] = {{{50, 0, 100}}, {1, 2, 3}, {}};
    const auto bytes = std::as_writable_bytes(std::span(states));
    const std::shared_ptr<void> device = world.allocate(bytes.size());
    const std::span on_device(static_cast<BodyState*>(device.get()), states.size());
    world.upload(device.get(), bytes);
    world.write_bodies(on_device, Memory::device);
    world.step(60);
    world.read_bodies(on_device, Memory::device);
    world.download(bytes, device.get());
    EXPECT_NEAR(states[5].pose.position.x, 51, 1e-5);
    EXPECT_NEAR(states[5].velocity.z, 3 - 9.81, 1e-4);
    EXPECT_NEAR(states[2].pose.position.z, 1.25, 0.005);
  }
}

TEST(PublicWorld, WhatSleptOnABodyFallsWhenThatIsMoved) {
  const Scene scene = Scene::parse(drop);
  World world(scene);
  world.step(120);
  ASSERT_THAT(world.read_channel("bodies/asleep"), testing::ElementsAre(0, 1, 1));
  std::vector<BodyState> states = states_of(scene, world);
  states[0].pose.position.z -= 2;
  states[1].pose.position.x = 3;
  world.write_bodies(states);
  world.step(120);
  EXPECT_NEAR(state_of(scene, world, "crate").pose.position.z, -1.5, 0.005);
  EXPECT_NEAR(state_of(scene, world, "ball").pose.position.z, -1.75, 0.005);
}

TEST(PublicWorld, ARefusedWriteChangesNothing) {
  const Scene scene = Scene::parse(drop);
  World world(scene, {.envs = 2});
  const std::vector<std::byte> before = world.save(0);
  std::vector<BodyState> states = states_of(scene, world);
  states[1].velocity.x = 5;
  states[5].velocity.x = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(failure_of([&] { world.write_bodies(states); }), HasSubstr("'ball' in env 1"));
  EXPECT_EQ(world.save(0), before);
  states.pop_back();
  EXPECT_THAT(failure_of([&] { world.write_bodies(states); }), HasSubstr("need 6"));
  EXPECT_THAT(failure_of([&] { world.reset(2, 0); }), HasSubstr("no env 2"));
  EXPECT_THAT(failure_of([&] { world.read_channel("bodies/positon"); }),
              HasSubstr("bodies/position"));
  EXPECT_THAT(failure_of([&] { world.restore(0, std::span(before).first(40)); }),
              HasSubstr("does not fit"));
  world.step(10);
  const std::vector<std::byte> later = world.save(0);
  const std::vector<std::byte> foreign = World(Scene::parse(drop, {.seed = 5})).save(0);
  EXPECT_THAT(failure_of([&] { world.restore(0, foreign); }), HasSubstr("does not fit"));
  EXPECT_EQ(world.save(0), later);
}

// a = F / m, and the scene's own action goes on beside the program's.
TEST(PublicWorld, InputsDriveEachEnv) {
  const Scene scene = Scene::parse(R"(
steps: 60
gravity: [0, 0, 0]
bodies:
  puck: {shape: {type: sphere, radius: 1}, mass: 2}
actions:
  push: {input: bodies.puck.force.x}
  lift: {input: bodies.puck.force.z, keyframes: [[0, 1]]}
)");
  ASSERT_THAT(scene.input_names(),
              testing::ElementsAre("bodies.puck.force.x", "bodies.puck.force.z"));
  World world(scene, {.backend = Backend::check, .envs = 2});
  std::vector<float> inputs{4, 0, -6, 0};
  world.write_inputs(inputs);
  world.step(60);
  EXPECT_THAT(world.read_channel("bodies/velocity"),
              testing::Pointwise(testing::DoubleNear(1e-4), {2.0, 0.0, 0.5, -3.0, 0.0, 0.5}));
  world.read_inputs(inputs);
  EXPECT_THAT(inputs, testing::ElementsAre(4, 1, -6, 1));
}

constexpr const char* rod_on_hinge = R"(
steps: 1
gravity: [0, 0, 0]
robots:
  arm:
    xml: <robot name="r">
      <link name="base"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link>
      <link name="rod"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link>
      <link name="end"/>
      <joint name="turn" type="continuous"><parent link="base"/><child link="rod"/><axis xyz="0 0 1"/></joint>
      <joint name="tip" type="fixed"><parent link="rod"/><child link="end"/><origin xyz="1 0 0"/></joint></robot>
)";

// The rod's end is at (cos q, sin q) from the base, and moves at q' (-sin q, cos q).
TEST(PublicWorld, LinksFollowTheBaseAndTheJointsThatAreWritten) {
  for (const std::string fixed : {"true", "false"}) {
    const Scene scene = Scene::parse(rod_on_hinge, {.sets = {"robots.arm.fixed=" + fixed}});
    ASSERT_THAT(scene.robot_joint_names(), testing::ElementsAre("arm/turn"));
    World world(scene, {.backend = Backend::check, .envs = 2});
    std::vector<RobotJoint> joints{{0, 0}, {0.5, 2}};
    world.write_robot_joints(joints);
    std::vector<BodyState> states = states_of(scene, world);
    states[3].pose.position = {0, 0, 7};
    world.write_bodies(states);
    for (const double angle : {0.5, 1.5}) {
      states = states_of(scene, world);
      world.read_robot_joints(joints);
      EXPECT_NEAR(joints[1].position, angle, 1e-4) << fixed;
      EXPECT_LT(length(states[5].pose.position - Vec3{std::cos(angle), std::sin(angle), 7}), 1e-4)
          << fixed;
      EXPECT_LT(length(states[5].velocity - Vec3{-std::sin(angle), std::cos(angle), 0} * 2), 4e-4)
          << fixed;
      EXPECT_LT(length(states[2].pose.position - Vec3{1, 0, 0}), 1e-6) << fixed;
      world.step(30);
    }
  }
}

TEST(PublicWorld, QueriesFindTheNearestBodyOfTheirMask) {
  const Scene scene = Scene::parse(drop, {.sets = {"bodies.ball.position.z=2"}});
  World world(scene, {.backend = Backend::check});
  const Pose above{{0, 0, 5}};
  const Query queries[] = {
      {.pose = above, .path = {0, 0, -10}},
      {.pose = above, .path = {0, 0, -10}, .mask = 1},
      {Query::Kind::sweep, {{3, 0, 5}}, {0, 0, -10}, Primitive::capsule(0.5, 1)},
      {Query::Kind::overlap, {{0.9, 0, 0.6}}, {}, Primitive::box({1, 1, 1})},
      {.pose = above, .path = {0, 0, 10}},
  };
  const std::vector<QueryResult> found = world.query(0, queries);
  const int bodies[] = {2, 1, 0, 1, -1};
  const double distances[] = {2.75, 4, 4, -0.1, 10};
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_EQ(found[i].body, bodies[i]) << i;
    EXPECT_NEAR(found[i].distance, distances[i], 1e-4) << i;
  }
  EXPECT_EQ(found[0].count, 3);
}

// A fall of 4.905 m takes a second.
TEST(PublicWorld, ACharacterThatIsMovedFallsFromThereUntilTheSceneTerminates) {
  const Scene scene = Scene::parse(R"(
steps: 1
bodies: {ground: {type: static, shape: plane}}
characters: {walker: {radius: 0.3, height: 1.8, position: [0, 0, 0.9]}}
terminate: {low: {value: bodies.walker.position.z, below: 5}}
)");
  World world(scene);
  world.reset(0, 7);
  std::vector<BodyState> states = states_of(scene, world);
  states[1].pose.position = {-20, 0, 9.905};
  world.write_bodies(states);
  while (!world.termination(0) && world.steps_taken(0) < 100) world.step();
  EXPECT_EQ(world.termination(0), "low");
  EXPECT_NEAR(world.steps_taken(0), 60, 1);
  EXPECT_EQ(world.episode(0), 7);
  EXPECT_EQ(state_of(scene, world, "walker").pose.position.x, -20);
}

TEST(PublicWorld, ErrorsNameTheirPlace) {
  try {
    Scene::parse("steps: 1\ngravty: [0, 0, 0]\n");
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind, Error::Kind::input);
    EXPECT_EQ(error.line, 2);
    EXPECT_THAT(error.remedy, HasSubstr("gravity"));
  }
}

TEST(PublicAsset, ATetrahedronIsCookedFracturedAndStored) {
  const Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                  {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
  const Asset cooked = Asset::cook(mesh, {.scale = 3});
  EXPECT_NEAR(cooked.mass()->volume, 27.0 / 6, 1e-6);
  EXPECT_EQ(cooked.hulls().at(0).size(), 4U);

  const std::string path = testing::TempDir() + "kiln-public-asset.h5";
  cooked.fracture({.pattern = FractureOptions::Pattern::slice, .slices = {2, 1, 1}}).save(path);
  const Asset loaded = Asset::load(path);
  std::remove(path.c_str());
  ASSERT_EQ(loaded.chunks().size(), 3U);
  EXPECT_NEAR(loaded.chunks()[2].mass.volume, 27.0 / 48, 1e-6);
  EXPECT_NEAR(loaded.bonds().at(0).area, 1.5 * 1.5 / 2, 1e-6);

  EXPECT_THAT(failure_of([&] { Asset::cook(Mesh{mesh.vertices, {{0, 1, 4}}}); }),
              HasSubstr("vertex 4"));
}

}  // namespace
}  // namespace kiln::api
