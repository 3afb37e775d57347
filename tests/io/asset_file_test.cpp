#include "io/asset/asset_file.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>

#include "core/error.h"
#include "io/asset/asset_group.h"
#include "tests/io/scratch_folder.h"

namespace kiln {
namespace {

/// Two tetrahedral chunks, and something in every optional part.
Asset asset_with_every_part() {
  Asset asset;
  asset.mesh = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};
  asset.adjacency = {{3, 2, 1}, {0, 2, 3}, {0, 3, 1}, {0, 1, 2}};
  asset.hulls = {asset.mesh.vertices};
  asset.surface.uvs.resize(4, {{{0, 0}, {1, 0}, {0.5F, 1}}});
  asset.surface.normals.resize(4, {{{0, 0, 1}, {0, 1, 0}, {1, 0, 0}}});
  asset.surface.material = {0, -1, 0, 0};
  asset.surface.materials = {{.name = "grès", .base_color_texture = 0}};
  asset.surface.textures = {{"stone", "image/png", {1, 2, 3}}};
  asset.tets = {asset.mesh.vertices, {{0, 1, 2, 3}}, {0, 0, 0, 0}, {4, {{1, 0, 0, 0}}}};
  const Chunk leaf{0,
                   1,
                   true,
                   0.5,
                   {1, 2, 3},
                   Mat3d::identity(),
                   asset.mesh,
                   {0, 1, 0, 0},
                   {0, -1, 2, 3},
                   asset.hulls};
  asset.chunks = {{.volume = 1, .mesh = asset.mesh}, leaf, leaf};
  asset.bonds = {{{1, 2}, 0.25, {0, 0, 1}, {1, 1, 1}, Mat3d::identity(), asset.mesh.vertices}};
  return asset;
}

class AssetFile : public testing::Test {
 protected:
  std::string saved(const Asset& asset, const std::string& name = "a.h5") {
    Output output(folder.path(name));
    write_asset(asset, output, "origin");
    return folder.path(name);
  }

  static auto refusal(const std::string& path) {
    return [path] { read_asset(Input(path)); };
  }
  static auto says(const std::string& words) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
  }

  ScratchFolder folder;
};

TEST_F(AssetFile, EveryPartComesBack) {
  const Asset asset = asset_with_every_part();
  const Input input(saved(asset));
  const Asset read = read_asset(input);
  EXPECT_EQ(hash_asset(read), hash_asset(asset));
  EXPECT_EQ(read.chunks[2].mesh.triangles, asset.mesh.triangles);
  EXPECT_EQ(read.chunks[2].hulls, asset.hulls);
  EXPECT_EQ(read.bonds[0].outline, asset.mesh.vertices);
  EXPECT_EQ(read.surface.materials[0].name, "grès");
  EXPECT_EQ(file_kind(input), FileKind::asset);
  EXPECT_EQ(open_container(input, FileKind::asset).text("source"), "origin");
}

TEST_F(AssetFile, TheSameAssetGivesTheSameBytes) {
  const Asset asset = asset_with_every_part();
  EXPECT_EQ(Input(saved(asset, "a.h5")).bytes(), Input(saved(asset, "b.h5")).bytes());
}

// The library checks our checksums as it reads, so this also holds fletcher32() to HDF5's.
TEST_F(AssetFile, AMeshOfSeveralUnevenChunksComesBack) {
  Asset asset = asset_with_every_part();
  asset.tets = {};
  for (int i = 0; i < 100'003; ++i)
    asset.mesh.vertices.push_back({static_cast<float>(i), -1, 0.1F});
  EXPECT_EQ(read_asset(Input(saved(asset))).mesh.vertices, asset.mesh.vertices);
}

TEST_F(AssetFile, AnyFlippedByteBreaksTheSeal) {
  const std::string bytes(Input(saved(asset_with_every_part())).bytes());
  for (std::size_t back = 1; back <= bytes.size(); back += back < 20 ? 1 : 97) {
    std::string damaged = bytes;
    damaged[bytes.size() - back] ^= 1;
    EXPECT_EQ(check_seal(Input(folder.write("damaged.h5", damaged))), Seal::broken) << back;
  }
}

TEST_F(AssetFile, TruncatedAndForeignFilesAreRefusedByName) {
  const std::string bytes(Input(saved(asset_with_every_part())).bytes());
  for (const std::size_t size : {std::size_t{9}, bytes.size() / 2, bytes.size() - 1}) {
    EXPECT_THAT(refusal(folder.write("cut.h5", bytes.substr(0, size))), says("truncated"));
  }
  EXPECT_THAT(refusal(folder.write("mesh.obj", "v 0 0 0\n")), says("not an asset"));

  Output output(folder.path("run.h5"));
  write_container(output, FileKind::recording, [](const Hdf5Group&) {});
  output.commit();
  EXPECT_THAT(refusal(folder.path("run.h5")), says("this is a recording, not an asset"));
}

TEST_F(AssetFile, ImpossibleContentIsRefusedByName) {
  const auto refused_after = [&](auto damage) {
    Asset asset = asset_with_every_part();
    damage(asset);
    return refusal(saved(asset));
  };
  EXPECT_THAT(refused_after([](Asset& a) { a.mesh.triangles[1][2] = 4; }),
              says("/mesh/triangles has 4 in row 1"));
  EXPECT_THAT(refused_after([](Asset& a) { a.adjacency.pop_back(); }), says("shape [3, 3]"));
  EXPECT_THAT(refused_after([](Asset& a) { a.chunks[1].parent = 2; }), says("/chunks/parent"));
  EXPECT_THAT(refused_after([](Asset& a) { a.chunks[1].mesh.triangles[0][0] = 5; }),
              says("no vertex of chunk 1"));
  EXPECT_THAT(refused_after([](Asset& a) { a.bonds[0].chunks[0] = 0; }), says("support chunks"));
  EXPECT_THAT(
      refused_after([](Asset& a) { a.hulls[0][0].x = std::numeric_limits<float>::infinity(); }),
      says("finite"));
}

}  // namespace
}  // namespace kiln
