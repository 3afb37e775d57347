#include <algorithm>

#include "fracture/fracture.h"
#include "io/asset/asset_file.h"
#include "simulate/scene/asset_keys.h"
#include "simulate/world/world.h"
#include "tests/io/scratch_folder.h"
#include "tests/simulate/scene/built_scene.h"

namespace kiln {
namespace {

constexpr const char* sliced_beam = R"(assets:
  beam: {shape: {type: box, size: [2, 0.2, 0.4]}, fracture: {slices: [4, 1, 1]}}
)";

constexpr const char* open_tetrahedron =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\n";

/// Writes 0.h5, 1.h5 and 2.h5, which hold a cube in 2, 3 and 4 slices.
void write_sliced_cubes(const ScratchFolder& folder) {
  for (int i = 0; i < 3; ++i) {
    const BuiltScene s(
        "assets: {a: {shape: {type: box, size: 1}, fracture: {pattern: slice, slices: [" +
        std::to_string(i + 2) + ", 1, 1]}}}");
    Output output(folder.path(std::to_string(i) + ".h5"));
    write_asset(*s.scene.assets[0].asset, output);
  }
}

TEST(Assets, FractureKeysReachTheirOptions) {
  EXPECT_THAT(split_words(keys_of<FractureKeys>().pattern.key->words),
              testing::ElementsAreArray(fracture_pattern_names));
  const auto chunks = [](const std::string& keys) {
    return BuiltScene("assets: {a: {shape: {type: box, size: [2, 0.1, 1]}, fracture: {" + keys +
                      "}}}")
        .scene.assets[0]
        .asset->chunks;
  };
  EXPECT_NEAR(chunks("sites: [[0, 0, 0], [1, 0, 0]]").at(1).volume, 0.15, 1e-6);
  // Two whole bricks in one course, and a whole one between two halves in the other.
  EXPECT_EQ(chunks("brick: [1, 0.5]").size(), 1 + 5);
  EXPECT_GT(chunks("pattern: radial, chunks: 12, impact: [0.2, 0, 0], jitter: 0.3").size(), 6);
}

TEST(Assets, AnOpenMeshNeedsAMass) {
  const ScratchFolder folder;
  const SceneOverrides open{.assets = {"a=" + folder.write("open.obj", open_tetrahedron)}};
  EXPECT_THAT(refusal("bodies: {b: {asset: a}}", open), testing::HasSubstr("--solidify"));
  const BuiltScene s("bodies: {b: {asset: a, mass: 2}}", open);
  EXPECT_TRUE(is_near(s.params.bodies[0].center_of_mass, {0.25, 0.25, 0.25}));
}

TEST(Assets, PathsAreRelativeToTheSceneAndMayComeFromWindows) {
  const ScratchFolder folder;
  folder.write("open.obj", open_tetrahedron);
  const Scene scene =
      load_scene(folder.write("s.yaml", "steps: 1\nassets: {a: {file: .\\open.obj, fit: 3}}"));
  EXPECT_EQ(std::ranges::max(scene.assets[0].asset->mesh.vertices, {}, &Vec3f::x).x, 3);
}

TEST(Assets, MistakesAreNamed) {
  const ScratchFolder folder;
  write_sliced_cubes(folder);
  EXPECT_THAT(refusal("\nassets: {a: {file: none.obj}}"),
              testing::StartsWith("test.yaml:2:10: error: asset 'a': none.obj"));
  EXPECT_THAT(refusal("assets: {a: {files: none/*.h5}}"), testing::HasSubstr("no file matches"));
  EXPECT_THAT(refusal("assets: {a: {fit: 2, file: " + folder.path("0.h5") + "}}"),
              testing::HasSubstr("already cooked"));
  EXPECT_THAT(refusal(sliced_beam, {.assets = {"bean=x.h5"}}),
              testing::HasSubstr("did you mean 'beam'?"));
}

TEST(Assets, AFolderPadsToItsLargestEvenWhenThatIsNotStored) {
  const ScratchFolder folder;
  write_sliced_cubes(folder);
  const BuiltScene s(load_scene(
      folder.write("s.yaml", "steps: 1\nassets: {p: {files: '*.h5'}}\nbodies: {b: {asset: p}}")));
  int smallest = -1;
  for (int i = 0; i < 20; ++i) {
    const Episode episode = s.episode(i);
    const auto file = static_cast<int>(s.sample("bodies.b.asset", i));
    EXPECT_THAT(episode.assets, testing::ElementsAre(file));
    EXPECT_EQ(std::ranges::count(episode.params.bodies, BodyType::absent, &BodyParams::type),
              2 - file);
    if (file == 0) smallest = i;
  }
  ASSERT_GE(smallest, 0);

  const Scene stored = parse_stored_scene(scene_text(s.scene), "run.h5", {s.scene.assets[0]});
  const SceneModel again = build_model(stored);
  EXPECT_EQ(scene_text(stored), scene_text(s.scene));
  EXPECT_EQ(again.model.body_names, s.built.model.body_names);
  EXPECT_EQ(world_layout(again.model).channels.back().shape,
            world_layout(s.built.model).channels.back().shape);
  EXPECT_EQ(again.model.max_colliders, s.built.model.max_colliders);
  EXPECT_EQ(sample_episode(stored, again, smallest).params.bodies[1].mass, 500);
  EXPECT_THROW(for (int i = 0; i < 20; ++i) sample_episode(stored, again, i), InputError);
}

}  // namespace
}  // namespace kiln
