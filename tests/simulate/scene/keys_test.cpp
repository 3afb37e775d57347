#include <fstream>
#include <sstream>

#include "io/scene/scene_reference.h"
#include "tests/simulate/scene/built_scene.h"

namespace kiln {
namespace {

using testing::HasSubstr;

std::string ball_with(const std::string& keys) {
  return "bodies:\n  ball: {shape: {type: sphere, radius: 1}, " + keys + "}";
}

TEST(SceneKeys, DefaultsAreThoseOfTheEngine) {
  const BuiltScene s(ball_with(""));
  EXPECT_EQ(s.scene.dt, Model().dt);
  EXPECT_EQ(s.built.model.solver.type, SolverType::adaptive);
  EXPECT_EQ(s.built.model.solver.tolerance, SolverSettings().tolerance);
  EXPECT_EQ(s.built.model.solver.iterations, SolverSettings().iterations);
  EXPECT_EQ(s.built.model.solver.restitution_threshold, SolverSettings().restitution_threshold);
  EXPECT_EQ(s.params.gravity, Params().gravity);
  EXPECT_EQ(s.params.colliders[0].static_friction, ColliderParams().static_friction);
  EXPECT_EQ(s.params.colliders[0].mask, ColliderParams().mask);
}

TEST(SceneKeys, ReadsNumbersAsPeopleTypeThem) {
  const BuiltScene s(
      "dt: 1 / 240\nseed: 18446744073709551615\nepisodes: 1e3\nsolver: {sleep: No}\n" +
      ball_with("position: [+.5, 1E-3, 010], angular_velocity: [180 deg/s, 90°, 2 rad]"));
  EXPECT_EQ(s.scene.dt, 1.0 / 240);
  EXPECT_EQ(s.scene.seed, ~0ULL);
  EXPECT_EQ(s.scene.episodes, 1000);
  EXPECT_FALSE(s.built.model.solver.sleep);
  EXPECT_TRUE(is_near(s.params.bodies[0].position, {0.5, 1e-3, 10}));
  EXPECT_TRUE(is_near(s.params.bodies[0].angular_velocity, {pi, pi / 2, 2}));
}

TEST(SceneKeys, DurationBecomesWholeSteps) {
  EXPECT_EQ(parse_scene("duration: 10", "a").steps, 600);
  EXPECT_EQ(parse_scene("duration: 1.1\ndt: 0.1", "a").steps, 11);
  EXPECT_EQ(parse_scene("duration: 0.25\ndt: 0.1", "a").steps, 3);
  EXPECT_EQ(parse_scene("steps: 5", "a", {.sets = {"duration=1"}}).steps, 60);
  EXPECT_THROW(parse_scene("seed: 1", "a"), InputError);
}

TEST(SceneKeys, ErrorsNameThePlaceAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {ball_with("positon: [0, 0, 1]"),
       "test.yaml:2:44: error: unknown key 'positon' in bodies.ball"},
      {ball_with("positon: [0, 0, 1]"), "did you mean 'position'?"},
      {ball_with("Mass: 1"), "Letter case"},
      {ball_with("mass: -1"), "2:50: error: bodies.ball.mass is -1; it must be above 0"},
      {ball_with("mass: .nan"), "finite"},
      {ball_with("mass: inf"), "finite"},
      {ball_with("mass: 1/0"), "finite"},
      {ball_with("mass: 1e39"), "at most 3e38"},
      {ball_with("mass: 5kg"), "in kg but with no unit"},
      {ball_with("mass: 5 deg"), "finite number"},
      {ball_with("mass: 1,5"), "decimal comma"},
      {ball_with("mass:1"), "a colon and a space"},
      {ball_with("mass: "), "is empty"},
      {"dt: 0,01", "not a comma"},
      {ball_with("position: [1,5, 2, 0]"), "decimal comma"},
      {ball_with("orientation: [0, 0, 0, 0]"), "no rotation"},
      {ball_with("orientation: random, euler: [0, 0, 0]"), "both given"},
      {ball_with("type: Static"), "did you mean 'static'?"},
      {"materials: {steel: {}}\n" + ball_with("material: steal"), "did you mean 'steel'?"},
      {ball_with("keyframes: [{time: 1}]"), "of type dynamic, which has no 'keyframes'"},
      {ball_with("repeat: {count: [1000, 1000, 1000], step: [1, 1, 1]}"), "more than 2000000"},
      {ball_with("mass: {uniform: [-1, 1]}"), "must be above 0"},
      {ball_with("mass: {uniform: [2, 1]}"), "wrong order"},
      {ball_with("mass: {unifrom: [1, 2]}"), "did you mean 'uniform'?"},
      {ball_with("gravity_scale: {log_uniform: [0, 2]}"), "above 0"},
      {"dt: {uniform: [0.01, 0.02]}", "cannot be random"},
      {"episodes: 2.5", "whole number"},
      {"version: 2\nrobots: {}", "upgrade kiln"},
      {"bodies: {a: {shape: {type: box}}}", "needs 'size'"},
      {"bodies: {a: {shape: {type: box, radius: 1}}}", "has no 'radius'"},
      {"bodies: {a: {shape: plane}}", "add 'type: static'"},
      {"bodies: {a: {}}", "has no shape"},
      {"bodies: {a.b: {}}", "cannot be a name"},
      {"bodies: [{shape: plane}]", "a map from names"},
      {"expect: {a: {value: x}}", "tests nothing"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
}

TEST(SceneKeys, ReadsRecordSettingsAndConditions) {
  const BuiltScene s(R"(record: {every: 0, bodies: ball, channels: [a/b, c], compression: yes}
terminate: {landed: {value: bodies.ball.position.z, below: 0.4}}
expect: {held: {value: joints.j.broken, above: -1, below: 1, when: always}})");
  EXPECT_EQ(s.scene.record.every, 0);
  EXPECT_TRUE(s.scene.record.compression);
  EXPECT_EQ(s.scene.record.bodies.at(0).text, "ball");
  EXPECT_EQ(s.scene.record.channels.size(), 2);
  EXPECT_EQ(s.scene.terminate.at(0).below, 0.4);
  EXPECT_EQ(s.scene.terminate.at(0).where.line, 2);
  EXPECT_EQ(s.scene.expect.at(0).above, -1);
  EXPECT_EQ(s.scene.expect.at(0).when, Condition::When::always);
}

TEST(SetOption, ReachesEveryKindOfKey) {
  const BuiltScene s(
      ball_with("mass: 3, orientation: random"),
      {.sets = {"bodies.ball.position.z=2", "gravity.x=1", "solver.substeps=9",
                "bodies.ball.mass=null", "bodies.ball.material.density=1",
                "bodies.ball.euler=[0, 0, 180 deg]", "bodies.floor={type: static, shape: plane}"},
       .seed = 5});
  EXPECT_TRUE(is_near(s.params.bodies[0].position, {0, 0, 2}));
  EXPECT_TRUE(is_near(s.params.gravity, {1, 0, -9.81}));
  EXPECT_EQ(s.built.model.solver.substeps, 9);
  EXPECT_NEAR(s.params.bodies[0].mass, 4 * pi / 3, 1e-5);
  EXPECT_EQ(s.params.bodies[0].orientation.z, 1);
  EXPECT_EQ(s.built.model.body_names.at(1), "floor");
  EXPECT_EQ(s.scene.seed, 5);
}

TEST(SetOption, ChangesOneUseOfAnAnchor) {
  const BuiltScene s("x-s: &s {type: sphere, radius: 1}\nbodies: {a: {shape: *s}, b: {shape: *s}}",
                     {.sets = {"bodies.a.shape.radius=2"}});
  EXPECT_EQ(s.params.colliders[0].shape.margin, 2);
  EXPECT_EQ(s.params.colliders[1].shape.margin, 1);
}

TEST(SetOption, ErrorsNameTheArgument) {
  const std::pair<const char*, const char*> cases[] = {
      {"bodies.bal.mass=1", "did you mean 'ball'?"},
      {"solver.substep=1", "--set solver.substep=1: error: unknown key 'substep'"},
      {"bodies.ball.mass=-1", "--set bodies.ball.mass=-1: error"},
      {"gravity.w=1", "no part 'w'"},
      {"dt", "KEY.PATH=VALUE"}};
  for (const auto& [set, message] : cases) {
    EXPECT_THAT(refusal(ball_with(""), {.sets = {set}}), HasSubstr(message));
  }
}

TEST(SceneReference, PageIsCurrent) {
  std::ostringstream page;
  page << std::ifstream(KILN_SOURCE_DIR "/docs/scene-reference.md").rdbuf();
  EXPECT_TRUE(page.str() == scene_reference())
      << "run: kiln schema --markdown -o docs/scene-reference.md";
}

}  // namespace
}  // namespace kiln
