#include "simulate/systems/event/build.h"
#include "simulate/systems/joints/model.h"
#include "tests/simulate/scene/built_scene.h"

namespace kiln {
namespace {

BuiltScene lone_body(const std::string& keys) { return BuiltScene("bodies: {b: {" + keys + "}}"); }

Vec3f inertia_diagonal(const BodyParams& body) {
  return {body.inertia.x.x, body.inertia.y.y, body.inertia.z.z};
}

TEST(Bodies, EachShapeHasTheMassOfItsVolume) {
  const std::pair<const char*, double> volumes[] = {
      {"sphere, radius: 1, margin: 1", 32 * pi / 3},
      {"box, size: [1, 2, 3]", 6},
      {"capsule, radius: 1, length: 2", 2 * pi + 4 * pi / 3},
      {"cylinder, radius: 2, length: 3", 12 * pi},
      {"cone, radius: 2, length: 3", 4 * pi},
      {"ellipsoid, radii: [1, 2, 3]", 8 * pi},
      {"hull, points: [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]", 1}};
  for (const auto& [shape, volume] : volumes) {
    const std::string keys = std::string("shape: {type: ") + shape + "}";
    EXPECT_NEAR(lone_body(keys).params.bodies[0].mass, 1000 * volume, 1e-2 * volume) << shape;
    EXPECT_NEAR(lone_body(keys + ", scale: -2").params.bodies[0].mass, 8000 * volume, 0.1 * volume)
        << shape;
  }
}

TEST(Bodies, MassScalesInertiaUnlessThatIsGivenToo) {
  const std::string box = "shape: {type: box, size: [0.3, 0.2, 0.1]}, mass: 6";
  EXPECT_TRUE(is_near(inertia_diagonal(lone_body(box).params.bodies[0]), {0.025, 0.05, 0.065}));
  const BodyParams body =
      lone_body(box +
                ", inertia: [2, 3, 4], inertia_products: [0, 1, 0], center_of_mass: [0, 0, 1]")
          .params.bodies[0];
  EXPECT_TRUE(is_near(body.inertia.z, {1, 0, 4}));
  EXPECT_TRUE(is_near(body.center_of_mass, {0, 0, 1}));
  EXPECT_THROW(lone_body(box + ", inertia: 1, inertia_products: [2, 0, 0]"), InputError);
}

TEST(Bodies, TwoHalvesMakeTheWholeBox) {
  const BuiltScene s = lone_body(R"(shape: {type: compound, parts: [
    {shape: {type: box, size: [1, 2, 3]}, position: [0.5, 0, 0]},
    {shape: {type: box, size: [2, 1, 3]}, position: [1.5, 0, 0], euler: [0, 0, 90 deg], material: {friction: 0.1}}]})");
  const BodyParams& body = s.params.bodies[0];
  EXPECT_FLOAT_EQ(body.mass, 12000);
  EXPECT_TRUE(is_near(body.center_of_mass, {1, 0, 0}));
  EXPECT_TRUE(is_near(inertia_diagonal(body), {13000, 13000, 8000}, 0.01));
  EXPECT_EQ(body.colliders.count, 2);
  EXPECT_EQ(s.params.colliders[1].dynamic_friction, 0.1F);
}

TEST(Bodies, MirroringACompoundMirrorsItsMass) {
  const std::string shape = R"(shape: {type: compound, parts: [
    {shape: {type: cone, radius: 1, length: 3}, position: [1, 2, 3], euler: [0.3, 0.5, 0.7]},
    {shape: {type: hull, points: [[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3]]}, euler: [1, 2, 3]}]})";
  const BodyParams plain = lone_body(shape).params.bodies[0];
  const std::pair<const char*, Vec3d> mirrors[] = {
      {"[-1, 1, 1]", {-1, 1, 1}}, {"[1, 1, -1]", {1, 1, -1}}, {"[1, -1, -1]", {1, -1, -1}}};
  for (const auto& [text, signs] : mirrors) {
    const BodyParams mirrored = lone_body(shape + ", scale: " + text).params.bodies[0];
    EXPECT_TRUE(
        is_near(mirrored.center_of_mass, scaled(to_double(plain.center_of_mass), signs), 1e-5));
    EXPECT_TRUE(
        is_near(mirrored.inertia.x, scaled(to_double(plain.inertia.x), signs) * signs.x, 0.05));
  }
  EXPECT_THROW(lone_body(shape + ", scale: [1, 2, 1]"), InputError);
}

TEST(Bodies, AStretchedSphereIsAnEllipsoid) {
  const Shape shape =
      lone_body("shape: {type: sphere, radius: 2}, scale: [1, 2, -3]").params.colliders[0].shape;
  EXPECT_EQ(shape.type, ShapeType::ellipsoid);
  EXPECT_TRUE(is_near(shape.size, {2, 4, 6}));
  EXPECT_EQ(shape.margin, 0);
}

TEST(Bodies, EulerAnglesTurnAboutFixedAxes) {
  const Quatf q = lone_body("shape: {type: box, size: 1}, euler: [90 deg, 0, 90 deg]")
                      .params.bodies[0]
                      .orientation;
  EXPECT_TRUE(is_near(rotate(q, {1, 0, 0}), {0, 1, 0}));
  EXPECT_TRUE(is_near(rotate(q, {0, 1, 0}), {0, 0, 1}));
}

TEST(Bodies, RepeatCountsXFastest) {
  const BuiltScene s = lone_body(
      "shape: {type: box, size: 1}, position: [3, 0, 0.5], repeat: {count: [4, 4, 2], step: [1, 2, "
      "3]}");
  EXPECT_EQ(s.built.model.body_names.back(), "b/31");
  EXPECT_TRUE(is_near(s.params.bodies[1 + 4 * 2 + 16].position, {4, 4, 3.5}));
}

TEST(Bodies, KeyframesStartFromTheBodysPose) {
  const BuiltScene s =
      lone_body(R"(type: kinematic, shape: {type: box, size: 1}, position: [1, 0, 0],
    keyframes: [{time: 1, position: [2, 0, 0]}, {time: 2, euler: [0, 0, 1]}])");
  ASSERT_EQ(s.params.bodies[0].keyframes.count, 3);
  EXPECT_EQ(s.built.model.keyframe_count, 3);
  EXPECT_EQ(s.params.keyframes[0].position.x, 1);
  EXPECT_EQ(s.params.keyframes[2].position.x, 2);
}

TEST(Joints, FramesMeetAtTheAnchorWithXAlongTheAxis) {
  const BuiltScene s(R"(bodies:
  a: {shape: {type: box, size: 1}, position: [1, 2, 3], orientation: random}
  b: {shape: {type: box, size: 1}, position: [4, 5, 6], orientation: random}
joints: {j: {type: d6, bodies: [a, b], anchor: [0, 0, 7], axis: [0, 3, 4], normal: [-1, 0, 0], y: free, twist: {limits: [0, 1]}}})");
  const joints::JointParams& joint = joints::params_of(s.params).all[0];
  for (const int end : {0, 1}) {
    const BodyParams& body = s.params.bodies[end];
    const Posed frame = Posed{body.position, to_double(body.orientation)} *
                        (end == 0 ? joint.frame_a : joint.frame_b);
    EXPECT_TRUE(is_near(frame.position, {0, 0, 7}, 1e-5));
    EXPECT_TRUE(is_near(rotate(frame.orientation, {1, 0, 0}), {0, 0.6, 0.8}));
    EXPECT_TRUE(is_near(rotate(frame.orientation, {0, 1, 0}), {-1, 0, 0}));
  }
  EXPECT_EQ(joint.axes[joint_x].high, 0);
  EXPECT_EQ(joint.axes[joint_y].high, unlimited);
  EXPECT_EQ(joint.axes[joint_twist].high, 1);
}

TEST(Joints, RepeatWalksTheBodiesGrid) {
  const BuiltScene s(load_scene(KILN_SOURCE_DIR "/configs/bench/chains.yaml"));
  ASSERT_EQ(joints::params_of(s.params).all.size(), 3000);
  for (const joints::JointParams& joint : joints::params_of(s.params).all) {
    EXPECT_TRUE(is_near(joint.frame_b.position, {0, 0, -0.25}));
    EXPECT_EQ(joint.body_a, joint.body_b % 30 == 0 ? world_body : joint.body_b - 1);
  }
}

TEST(Joints, MistakesAreNamed) {
  const std::string bodies =
      "bodies: {link: {shape: {type: box, size: 1}, repeat: {count: 3, step: [2, 0, 0]}}}\n";
  const std::pair<const char*, const char*> cases[] = {
      {"joints: {j: {type: ball, bodies: [world, lnk/0]}}", "did you mean 'link/0'?"},
      {"joints: {j: {type: ball, bodies: [world, link]}}", "'link' is 3 bodies"},
      {"joints: {j: {type: ball, bodies: [link/0, link/0]}}", "to itself"},
      {"joints: {j: {type: ball, bodies: [link/0, link/1], repeat: {count: 3}}}", "past the last"},
      {"joints: {j: {type: hinge, bodies: [world, link/0], axis: [0, 0, 0]}}", "axis is zero"},
      {"joints: {j: {type: hinge, bodies: [world, link/0], limits: [1, 0]}}", "wrong order"},
      {"joints: {j: {type: hinge, bodies: [world, link/0], drive: {target: 1}}}", "no gain"},
      {"events: {e: {type: force, body: link}}", "does nothing"},
      {"events: {e: {type: set, velocity: [0, 0, 0]}}", "needs 'body'"},
      {"events: {e: {type: break, joint: j}}", "there is no joint 'j'"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(refusal(bodies + text), testing::HasSubstr(message));
}

TEST(Events, OneEntryActsOnEachCopy) {
  const BuiltScene s(
      R"(bodies: {b: {shape: {type: box, size: 1}, repeat: {count: 2, step: [2, 0, 0]}}}
events:
  push: {type: force, time: 0.1, duration: 0.5, body: b, force: [1, 0, 0]}
  calm: {type: set, time: 1, gravity: [0, 0, 0], body: b/1, linear_damping: 2})");
  ASSERT_EQ(event::params_of(s.params).all.size(), 4);
  EXPECT_EQ(event::model_of(s.built.model).count, 4);
  EXPECT_EQ(event::params_of(s.params).all[1].target, 1);
  EXPECT_EQ(event::params_of(s.params).all[1].first_step, 6);
  EXPECT_EQ(event::params_of(s.params).all[1].end_step, 36);
  EXPECT_EQ(event::params_of(s.params).all[2].type, event::EventType::set_gravity);
  EXPECT_EQ(event::params_of(s.params).all[3].value, 2);
}

}  // namespace
}  // namespace kiln
