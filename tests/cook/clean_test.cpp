#include <gtest/gtest.h>

#include "cook/adjacency.h"
#include "cook/mesh_edit.h"
#include "cook/slivers.h"
#include "cook/weld.h"
#include "core/error.h"
#include "tests/cook/soups.h"

namespace kiln {
namespace {

void expect_clean_asset(const Asset& asset, double weld = 1e-5) {
  const Mesh& mesh = asset.mesh;
  for (const auto& [a, b, c] : mesh.triangles) {
    ASSERT_FALSE(is_degenerate(mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]));
  }
  const Cooked again = cook(soup_from_mesh(mesh), {.weld = weld, .hulls = 0});
  EXPECT_FALSE(again.report.repairs.any());
  EXPECT_EQ(again.asset.mesh.triangles, mesh.triangles);
}

/// Each triangle gets its own jittered corners, some come twice, and the order is shuffled.
Soup scrambled_soup(const Mesh& mesh, RandomStream& random, bool with_flips) {
  Soup soup;
  std::vector<Triangle>& triangles = soup.mesh.triangles;
  for (const Triangle& triangle : mesh.triangles) {
    for (int copies = random.below(4) == 0 ? 2 : 1; copies > 0; --copies) {
      const auto first = static_cast<std::int32_t>(soup.mesh.vertices.size());
      const std::uint32_t start = random.below(3);
      for (std::uint32_t k = 0; k < 3; ++k) {
        soup.mesh.vertices.push_back(to_double(mesh.vertices[triangle[(start + k) % 3]]) +
                                     point_in_cube(random, 2.5e-6));
      }
      triangles.push_back({first, first + 1, first + 2});
      if (with_flips && random.below(8) == 0) std::swap(triangles.back()[0], triangles.back()[1]);
      std::swap(triangles.back(), triangles[random.below(triangles.size())]);
    }
  }
  return soup;
}

/// Splits a random edge at `share` of its length: on both sides, or on one with a cap between.
void add_random_sliver(Mesh& mesh, RandomStream& random, float share, bool as_cap) {
  Surface none;
  const auto edge = static_cast<std::int32_t>(random.below(3 * mesh.triangles.size()));
  const std::int32_t twin = edge_rings(mesh.triangles)[edge];
  const std::int32_t a = edge_start(mesh.triangles, edge);
  const std::int32_t b = edge_end(mesh.triangles, edge);
  const auto middle = static_cast<std::int32_t>(mesh.vertices.size());
  mesh.vertices.push_back(mesh.vertices[a] + (mesh.vertices[b] - mesh.vertices[a]) * share);
  split_triangle(mesh, none, edge, middle);
  if (as_cap) {
    mesh.triangles.push_back({a, b, middle});
  } else {
    split_triangle(mesh, none, twin, middle);
  }
}

TEST(Clean, ShufflingDuplicatingAndJitteringChangeNothing) {
  for (const Mesh& mesh : {ring_solid(0.4, 12, 9), hollow_block()}) {
    const double volume = mass_properties(mesh).volume;
    for (int seed = 0; seed < 20; ++seed) {
      RandomStream random(seed, 0, 0);
      const auto [asset, report] = cook(scrambled_soup(mesh, random, seed % 2 == 1));
      EXPECT_EQ(asset.mesh.vertices.size(), mesh.vertices.size());
      EXPECT_EQ(asset.mesh.triangles.size(), mesh.triangles.size());
      EXPECT_TRUE(report.closed);
      EXPECT_NEAR(report.mass.volume, volume, 1e-5 * volume);
      expect_clean_asset(asset);
    }
  }
}

TEST(Clean, RemovingCapsAndNeedlesNeverOpensAMesh) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, 1, 0);
    Mesh mesh = full_block(1, 2, 1);
    for (int i = 0; i < 40; ++i) {
      const float share = seed % 3 == 0 || random.below(3) != 0
                              ? static_cast<float>(random.uniform(0.1, 0.9))
                              : 3e-6F;
      add_random_sliver(mesh, random, share, random.below(3) != 0);
    }
    Mesh merged = mesh;
    merge_identical_vertices(merged);
    if (!is_closed(merged.triangles)) continue;  // The input itself is pinched.
    const CookOptions options{.translate = seed % 2 == 0 ? Vec3d{} : Vec3d{72.338, 4.761, 18.584},
                              .weld = seed % 5 == 0 ? 0 : 1e-5,
                              .hulls = 0};
    const auto [asset, report] = cook(soup_from_mesh(mesh), options);
    EXPECT_TRUE(report.closed);
    EXPECT_NEAR(report.mass.volume, 2, 2e-4);
    expect_clean_asset(asset, options.weld);
  }
}

TEST(Clean, ANeedleThatCollapsesOnceMovedIsRemoved) {
  Soup soup = soup_from_mesh(full_block(1, 1, 1));
  add_to_soup(soup, {{{-4.10000086F, -0.200000167F, -3.56512594F},
                      {-4.10000086F, -0.200000077F, -3.56512594F},
                      {-4.10000086F, -0.200000212F, -4.10000229F}},
                     {{0, 1, 2}}});
  EXPECT_EQ(cook(soup, {.weld = 0}).asset.mesh.triangles.size(), 13U);
  const Cooked moved = cook(soup, {.translate = {72.3379974, 4.76143503, 18.5843773}, .weld = 0});
  EXPECT_EQ(moved.asset.mesh.triangles.size(), 12U);
  EXPECT_EQ(moved.report.repairs.degenerate, 1);
}

TEST(Clean, AWeldThatWouldEatTheModelWarnsAndSparesIt) {
  for (const Vec3f size : {Vec3f{4e-6F, 4e-6F, 4e-6F}, Vec3f{1, 1, 4e-6F}}) {
    Mesh mesh = full_block(1, 1, 1);
    for (Vec3f& vertex : mesh.vertices) vertex = scaled(vertex, size);
    const auto [asset, report] = cook(soup_from_mesh(mesh));
    EXPECT_TRUE(report.closed);
    EXPECT_EQ(asset.mesh.triangles.size(), 12U);
    EXPECT_THAT(report.warnings, warns_that("smaller --weld"));
  }
}

TEST(Clean, ATwoSidedSheetKeepsOneSide) {
  const Mesh sheet{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}, {0, 2, 1}, {0, 0, 1}}};
  const auto [asset, report] = cook(soup_from_mesh(sheet));
  EXPECT_EQ(asset.mesh.triangles, (std::vector<Triangle>{{0, 1, 2}}));
  EXPECT_EQ(report.open_edges.count, 3);
}

TEST(Clean, RefusesAMeshWithNoArea) {
  const Mesh line{{{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {3, 0, 0}},
                  {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
  EXPECT_THROW(cook(soup_from_mesh(line)), InputError);
}

TEST(Clean, UvsFollowTheirCornersThroughFlipsAndTurns) {
  RandomStream random(5, 0, 0);
  Mesh mesh = full_block(1, 1, 1);
  for (int i = 0; i < 10; ++i) add_random_sliver(mesh, random, 0.25F, true);
  Soup soup;
  add_to_soup(soup, mesh, 1, {}, true);
  const auto uv_at = [](const Vec3f& p) { return std::array{p.x + 2 * p.z, p.y}; };
  for (const auto& [a, b, c] : soup.mesh.triangles) {
    soup.surface.uvs.push_back(
        {uv_at(mesh.vertices[a]), uv_at(mesh.vertices[b]), uv_at(mesh.vertices[c])});
  }
  const Asset asset = cook(soup).asset;
  ASSERT_EQ(asset.surface.uvs.size(), asset.mesh.triangles.size());
  for (std::size_t t = 0; t < asset.mesh.triangles.size(); ++t) {
    for (int k = 0; k < 3; ++k) {
      EXPECT_THAT(asset.surface.uvs[t][k],
                  testing::Pointwise(testing::FloatNear(1e-5F),
                                     uv_at(asset.mesh.vertices[asset.mesh.triangles[t][k]])));
    }
  }
}

}  // namespace
}  // namespace kiln
