#include <gmock/gmock.h>
#include <kiln/kiln.h>

#include <numbers>

#include "tests/api/test_types.h"
#include "tests/api/worlds.h"

namespace kiln::api {
namespace {

using testing::HasSubstr;

constexpr double g = 9.81;

struct PluginRun {
  explicit PluginRun(const std::string& text, std::int64_t steps = 0,
                     const WorldOptions& options = {})
      : scene(Scene::parse("steps: 1\n" + text, {.plugins = {test_plugin()}})),
        world(scene, options) {
    world.step(steps);
  }
  BodyState operator[](std::string_view body) { return state_of(scene, world, body); }

  Scene scene;
  World world;
};

const char* const floors[] = {
    "{type: static, shape: plane}",
    "{type: static, shape: {type: box, size: [40, 40, 2]}, position: [0, 0, -1]}",
    "{type: static, shape: {type: heightfield, size: [40, 40], heights: [[0, 0], [0, 0]]}}"};

std::string on_floor(const std::string& floor, const std::string& body) {
  return "bodies:\n  floor: " + floor + "\n  it: " + body + "\n";
}

// Sliding ends at v = v0 / (1 + I / m r^2): 5/7 for a ball and 2/3 for a cylinder.
TEST(PluginShape, ASupportFunctionRollsAsItsShapeShould) {
  for (const char* floor : floors) {
    for (const auto& [shape, share] : {std::pair("ball", 5.0 / 7), {"cylinder", 2.0 / 3}}) {
      PluginRun run(
          on_floor(floor,
                   std::string("{shape: {type: twin, of: ") + shape +
                       "}, position: [0, 0, 0.5], euler: [90 deg, 0, 0], velocity: [3, 0, 0]}"),
          90);
      EXPECT_NEAR(run["it"].velocity.x, 3 * share, 0.01) << shape << floor;
      EXPECT_NEAR(run["it"].pose.position.z, 0.5, 0.002) << shape << floor;
      EXPECT_NEAR(run["it"].pose.position.y, 0, 0.01) << shape << floor;
    }
  }
}

TEST(PluginShape, FlatFacesStackAndSleepOnEveryKindOfFloor) {
  for (const char* floor : floors) {
    for (const auto& [shape, height] : {std::pair("{type: twin, of: box}", 0.6),
                                        {"{type: twin, of: cylinder}", 1.0},
                                        {"cube", 1.0}}) {
      PluginRun run(on_floor(floor, std::string("{shape: ") + shape +
                                        ", position: [0, 0, 0.6], euler: [3 deg, 2 deg, 0], "
                                        "repeat: {count: [1, 1, 2], step: [0, 0, 1.1]}}"),
                    180);
      EXPECT_NEAR(run["it/1"].pose.position.z, 1.5 * height, 0.005) << shape << floor;
      EXPECT_THAT(run.world.read_channel("bodies/asleep"), testing::ElementsAre(0, 1, 1))
          << shape << floor;
    }
  }
}

TEST(PluginShape, ARoundedBoxAtRestStaysAtRest) {
  for (const char* floor : floors) {
    PluginRun run("solver: {sleep: false}\n" +
                      on_floor(floor, "{shape: {type: twin, of: rounded}, position: [0, 0, 0.5]}"),
                  600);
    EXPECT_LT(length(run["it"].angular_velocity), 1e-3) << floor;
    EXPECT_LT(length(run["it"].pose.position - Vec3{0, 0, 0.5}), 1e-3) << floor;
  }
}

TEST(PluginShape, ScaleReachesMassContactsAndQueries) {
  for (const char* scale : {"2", "[1, -3, 2]"}) {
    for (const auto& [shape, volume] :
         {std::pair("cube", 1.0), {"{type: twin, of: ball}", std::numbers::pi / 6}}) {
      PluginRun run(on_floor(floors[0], std::string("{shape: ") + shape + ", scale: " + scale +
                                            ", position: [0, 0, 1]}"),
                    5);
      const double growth = scale[0] == '2' ? 8 : 6;
      EXPECT_NEAR(run.world.read_channel("bodies/mass")[1], 1000 * volume * growth,
                  2 * volume * growth);
      const Query queries[] = {{.pose = {{0, 0, 5}}, .path = {0, 0, -9}},
                               {Query::Kind::overlap, {{0, 0, 2.4}}, {}, Primitive::sphere(0.5)}};
      const std::vector<QueryResult> found = run.world.query(0, queries);
      EXPECT_NEAR(found[0].distance, 3, 0.002) << shape << scale;
      EXPECT_NEAR(found[1].distance, -0.1, 0.002) << shape << scale;
    }
  }
}

TEST(PluginShape, TheCheckerNamesTheFunctionThatDisagrees) {
  EXPECT_THAT(check_geometry(Cube()), testing::IsEmpty());
  for (const std::string flaw :
       {"bounds", "mass", "surface", "contacts", "overlap", "raycast", "sweep"}) {
    EXPECT_THAT(check_geometry(Cube(flaw)), testing::Contains(testing::StartsWith(flaw + ":")));
  }
  EXPECT_THAT(check_geometry(Cube("normal")), testing::ElementsAre(HasSubstr("unit normal")));
  EXPECT_THAT(check_geometry(Twin("cylinder")), testing::IsEmpty());
  EXPECT_THAT(check_geometry(Twin("dented")), testing::ElementsAre(HasSubstr("support: along")));
}

std::string hanging(const std::string& joint) {
  return "bodies:\n  bob: {shape: {type: box, size: 0.2}, mass: 2, position: [0.5, 0, 0]}\n"
         "joints:\n  hook: {bodies: [world, bob], " +
         joint + "}\n";
}

TEST(PluginJoint, ThreeRowsSwingAsABallJointDoes) {
  const std::string anchors = "anchor: [0, 0, 0], second_anchor: [0, 0, 0], type: ";
  PluginRun rows(hanging(anchors + "pin"), 120);
  PluginRun built_in(hanging(anchors + "ball"), 120);
  // Rows are solved in turn, not as a block, so a light bob on a long arm lags a little.
  EXPECT_LT(length(rows["bob"].pose.position - built_in["bob"].pose.position), 0.03);
}

// At rest the joint carries m g, and a spring stretches by m g / k.
TEST(PluginJoint, ASpringCarriesTheWeightAndReportsIt) {
  PluginRun run(hanging("type: pin, anchor: [0.5, 0, 0], stiffness: 200"), 240);
  EXPECT_NEAR(run["bob"].pose.position.z, -2 * g / 200, 1e-3);
  EXPECT_NEAR(run.world.read_channel("joints/force")[2], 2 * g, 0.01);
}

TEST(PluginJoint, ItBreaksByForceOrByItsOwnWord) {
  const auto is_broken = [](const std::string& keys, int steps) {
    return PluginRun(hanging("type: pin, anchor: [0.5, 0, 0], " + keys), steps)
               .world.read_channel("joints/broken")[0] != 0;
  };
  EXPECT_TRUE(is_broken("break_force: 15", 30));
  EXPECT_FALSE(is_broken("break_force: 25", 30));
  EXPECT_FALSE(is_broken("steps: 30", 29));
  EXPECT_TRUE(is_broken("steps: 30", 30));
}

TEST(PluginJoint, ARowThatIsNotFiniteMakesTheEpisodeInvalid) {
  EXPECT_THAT(PluginRun(hanging("type: pin, stiffness: -1"), 2).world.fault(0),
              testing::Optional(HasSubstr("'bob' is not finite")));
}

// The drive holds the weights of the link and of the load that hangs from it.
TEST(PluginJoint, ItLoadsARobotsLink) {
  PluginRun run(R"(
robots:
  lift:
    fixed: true
    xml: <robot name="r"><link name="base"/><link name="car"><inertial><mass value="3"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link><joint name="rail" type="prismatic"><parent link="base"/><child link="car"/><axis xyz="0 0 1"/><limit lower="-9" upper="9" effort="999" velocity="9"/></joint></robot>
    joints: {rail: {drive: {stiffness: 1000, damping: 150}}}
bodies:
  load: {shape: {type: sphere, radius: 0.1}, mass: 2}
joints:
  hook: {type: pin, bodies: [lift/car, load]}
)",
                180);
  EXPECT_NEAR(run.world.read_channel("robots/lift/effort")[0], 5 * g, 0.05);
  EXPECT_NEAR(run["load"].pose.position.z, -5 * g / 1000, 0.001);
}

std::string crate_under_rule(const std::string& crate, const std::string& rule) {
  return on_floor(floors[1], "{shape: {type: box, size: 1}, " + crate + "}") +
         "rules:\n  r: {type: surface, " + rule + "}\n";
}

TEST(PluginRule, ContactsTakeItsFrictionBounceBeltAndSeparation) {
  // It slides v^2 / (2 mu g), and bounces to e^2 of its height.
  EXPECT_NEAR(
      PluginRun(crate_under_rule("position: [0, 0, 0.5], velocity: [2, 0, 0]", "friction: 0.1"),
                150)["it"]
          .pose.position.x,
      4 / (0.2 * g), 0.02);
  const double fall = std::sqrt(2 / g);
  EXPECT_NEAR(PluginRun(crate_under_rule("position: [0, 0, 1.5]", "restitution: 0.5"),
                        std::lround(1.5 * fall * 60))["it"]
                  .pose.position.z,
              0.75, 0.02);
  EXPECT_NEAR(PluginRun(crate_under_rule("position: [0, 0, 0.5]", "bodies: floor, belt: [1, 0, 0]"),
                        60)["it"]
                  .velocity.x,
              1, 0.01);
  EXPECT_NEAR(
      PluginRun(crate_under_rule("position: [0, 0, 0.5]", "bodies: it, belt: [1, 0, 0]"), 60)["it"]
          .velocity.x,
      -1, 0.01);
  EXPECT_NEAR(
      PluginRun(crate_under_rule("position: [0, 0, 0.5]", "lift: -0.1"), 60)["it"].pose.position.z,
      0.4, 0.002);
}

TEST(PluginRule, ASleeperFallsOnceItsFloorIsFilteredOut) {
  PluginRun run(crate_under_rule("position: [0, 0, 0.5]", "until: 2"), 119);
  ASSERT_EQ(run.world.read_channel("bodies/asleep")[1], 1);
  run.world.step(61);
  EXPECT_NEAR(run["it"].velocity.z, -g, 0.2);
}

TEST(PluginRule, CharactersAndWheelsAskItToo) {
  const auto walker_height = [](const std::string& until) {
    PluginRun run(std::string("bodies: {floor: ") + floors[0] +
                      "}\ncharacters: {walker: {radius: 0.3, height: 1.8, position: [0, 0, 0.9]}}\n"
                      "rules: {r: {type: surface, bodies: floor, until: " +
                      until + "}}",
                  60);
    return run["walker"].pose.position.z;
  };
  EXPECT_NEAR(walker_height("9"), 0.9, 0.05);
  EXPECT_NEAR(walker_height("0"), 0.9 - g / 2, 0.1);

  const auto car_speed = [](const std::string& friction) {
    const Scene scene =
        Scene::load(KILN_SOURCE_DIR "/configs/car.yaml",
                    {.sets = {"rules.r={type: surface, friction: " + friction + "}"},
                     .plugins = {test_plugin()}});
    World world(scene);
    world.step(120);
    return world.read_channel("vehicles/speed")[0];
  };
  EXPECT_GT(car_speed("1"), 1);
  EXPECT_NEAR(car_speed("0"), 0, 0.05);
}

const std::string tower = R"(
assets:
  post: {shape: {type: box, size: [0.5, 0.5, 2]}, fracture: {pattern: slice, slices: [1, 1, 4]}}
events:
  mice: {type: nibble, body: post, time: 0.1, duration: 0.4}
bodies:
  ground: {type: static, shape: plane}
  post: {asset: post, position: [0, 5, 1], pin: {min: [-1, 4, -1], max: [1, 6, 0.01]}}
)";

TEST(PluginDamage, AProgramActsInEachStepThatItLasts) {
  PluginRun run(tower, 15);
  const auto health = [&] { return run.world.read_channel("destructibles/post/bond_health"); };
  EXPECT_THAT(health(), testing::ElementsAre(1, 1, 1, 1));
  run.world.step();
  EXPECT_THAT(health(), testing::ElementsAre(1, 1, 0, 1));
  run.world.step(60);
  EXPECT_THAT(health(), testing::ElementsAre(1, 0, 0, 1));
}

TEST(Plugin, ItsBitsHoldOnAnyThreadsEnvsAndBackendAndThroughACheckpoint) {
  const std::string everything = tower + R"(
  cubes: {shape: cube, position: [0, 0, 1], orientation: random, repeat: {count: [1, 1, 2], step: [0, 0, 2]}}
  drums: {shape: {type: twin, of: cylinder}, position: [1.4, 0, 1], orientation: random, repeat: {count: [2, 2, 3], step: [1.5, 1.5, 1.5]}}
  bob: {shape: {type: sphere, radius: 0.2}, position: [0, 4.4, 0.7]}
joints:
  hook: {type: pin, bodies: [post/2, bob], stiffness: {uniform: [500, 900]}, steps: 50}
rules:
  ice: {type: surface, bodies: [drums, cubes/1], friction: {uniform: [0, 1]}}
)";
  PluginRun many(everything, 20, {.envs = 3, .threads = 3});
  PluginRun checked(everything, 0, {.backend = Backend::check, .envs = 2});
  PluginRun restored(everything, 3, {.backend = Backend::cuda});
  EXPECT_EQ(restored.world.backend(), Backend::cpu);
  checked.world.reset(1, 2);
  checked.world.step(70);
  restored.world.restore(0, many.world.save(2));
  restored.world.step(50);
  many.world.step(50);
  ASSERT_EQ(many.world.fault(2), std::nullopt);
  EXPECT_TRUE(checked.world.save(1) == many.world.save(2));
  EXPECT_TRUE(restored.world.save(0) == many.world.save(2));
  EXPECT_EQ(restored.world.read_channel("joints/broken")[0], 1);
}

TEST(Plugin, ItsKeysAreCheckedLikeKilnsOwn) {
  const auto refusal = [](const std::string& text) {
    return failure_of([&] { PluginRun run(text); });
  };
  EXPECT_THAT(refusal("rules: {r: {type: surface, frction: 1}}"),
              HasSubstr("did you mean 'friction'"));
  EXPECT_THAT(refusal("rules: {r: {type: surface, friction: -1}}"), HasSubstr("at least 0"));
  EXPECT_THAT(refusal("rules: {r: {type: surface, bodies: nobody}}"),
              HasSubstr("no body 'nobody'"));
  EXPECT_THAT(refusal("rules: {r: {type: pin}}"), HasSubstr("--plugin FILE"));
  EXPECT_THAT(refusal("bodies: {b: {shape: twin}}"), HasSubstr("needs 'of'"));
  EXPECT_THAT(refusal("plugins: {other: {version: 3}}"), HasSubstr("plug-in 'other' version 3"));
}

TEST(Plugin, OneThatNoSceneCouldUseIsRefused) {
  const auto refusal = [](const auto& spoil) {
    Plugin plugin = test_plugin();
    spoil(plugin);
    return failure_of(
        [&] { Scene::parse("steps: 1\nbodies: {b: {shape: cube}}", {.plugins = {plugin}}); });
  };
  EXPECT_THAT(refusal([](Plugin& p) { p.shapes[0].name = "box"; }), HasSubstr("kiln has already"));
  EXPECT_THAT(refusal([](Plugin& p) { p.rules[0].name = "a.b"; }), HasSubstr("lower-case"));
  EXPECT_THAT(refusal([](Plugin& p) { p.joints[0].keys[0].name = "bodies"; }),
              HasSubstr("second key"));
  EXPECT_THAT(refusal([](Plugin& p) { p.joints[0].keys[0].fallback = "x"; }),
              HasSubstr("bad default"));
  EXPECT_THAT(
      refusal([](Plugin& p) {
        p.shapes[0].make = [](const Values& v) { return std::make_unique<Cube>(v.text("size")); };
      }),
      HasSubstr("<scene>:2:21: error: plug-in 'tests' refuses this cube: it declares no key"));
}

}  // namespace
}  // namespace kiln::api
