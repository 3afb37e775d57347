#include <gmock/gmock.h>

#include "tests/simulate/simulation.h"

namespace kiln {

namespace {

using testing::DoubleNear;
using testing::ElementsAre;

constexpr const char* rocket = R"(
bodies:
  rocket: {shape: {type: sphere, radius: 0.1}, mass: 2}
thrusters:
  main: {body: rocket, force: {uniform: [30, 40]}}
)";

/// Two stacks on one floor, a chain and a robot. The last stack is wider than a group of threads.
constexpr const char* islands = R"(
bodies:
  ground: {type: static, shape: plane}
  low: {shape: {type: box, size: 1}, mass: 2, position: [0, 0, 0.5], repeat: {count: [1, 1, 2], step: [0, 0, 1]}}
  a: {shape: {type: sphere, radius: 0.1}, mass: 3, position: [0, 5, 5]}
  b: {shape: {type: sphere, radius: 0.1}, mass: 4, position: [1, 5, 5]}
  raft: {shape: {type: box, size: [21, 21, 1]}, mass: 1000, position: [20, 0, 0.5]}
  crate: {shape: {type: box, size: 0.5}, mass: 1, position: [10.5, -9.5, 1.25], repeat: {count: [20, 20], step: [1, 1, 0]}}
joints:
  rod: {type: distance, bodies: [a, b]}
robots:
  pair:
    position: [0, -5, 5]
    xml: >
      <robot name="pair"><link name="x"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
      <link name="y"><collision><geometry><box size="0.1 0.1 0.1"/></geometry></collision></link>
      <joint name="j" type="continuous"><parent link="x"/><child link="y"/><origin xyz="1 0 0"/></joint></robot>
thrusters:
  stack: {body: low/1}
  chain: {body: b}
  robot: {body: pair/y}
  load: {body: crate/399}
)";

TEST(ToySystem, HasKeysDrawsStagesAndChannels) {
  Simulation run(rocket);
  run.advance(1);
  const double impulse = run.channel("thrusters/impulse")[0];
  EXPECT_THAT(impulse, DoubleNear(35, 5));
  EXPECT_NEAR(run.velocity("rocket").z, impulse / 2 - standard_gravity, 1e-4);
}

TEST(ToySystem, IsPartOfACheckpoint) {
  Simulation first(rocket);
  first.advance(0.5);
  Simulation second(rocket);
  second.world().restore(0, first.world().save(0));
  EXPECT_GT(second.channel("thrusters/impulse")[0], 14);
  EXPECT_EQ(second.advance(0.5).channel("thrusters/impulse"),
            first.advance(0.5).channel("thrusters/impulse"));
}

TEST(Islands, HoldWhatContactsJointsAndRobotsJoinButNotTheGround) {
  for (const WorldOptions& options :
       {WorldOptions{}, {.envs = 3, .threads = 2}, {.backend = Backend::check, .envs = 2}}) {
    Simulation run(islands, {}, options);
    run.advance(0.05);
    EXPECT_THAT(run.channel("thrusters/island_bodies"), ElementsAre(2, 2, 2, 401));
    EXPECT_THAT(run.channel("thrusters/island_contacts"), ElementsAre(2, 0, 0, 401));
    EXPECT_THAT(run.channel("thrusters/island_mass"), ElementsAre(4, 7, DoubleNear(2, 1e-6), 1400));
  }
}

}  // namespace

}  // namespace kiln
