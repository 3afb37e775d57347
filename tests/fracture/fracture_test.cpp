#include "fracture/fracture.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "cook/adjacency.h"
#include "cook/convex_hull.h"
#include "cook/solid.h"
#include "cook/solid_pieces.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/threads.h"
#include "core/union_find.h"
#include "fracture/hull_overlap.h"
#include "fracture/sites.h"
#include "tests/cook/block_solids.h"

namespace kiln {
namespace {

using testing::HasSubstr;

Asset shattered(const Mesh& mesh, const std::vector<int>& chunks, std::uint64_t seed = 0) {
  return fracture({.mesh = mesh}, {.chunks = chunks, .seed = seed}).asset;
}

Asset sliced(const Mesh& mesh, const std::array<int, 3>& slices) {
  return fracture({.mesh = mesh}, {.pattern = FracturePattern::slice, .slices = slices}).asset;
}

double interior_area(const Chunk& chunk) {
  Mesh inner{.vertices = chunk.mesh.vertices};
  for (std::size_t t = 0; t < chunk.interior.size(); ++t) {
    EXPECT_EQ(chunk.interior[t] == 1, chunk.source_triangle[t] == -1);
    if (chunk.interior[t] == 1) inner.triangles.push_back(chunk.mesh.triangles[t]);
  }
  return mass_properties(inner).area;
}

/// Chunks are closed, children add up to their parents, and bonds join all the leaves.
void expect_partition(const Asset& asset) {
  std::vector<double> of_children(asset.chunks.size(), 0);
  DisjointSets bonded(asset.chunks.size());
  for (const Bond& bond : asset.bonds) bonded.join(bond.chunks[0], bond.chunks[1]);
  for (auto i = std::ssize(asset.chunks) - 1; i >= 0; --i) {
    const Chunk& chunk = asset.chunks[i];
    ASSERT_TRUE(is_closed(chunk.mesh.triangles)) << i;
    EXPECT_GT(chunk.volume, 0);
    EXPECT_NEAR(mass_properties(chunk.mesh).volume, chunk.volume, 1e-6 * asset.chunks[0].volume);
    EXPECT_EQ(chunk.hulls.empty(), !chunk.support);
    if (chunk.support) {
      EXPECT_EQ(bonded.find(static_cast<std::int32_t>(i)),
                bonded.find(static_cast<std::int32_t>(asset.chunks.size() - 1)));
    } else {
      EXPECT_NEAR(of_children[i], chunk.volume, 1e-7 * asset.chunks[0].volume);
    }
    if (i > 0) of_children[chunk.parent] += chunk.volume;
  }
}

/// The cut faces of each leaf are exactly its bonds.
void expect_bonds_cover_cuts(const Asset& asset) {
  std::vector<double> bonded(asset.chunks.size(), 0);
  for (const Bond& bond : asset.bonds) {
    for (const std::int32_t chunk : bond.chunks) bonded[chunk] += bond.area;
  }
  for (std::size_t i = 0; i < bonded.size(); ++i) {
    if (!asset.chunks[i].support) continue;
    EXPECT_NEAR(bonded[i], interior_area(asset.chunks[i]), 1e-5) << i;
  }
}

TEST(Fracture, SlicesOfABeamHaveTheSectionOfTheBeam) {
  const Asset asset = sliced(full_block(5, 2, 3), {10, 1, 1});
  ASSERT_EQ(asset.chunks.size(), 11U);
  ASSERT_EQ(asset.bonds.size(), 9U);
  expect_partition(asset);
  for (int i = 0; i < 9; ++i) {
    const Bond& bond = asset.bonds[i];
    EXPECT_EQ(bond.chunks, (std::array{i + 1, i + 2}));
    EXPECT_EQ(bond.normal, (Vec3d{1, 0, 0}));
    EXPECT_NEAR(bond.area, 6, 1e-12);
    EXPECT_LT(length(bond.centroid - Vec3d{0.5 * (i + 1), 1, 1.5}), 1e-12);
    EXPECT_NEAR(bond.second_moment.y.y, 3 * 8 / 12.0, 1e-12);  // b h^3 / 12
    EXPECT_NEAR(bond.second_moment.z.z, 2 * 27 / 12.0, 1e-12);
    EXPECT_NEAR(bond.second_moment.y.z, 0, 1e-12);
    ASSERT_EQ(bond.outline.size(), 4U);
    EXPECT_EQ(cross(bond.outline[1] - bond.outline[0], bond.outline[2] - bond.outline[1]).x, 6);
    EXPECT_NEAR(asset.chunks[i + 1].inertia.x.x, 3 * (4 + 9) / 12.0, 1e-12);
  }
}

TEST(Fracture, ACellWithSeparatePiecesGivesSeparateChunks) {
  const Mesh fork = block_solid({4, 5, 1}, [](int x, int y, int) { return x == 0 || y % 2 == 0; });
  const Asset asset = sliced(fork, {2, 1, 1});
  ASSERT_EQ(asset.chunks.size(), 5U);
  ASSERT_EQ(asset.bonds.size(), 3U);
  for (const Bond& bond : asset.bonds) {
    EXPECT_NEAR(bond.area, 1, 1e-12);
    EXPECT_NEAR(bond.centroid.y, asset.chunks[bond.chunks[1]].centroid.y, 1e-12);
  }
}

TEST(Fracture, ABondAcrossATubeIsItsRing) {
  const Asset asset = sliced(hollow_block(), {1, 1, 2});
  ASSERT_EQ(asset.bonds.size(), 1U);
  EXPECT_NEAR(asset.bonds[0].area, 16 - 4, 1e-12);
  EXPECT_NEAR(asset.bonds[0].second_moment.x.x, (256 - 16) / 12.0, 1e-11);
}

TEST(Fracture, SlicesAlongEveryFaceOfRandomBlocksGiveBackTheBlocks) {
  RandomStream random(3, 0, 0);
  for (int trial = 0; trial < 40;) {
    std::array<int, 9> heights{3, 3, 3};
    for (int i = 3; i < 9; ++i) heights[i] = 1 + static_cast<int>(random.below(3));
    const Mesh mesh =
        block_solid({3, 3, 3}, [&](int x, int y, int z) { return z < heights[x + 3 * y]; });
    if (!is_closed(mesh.triangles)) continue;
    SCOPED_TRACE(trial++);
    for (const int count : {3, 6}) {
      const Asset asset = sliced(mesh, {count, 3, count});
      expect_partition(asset);
      expect_bonds_cover_cuts(asset);
      for (const Chunk& chunk : std::span(asset.chunks).subspan(1)) {
        EXPECT_NEAR(chunk.volume, 9.0 / (count * count), 1e-12);
      }
    }
  }
}

TEST(Fracture, VoronoiChunksPartitionConcaveAndHollowSolids) {
  for (const Mesh& mesh : {ring_solid(0.3, 24, 12), hollow_block(), full_block(1, 1, 1)}) {
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
      const Asset asset = shattered(mesh, {40}, seed);
      EXPECT_GE(asset.chunks.size(), 40U);
      expect_partition(asset);
      expect_bonds_cover_cuts(asset);
    }
  }
}

TEST(Fracture, LeavesOfAHierarchyBondAcrossTheirParents) {
  const Asset cube = shattered(full_block(1, 1, 1), {8, 5});
  ASSERT_EQ(cube.chunks.size(), 1U + 8 + 40);
  for (const Chunk& chunk : cube.chunks) EXPECT_EQ(chunk.support, chunk.depth == 2);
  for (const Asset& asset : {cube, shattered(hollow_block(), {4, 3, 3}, 1),
                             shattered(ring_solid(0.3, 24, 12), {5, 6}, 2)}) {
    expect_partition(asset);
    expect_bonds_cover_cuts(asset);
  }
}

TEST(Fracture, ASurfaceThatCrossesItselfStillGivesClosedChunks) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    expect_partition(shattered(ring_solid(1.2, 16, 16), {12, 3}, seed));
  }
}

TEST(Fracture, ACrumbJoinsItsNeighbourWithNoFaceBetween) {
  Mesh mesh = block_solid({2, 9, 9}, [](int x, int y, int z) { return x == 0 || y + z == 0; });
  for (Vec3f& vertex : mesh.vertices) vertex.x = vertex.x == 1 ? 1.5F : vertex.x;
  const Asset asset = sliced(mesh, {5, 1, 1});  // The last slice holds only the tip of the stud.
  ASSERT_EQ(asset.chunks.size(), 5U);
  const Chunk& joined = asset.chunks[4];
  EXPECT_NEAR(joined.volume, 0.3 * 81 + 0.5, 1e-12);
  EXPECT_EQ(components_by_vertex(joined.mesh.triangles).count, 1);
  expect_bonds_cover_cuts(asset);
}

Asset checked_fracture(const Mesh& mesh, const FractureOptions& options) {
  Asset asset = fracture({.mesh = mesh}, options).asset;
  expect_partition(asset);
  expect_bonds_cover_cuts(asset);
  return asset;
}

TEST(Fracture, EveryPatternPartitionsARing) {
  const Mesh ring = ring_solid(0.3, 24, 12);
  for (const auto pattern :
       {FracturePattern::slice, FracturePattern::radial, FracturePattern::cutout}) {
    for (const double jitter : {0, 1}) {
      checked_fracture(
          ring, {.pattern = pattern, .chunks = {12, 2}, .slices = {4, 4, 2}, .jitter = jitter});
    }
  }
  checked_fracture(ring,
                   {.pattern = FracturePattern::radial, .chunks = {1}, .impact = Vec3d{5, 0, 0}});
}

TEST(Fracture, GivenSitesOnALatticeGiveItsCubes) {
  FractureOptions options{.sites = {{0.5, 0.5, 0.5}, {50, 0, 0}}};  // One repeats, one is far off.
  for (const double x : {0.5, 1.5}) {
    for (const double y : {0.5, 1.5})
      options.sites.insert(options.sites.end(), {{x, y, 0.5}, {x, y, 1.5}});
  }
  const Asset asset = checked_fracture(full_block(2, 2, 2), options);
  ASSERT_EQ(asset.chunks.size(), 9U);
  EXPECT_EQ(asset.bonds.size(), 12U);
  for (const Bond& bond : asset.bonds) EXPECT_NEAR(bond.area, 1, 1e-12);
}

TEST(Fracture, ChunksAreSmallerNearAnImpactAndLessEvenInClusters) {
  const Mesh cube = full_block(2, 2, 2);
  const auto near_corner = [](const Asset& asset) {
    return std::ranges::count_if(asset.chunks,
                                 [](const Chunk& c) { return length(c.centroid) < 1; });
  };
  // That corner holds 7% of the volume.
  EXPECT_GT(near_corner(checked_fracture(cube, {.chunks = {100}, .impact = Vec3d{}})), 50);
  const auto largest = [](const Asset& asset) {
    return std::ranges::max(std::span(asset.chunks).subspan(1), {}, &Chunk::volume).volume;
  };
  EXPECT_GT(largest(checked_fracture(cube, {.chunks = {100}, .clusters = 2})),
            2 * largest(shattered(cube, {100})));
}

TEST(Fracture, StretchedCellsRunAlongTheGrain) {
  const Asset asset =
      checked_fracture(full_block(2, 2, 2), {.chunks = {200}, .stretch = {5, 1, 1}});
  Vec3d sides{};
  for (const Chunk& chunk : asset.chunks) sides += to_double(bounds_of(chunk.mesh).size());
  EXPECT_GT(sides.x, 3 * sides.y);
}

TEST(Fracture, BricksLieInRunningBond) {
  const Asset wall = checked_fracture(
      full_block(6, 1, 2), {.pattern = FracturePattern::cutout, .brick = std::array{2.0, 1.0}});
  std::vector<double> volumes;
  volumes.reserve(wall.chunks.size());
  for (const Chunk& chunk : wall.chunks) volumes.push_back(chunk.volume);
  EXPECT_THAT(volumes, testing::Pointwise(testing::DoubleNear(1e-12), {12, 2, 2, 2, 1, 2, 2, 1}));
  EXPECT_EQ(wall.bonds.size(), 2U + 3 + 6);  // Head joints in each course, and half beds.
}

TEST(Fracture, RadialCracksRunThroughAPaneAndMeetAtTheImpact) {
  const Vec3d impact{3, 0.5, 4};
  const Asset pane = checked_fracture(
      full_block(9, 1, 9), {.pattern = FracturePattern::radial, .chunks = {48}, .impact = impact});
  EXPECT_NEAR(static_cast<double>(pane.chunks.size()), 49, 2);
  int at_impact = 0;
  for (const Chunk& chunk : std::span(pane.chunks).subspan(1)) {
    EXPECT_NEAR(chunk.centroid.y, 0.5, 1e-12);
    at_impact += static_cast<int>(std::ranges::count(chunk.mesh.vertices, Vec3f{3, 1, 4}));
  }
  EXPECT_EQ(at_impact, 12);
}

TEST(Fracture, HullsFitTheirChunksAndDoNotOverlap) {
  const Mesh cup = block_solid({7, 7, 7}, [](int x, int y, int z) {
    return z == 0 || x % 6 == 0 || y % 6 == 0 || (x == 3 && y == 3);
  });
  for (const std::vector<int>& counts : {std::vector{3}, {20}, {3, 4}}) {
    const Asset asset = shattered(cup, counts, 1);
    std::vector<std::pair<const Chunk*, ConvexHull>> hulls;
    double volume = 0;
    for (const Chunk& chunk : asset.chunks) {
      for (const Hull& hull : chunk.hulls) {
        EXPECT_LE(hull.size(), 32U);
        hulls.emplace_back(&chunk, convex_hull(hull));
        EXPECT_FALSE(hulls.back().second.thickened);
        volume += hull_volume(hulls.back().second);
      }
    }
    EXPECT_GT(volume, 0.97 * asset.chunks[0].volume);
    EXPECT_LT(volume, 1.34 * asset.chunks[0].volume);  // No more than a quarter is empty.
    for (const auto& [chunk, hull] : hulls) {
      for (const auto& [other_chunk, other] : hulls) {
        EXPECT_TRUE(chunk >= other_chunk || overlap_volume(hull, other, 1e-4) == 0);
      }
    }
  }
}

TEST(HullOverlap, IsTheCommonVolumeUntilTrimmed) {
  const auto cube_at = [](float x) {
    Mesh cube = full_block(1, 1, 1);
    for (Vec3f& vertex : cube.vertices) vertex.x += x;
    return convex_hull(cube.vertices);
  };
  ConvexHull a = cube_at(0);
  ConvexHull b = cube_at(0.75F);
  EXPECT_NEAR(overlap_volume(a, b, 0), 0.25, 1e-12);
  trim_apart(a, b, 32);
  EXPECT_EQ(overlap_volume(a, b, 1e-9), 0);
  EXPECT_NEAR(hull_volume(a) + hull_volume(b), 1.75, 1e-12);
}

TEST(Fracture, OuterFacesTileTheirSourceTriangles) {
  const Mesh mesh = hollow_block();
  const Asset asset = shattered(mesh, {20});
  std::vector<double> areas(mesh.triangles.size(), 0);
  for (const Chunk& chunk : std::span(asset.chunks).subspan(1)) {
    for (std::size_t t = 0; t < chunk.interior.size(); ++t) {
      if (chunk.interior[t] == 1) continue;
      const Mesh one{chunk.mesh.vertices, {chunk.mesh.triangles[t]}};
      areas[chunk.source_triangle[t]] += mass_properties(one).area;
    }
  }
  for (const double area : areas) EXPECT_NEAR(area, 0.5, 1e-5);
}

TEST(Fracture, SitesAreEvenlySpreadInsideTheSolid) {
  const Meshd mesh = solid_of(hollow_block()).mesh;
  RandomStream random(4, 0, 0);
  int in_floor = 0;
  for (const Vec3d& site : points_inside(mesh, 2000, random)) {
    ASSERT_TRUE(encloses(mesh, site));
    in_floor += site.z < 1 ? 1 : 0;
  }
  EXPECT_NEAR(in_floor, 2000 * 16 / 56.0, 80);  // Four standard deviations.
}

std::uint64_t hash_of_chunks(const Asset& asset) {
  std::uint64_t hash = 0;
  const auto add = [&](const auto& items) {
    hash = hash_bytes(items.data(), items.size() * sizeof(items[0]), hash);
  };
  for (const Chunk& chunk : asset.chunks) {
    add(chunk.mesh.vertices);
    add(chunk.mesh.triangles);
    for (const Hull& hull : chunk.hulls) add(hull);
  }
  for (const Bond& bond : asset.bonds) add(std::array{bond.area, bond.centroid.x});
  return hash;
}

TEST(Fracture, TheSeedChangesTheResultAndThreadsDoNot) {
  const Mesh mesh = ring_solid(0.3, 24, 12);
  const std::uint64_t expected = hash_of_chunks(shattered(mesh, {6, 9}, 5));
  for (const int threads : {1, 2, 7}) {
    set_thread_count(threads);
    EXPECT_EQ(hash_of_chunks(shattered(mesh, {6, 9}, 5)), expected);
  }
  set_thread_count(available_cores());
  EXPECT_NE(hash_of_chunks(shattered(mesh, {6, 9}, 6)), expected);
}

// Every shard fractures a scene's assets for itself, so every build must cut the same chunks.
TEST(Fracture, GivesTheRecordedBits) {
  EXPECT_EQ(hash_of_chunks(shattered(ring_solid(0.3, 24, 12), {3, 4}, 5)), 18440263231124037585ULL);
}

TEST(Fracture, WarnsOfPartsThatIntersectOrLieApart) {
  for (const float shift : {0.5F, 3.0F}) {
    Mesh mesh = full_block(1, 1, 1);
    const Mesh cube = mesh;
    for (const Vec3f& v : cube.vertices) mesh.vertices.push_back(v + Vec3f{shift, shift, shift});
    for (const auto& [a, b, c] : cube.triangles) mesh.triangles.push_back({a + 8, b + 8, c + 8});
    EXPECT_THAT(fracture({.mesh = mesh}, {}).warnings,
                testing::ElementsAre(HasSubstr(shift < 1 ? "intersect" : "2 groups")));
  }
}

TEST(Fracture, RefusesWhatHasNoInsideAndNamesTheRemedy) {
  Mesh open = full_block(1, 1, 1);
  Mesh flat = open;
  open.triangles.pop_back();
  for (Vec3f& vertex : flat.vertices) vertex.z = 0;
  for (const Mesh& mesh : {open, flat, Mesh{}}) {
    EXPECT_THAT([&] { shattered(mesh, {5}); },
                testing::ThrowsMessage<InputError>(HasSubstr("--solidify")));
  }
}

TEST(Fracture, RefusesCountsOutOfRange) {
  const Mesh cube = full_block(1, 1, 1);
  EXPECT_THROW(shattered(cube, {}), InputError);
  EXPECT_THROW(shattered(cube, {4, 0}), InputError);
  EXPECT_THROW(shattered(cube, {2000, 2000}), InputError);
  EXPECT_THROW(sliced(cube, {1, -1, 1}), InputError);
}

}  // namespace
}  // namespace kiln
