#include <fmt/core.h>

#include <array>

#include "tests/simulate/scene/built_scene.h"
#include "tests/simulate/simulation.h"

namespace kiln {
namespace {

constexpr double offset = 0.01;    // The default for a radius of 0.3 m.
constexpr double standing = 0.91;  // The centre's height over the floor.

/// A character that walks along x at 1 m/s, over a plane and the given bodies.
class Walking : public testing::TestWithParam<const char*> {
 protected:
  static Simulation scene(const std::string& bodies, const std::string& keys = "", Sets sets = {}) {
    for (std::string& set : sets) {
      if (!set.starts_with("dt") && !set.starts_with("bodies")) set.insert(0, "characters.walker.");
    }
    return Simulation(fmt::format("bodies:\n  floor: {{type: static, shape: plane}}\n  {}\n"
                                  "characters:\n  walker: {{shape: {}, position: [0, 0, 0.91], "
                                  "velocity: [1, 0, 0]}}\n  {}",
                                  bodies, GetParam(), keys),
                      sets);
  }

  /// Its top is at `top`, and its near face at x = 1.
  static std::string block(double top, double depth = 10) {
    return fmt::format(
        "block: {{type: static, shape: {{type: box, size: [{}, 10, {}]}}, "
        "position: [{}, 0, {}]}}",
        depth, top, 1 + depth / 2, top / 2);
  }

  /// It rises from x = 1.
  static std::string ramp(double degrees) {
    return fmt::format(
        "ramp: {{type: static, shape: plane, position: [1, 0, 0], euler: [0, {} deg, 0]}}",
        -degrees);
  }

  static bool grounded(Simulation& run) { return run.channel("characters/grounded")[0] != 0; }

  static void expect_steady_pace(Simulation& run, double seconds, double speed = 1) {
    run.advance(seconds, [&] {
      ASSERT_NEAR(run.velocity("walker").x, speed, 1e-3) << "at " << run.time();
      ASSERT_TRUE(grounded(run)) << "at " << run.time();
    });
  }
};

TEST_P(Walking, KeepsItsOffsetFromAWallAndSlidesAlongIt) {
  Simulation run = scene(block(3), "", {"velocity=[1, 0.5, 0]"});
  EXPECT_TRUE(grounded(run));
  EXPECT_TRUE(is_near(run.advance(2).position("walker"), {0.7 - offset, 1, standing}, 1e-4));
  EXPECT_TRUE(is_near(run.velocity("walker"), {0, 0.5, 0}, 1e-5));
}

TEST_P(Walking, ClimbsStepsUpToItsStepHeightAndNoHigher) {
  for (const double speed : {0.2, 1.0, 6.0}) {
    for (const double top : {0.02, 0.15, 0.3, 0.305, 0.5}) {
      SCOPED_TRACE(fmt::format("{} m at {} m/s", top, speed));
      Simulation run =
          scene(block(top), "", {fmt::format("velocity.x={}", speed), "position.x=0.6"});
      const Vec3d end = run.advance(0.8 / speed).position("walker");
      if (top <= 0.3) {
        EXPECT_TRUE(is_near(end, {1.4, 0, standing + top}, 1e-3));
      } else {
        EXPECT_TRUE(is_near(end, {0.7 - offset, 0, standing}, 1e-3));
      }
    }
  }
}

TEST_P(Walking, ClimbsAStepInTinyTimeSteps) {
  Simulation run = scene(block(0.3), "", {"dt=1e-3", "velocity.x=0.1", "position.x=0.68"});
  EXPECT_GT(run.advance(0.6).position("walker").x, 0.735);
}

TEST_P(Walking, StepsOverASheetAndUnderALintel) {
  Simulation run = scene(R"(sheet:
    type: static
    shape: {type: mesh, vertices: [[1, -2, 0.2], [1, 2, 0.2], [1, 0, 0]], triangles: [[0, 1, 2]]}
  sill: {type: static, shape: {type: box, size: [0.2, 4, 0.12]}, position: [3, 0, 0.06]}
  lintel: {type: static, shape: {type: box, size: [0.2, 4, 1]}, position: [3, 0, 2.5]})");
  expect_steady_pace(run, 4);
}

TEST_P(Walking, GoesUpAndDownStairsWithoutLeavingTheGround) {
  std::string stairs;
  for (int i = 0; i < 5; ++i) {
    stairs += fmt::format(
        "s{}: {{type: static, shape: {{type: box, size: [{}, 2, 0.2]}}, position: [2.5, 0, {}]}}\n "
        " ",
        i, 3 - 0.5 * i, 0.1 + 0.2 * i);
  }
  Simulation run = scene(stairs);
  expect_steady_pace(run, 2.5);
  EXPECT_NEAR(run.position("walker").z, standing + 1, 1e-3);
  expect_steady_pace(run, 2.5);
  EXPECT_NEAR(run.position("walker").z, standing, 1e-3);
}

TEST_P(Walking, ClimbsSlopesUpToItsLimitAndStandsOnThem) {
  for (const double degrees : {20.0, 45.0}) {
    Simulation run = scene(ramp(degrees));
    expect_steady_pace(run, 3);
    EXPECT_NEAR(run.channel("characters/ground_normal")[2], std::cos(degrees * pi / 180), 1e-5);
    run.world().write_inputs(0, 0, std::array{0.0F});
    const Vec3d stopped = run.position("walker");
    EXPECT_TRUE(is_near(run.advance(1).position("walker"), stopped, 0));
    run.world().write_inputs(0, 0, std::array{-3.0F});
    expect_steady_pace(run, 1, -3);
  }
  for (const double degrees : {46.0, 70.0}) {
    Simulation run = scene(ramp(degrees));
    EXPECT_NEAR(run.advance(3).position("walker").z, standing, 1e-3) << degrees;
    EXPECT_TRUE(grounded(run));
  }
}

TEST_P(Walking, SlidesDownASteepSlopeAsIfWithoutFriction) {
  Simulation run = scene(ramp(60), "", {"position=[10, 0, 17.2]", "velocity.x=0"});
  const double first = run.advance(0.5).velocity("walker").z;
  EXPECT_NEAR(run.advance(0.5).velocity("walker").z - first, -0.5 * standard_gravity * 0.75, 0.01);
  EXPECT_EQ(run.channel("characters/sliding")[0], 1);
  EXPECT_FALSE(grounded(run));
}

TEST_P(Walking, JumpsAlongAParabolaUnlessACeilingStopsIt) {
  Simulation run = scene("", "", {"jump=1", "jump_speed=5"});
  EXPECT_TRUE(is_near(run.advance(0.5).position("walker"),
                      {0.5, 0, standing + 2.5 - standard_gravity / 8}, 1e-5));
  EXPECT_FALSE(grounded(run));

  Simulation low =
      scene("roof: {type: static, shape: plane, position: [0, 0, 2], euler: [180 deg, 0, 0]}", "",
            {"jump=1"});
  EXPECT_NEAR(low.advance(0.05).position("walker").z, 2 - standing, 1e-4);
  EXPECT_LT(low.advance(0.1).position("walker").z, 2 - standing - 0.03);
}

TEST_P(Walking, FallsFromALedgeThatIsDeeperThanItsSnapDistance) {
  Simulation run = scene(block(0.5, 1), "", {"position=[1.5, 0, 1.41]"});
  bool fell = false;
  run.advance(2, [&] { fell = fell || !grounded(run); });
  EXPECT_TRUE(fell);
  EXPECT_TRUE(is_near(run.position("walker"), {3.5, 0, standing}, 1e-3));
}

TEST_P(Walking, LandsOnAThinMeshFromAnyHeight) {
  Simulation run = scene(
      "sheet: {type: static, position: [0, 0, 5], shape: {type: heightfield, size: [4, 4], "
      "heights: [[0, 0], [0, 0]]}}",
      "", {"position.z=2000", "velocity.x=0", "dt=0.5"});
  EXPECT_NEAR(run.advance(25).position("walker").z, 5 + standing, 1e-3);
}

TEST_P(Walking, GetsOutOfWhatItStartsIn) {
  Simulation wall = scene(block(3), "", {"position=[0.9, 0, 0.7]", "velocity.x=0"});
  EXPECT_TRUE(is_near(wall.advance(1).position("walker"), {0.7 - offset, 0, standing}, 0.11));

  Simulation buried = scene(
      "hill: {type: static, position: [0, 0, 5], shape: {type: heightfield, size: [3, 3], "
      "heights: [&r [0, 0, 0, 0, 0, 0, 0], *r, *r, *r, *r, *r, *r]}}",
      "", {"position.z=5", "velocity.x=0"});
  EXPECT_TRUE(is_near(buried.advance(1).position("walker"), {0, 0, 5 + standing}, 1e-3));
}

TEST_P(Walking, RidesLiftsTurntablesBeltsAndRafts) {
  const auto rider = [](const std::string& keys) {
    return scene(
        "deck: {shape: {type: box, size: [6, 6, 0.2]}, position: [0, 0, 0.1], " + keys + "}", "",
        {"position=[1, 0, 1.11]", "velocity.x=0", "bodies.floor.material.friction=0"});
  };
  const auto end = [&](const std::string& keys) {
    return rider(keys).advance(1).position("walker");
  };
  EXPECT_TRUE(is_near(end("type: kinematic, velocity: [4, 1, 3]"), {5, 1, 4.11}, 1e-4));
  EXPECT_TRUE(
      is_near(end("type: kinematic, angular_velocity: [0, 0, 90 deg/s]"), {0, 1, 1.11}, 1e-4));
  EXPECT_TRUE(is_near(end("type: static, surface_velocity: [0, 2, 0]"), {1, 2, 1.11}, 1e-4));
  EXPECT_TRUE(is_near(end("mass: 500, velocity: [2, 0, 0]"), {3, 0, 1.11}, 5e-3));

  Simulation jumper = rider("type: kinematic, velocity: [4, 0, 0]");
  jumper.world().write_inputs(0, 3, std::array{1.0F});
  EXPECT_NEAR(jumper.advance(2).position("walker").x, 9, 1e-3);
}

TEST_P(Walking, IsPushedByAKinematicWallButNotThroughAnother) {
  Simulation run = scene(block(3) +
                             "\n  ram: {type: kinematic, shape: {type: box, size: [1, 2, 2]}, "
                             "position: [-1, 0, 1], velocity: [1, 0, 0]}",
                         "", {"velocity.x=0"});
  EXPECT_NEAR(run.advance(0.6).position("walker").x, 0.4 + offset, 1e-3);
  run.advance(0.7, [&] { ASSERT_LT(run.position("walker").x, 0.7); });
}

TEST_P(Walking, PushesWhatItsForceCanMove) {
  const auto pushed = [](double mass, double speed) {
    Simulation run = scene(
        fmt::format(
            "crate: {{shape: {{type: box, size: 0.8}}, mass: {}, position: [0.72, 0, 0.4]}}", mass),
        "", {fmt::format("velocity.x={}", speed)});
    run.advance(1);
    EXPECT_NEAR(run.position("crate").x - run.position("walker").x, 0.71, 0.02);
    return run.velocity("crate");
  };
  EXPECT_TRUE(is_near(pushed(20, 1), {1, 0, 0}, 0.01));
  EXPECT_TRUE(is_near(pushed(100, 0.1), {0.1, 0, 0}, 0.01));
  EXPECT_TRUE(is_near(pushed(200, 1), {}, 1e-3));  // It needs 1,177 N.
}

TEST_P(Walking, KicksABallAwayAndStepsOverALogThatIsHeld) {
  const std::string ball =
      "ball: {shape: {type: sphere, radius: 0.11}, mass: 5, position: [1, 0, 0.11]";
  Simulation run = scene(ball + "}");
  run.advance(2, [&] { ASSERT_NEAR(run.position("walker").z, standing, 1e-3); });
  EXPECT_GT(run.position("ball").x, 2);
  EXPECT_GT(scene(ball + ", lock: [x, y, ry]}").advance(2).position("walker").x, 1.8);
}

TEST_P(Walking, TowsWhatIsJoinedToIt) {
  Simulation run = scene(R"(sled: {shape: {type: box, size: 0.4}, mass: 5, position: [-1, 0, 0.2]}
joints:
  rope: {type: ball, bodies: [walker, sled], anchor: [-0.7, 0, 0.2]})");
  EXPECT_NEAR(run.advance(2).position("sled").x, 1, 0.01);
}

TEST_P(Walking, PutsItsWeightOnWhatItStandsOn) {
  Simulation run =
      scene(R"(deck: {shape: {type: box, size: [2, 2, 0.2]}, mass: 30, position: [0, 0, 1]}
joints:
  scale: {type: fixed, bodies: [world, deck], anchor: [0, 0, 1]})",
            "", {"position.z=2.01", "velocity.x=0"});
  EXPECT_NEAR(run.advance(1).joint_force("scale").z, 100 * standard_gravity, 1);
}

TEST_P(Walking, NeverOverlapsAnotherCharacter) {
  Simulation run = scene("", "other: {position: [2, 0, 0.91], velocity: [-5, 0, 0]}");
  run.advance(1, [&] { ASSERT_GT(run.position("other").x - run.position("walker").x, 0.6); });
  EXPECT_LT(run.position("other").x - run.position("walker").x, 0.62);

  Simulation twins = scene("", "twin: {position: [0, 0, 0.91]}", {"velocity.x=0"});
  twins.advance(0.5);
  EXPECT_GT(length(twins.position("twin") - twins.position("walker")), 0.6);
}

TEST_P(Walking, FollowsWaypoints) {
  Sets sets{"velocity.x=0", "speed=2", "waypoints=[[1, 0], [1, 2], [0, 0]]"};
  Simulation run = scene("", "", sets);
  EXPECT_TRUE(is_near(run.advance(1).position("walker"), {1, 1, standing}, 1e-4));
  EXPECT_EQ(run.channel("characters/waypoint")[0], 1);
  EXPECT_TRUE(is_near(run.advance(3).position("walker"), {0, 0, standing}, 1e-3));
  EXPECT_EQ(run.channel("characters/waypoint")[0], 3);

  sets.emplace_back("loop=true");
  EXPECT_GT(scene("", "", sets).advance(3).position("walker").x, 0.5);
}

INSTANTIATE_TEST_SUITE_P(, Walking, testing::Values("capsule", "box"),
                         [](const auto& test) { return std::string(test.param); });

TEST(CharacterKeys, ContradictionsAreRefused) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal("characters: {a: {radius: 1, height: 1}}"), HasSubstr("twice the radius"));
  EXPECT_THAT(refusal("characters: {a: {waypoints: [[1]]}}"), HasSubstr("two or three"));
  EXPECT_THAT(refusal("characters: {a: {contact_offset: 1e-9}}"), HasSubstr("from 0.0003"));
  EXPECT_THAT(refusal("bodies: {a: {type: static, shape: plane}}\ncharacters: {a: {}}"),
              HasSubstr("is taken"));
}

}  // namespace
}  // namespace kiln
