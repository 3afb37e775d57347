#include <cstring>
#include <filesystem>

#include "simulate/systems/destruction/model.h"
#include "simulate/systems/event/build.h"
#include "simulate/systems/joints/model.h"
#include "tests/simulate/scene/built_scene.h"

namespace kiln {
namespace {

/// Member by member, since the structs have padding.
template <class Item, class... Field>
void expect_same_bits(const std::vector<Item>& a, const std::vector<Item>& b,
                      Field Item::*... fields) {
  ASSERT_EQ(a.size(), b.size());
  const auto same = [](const auto& x, const auto& y) {
    return std::memcmp(static_cast<const void*>(&x), static_cast<const void*>(&y), sizeof x) == 0;
  };
  for (std::size_t i = 0; i < a.size(); ++i)
    EXPECT_TRUE((same(a[i].*fields, b[i].*fields) && ...)) << i;
}

void expect_same_episode(const Episode& first, const Episode& second) {
  const Params& a = first.params;
  const Params& b = second.params;
  EXPECT_EQ(first.samples, second.samples);
  EXPECT_EQ(a.gravity, b.gravity);
  expect_same_bits(a.bodies, b.bodies, &BodyParams::position, &BodyParams::orientation,
                   &BodyParams::velocity, &BodyParams::mass, &BodyParams::center_of_mass,
                   &BodyParams::inertia, &BodyParams::locked_axes);
  expect_same_bits(a.colliders, b.colliders, &ColliderParams::shape, &ColliderParams::pose,
                   &ColliderParams::static_friction, &ColliderParams::dynamic_friction,
                   &ColliderParams::mask);
  expect_same_bits(a.keyframes, b.keyframes, &Keyframe::time, &Keyframe::position,
                   &Keyframe::orientation);
  expect_same_bits(joints::params_of(a).all, joints::params_of(b).all,
                   &joints::JointParams::frame_a, &joints::JointParams::frame_b,
                   &joints::JointParams::break_force);
  expect_same_bits(event::params_of(a).all, event::params_of(b).all,
                   &event::EventParams::first_step, &event::EventParams::vector,
                   &event::EventParams::value);
  expect_same_bits(destruction::params_of(a).bonds, destruction::params_of(b).bonds,
                   &destruction::BondParams::area, &destruction::BondParams::centroid,
                   &destruction::BondParams::outline);
}

TEST(StoredScene, EveryExampleReloadsToTheSameBits) {
  std::vector<std::string> paths{KILN_SOURCE_DIR "/tests/data/scene_v1.yaml"};
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(KILN_SOURCE_DIR "/configs")) {
    // The pile is long, and has no key that the others lack.
    if (file.path().extension() == ".yaml" && file.path().stem() != "pile")
      paths.push_back(file.path());
  }
  for (const std::string& path : paths) {
    SCOPED_TRACE(path);
    const BuiltScene original(load_scene(path));
    const std::string text = scene_text(original.scene);
    const BuiltScene stored(parse_stored_scene(text, "run.h5", original.scene.assets));
    EXPECT_EQ(scene_text(stored.scene), text);
    EXPECT_EQ(stored.scene.steps, original.scene.steps);
    for (const int episode : {0, 1, 2})
      expect_same_episode(original.episode(episode), stored.episode(episode));
  }
}

TEST(StoredScene, SpellsOutDefaults) {
  const std::string text =
      scene_text(BuiltScene("bodies: {b: {shape: {type: box, size: 1}}}").scene);
  for (const char* part :
       {"gravity: [0, 0, -9.81]", "type: auto, tolerance: 0.005", "density: 1000", "margin: 0"}) {
    EXPECT_THAT(text, testing::HasSubstr(part));
  }
}

}  // namespace
}  // namespace kiln
