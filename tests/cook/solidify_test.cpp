#include "cook/solidify.h"

#include <gtest/gtest.h>

#include "cook/adjacency.h"
#include "cook/contour.h"
#include "cook/mass.h"
#include "core/hash.h"
#include "core/threads.h"
#include "tests/cook/block_solids.h"

namespace kiln {
namespace {

using SolidifyMethod = SolidifyReport::Method;

Mesh with_moved_part(Mesh whole, const Mesh& part, const Vec3f& offset) {
  const auto first = static_cast<std::int32_t>(whole.vertices.size());
  for (const Vec3f& vertex : part.vertices) whole.vertices.push_back(vertex + offset);
  for (const auto& [a, b, c] : part.triangles)
    whole.triangles.push_back({first + a, first + b, first + c});
  return whole;
}

Mesh two_overlapping_blocks() {
  return with_moved_part(full_block(1, 1, 1), full_block(1, 1, 1), {0.5f, 0.5f, 0.5f});
}

/// Solidifies, checks the method and that the result is closed, and returns its volume.
double solidified_volume(Mesh& mesh, SolidifyMethod expected) {
  Surface surface;
  EXPECT_EQ(solidify(mesh, surface).method, expected);
  EXPECT_TRUE(is_closed(mesh.triangles));
  return mass_properties(mesh).volume;
}

TEST(WindingNumber, IsOneInsideARingAndZeroInItsHole) {
  const TriangleTree tree(ring_solid(0.3, 60, 30));
  EXPECT_NEAR(tree.winding_number({1, 0, 0.1}), 1, 0.03);
  EXPECT_NEAR(tree.winding_number({0, 0, 0}), 0, 0.03);
  EXPECT_NEAR(tree.winding_number({0, 1.35, 0}), 0, 0.03);
}

TEST(WindingNumber, IsFiveSixthsInTheMiddleOfACubeWithoutOneFace) {
  Mesh mesh = full_block(1, 1, 1);
  mesh.triangles.resize(10);
  EXPECT_NEAR(TriangleTree(mesh).winding_number({0.5, 0.5, 0.5}), 5.0 / 6, 1e-5);
}

// Noise holds every arrangement of a cell's corners, and of two neighbours'.
TEST(Contour, IsClosedAndOutwardAroundAnyNodes) {
  const Lattice lattice{.spacing = {1, 1, 1}, .nodes = {24, 24, 24}};
  NodeFlags inside(lattice.count());
  lattice.for_each_cell([&](std::int32_t node) {
    inside[node] = min_component(lattice.node(node)) > 0 ? mix_bits(node) % 2 : 0;
  });
  const Meshd mesh = contour(lattice, inside, [&](std::int32_t in, std::int32_t out) {
    return EdgeCrossing{to_double(lattice.node(in) + lattice.node(out)) / 2};
  });
  EXPECT_TRUE(is_closed(mesh.triangles));
  EXPECT_GT(mass_properties(mesh).volume, 0.4 * 22 * 22 * 22);
}

TEST(Solidify, LeavesSolidsAlone) {
  const Mesh apart = with_moved_part(full_block(1, 1, 1), full_block(1, 1, 1), {3, 0, 0});
  for (const Mesh& original : {hollow_block(), ring_solid(0.3, 24, 12), apart}) {
    Mesh mesh = original;
    solidified_volume(mesh, SolidifyMethod::unchanged);
    EXPECT_EQ(mesh.triangles, original.triangles);
  }
}

TEST(Solidify, FillsHolesExactlyAndExtendsTheSurface) {
  Mesh mesh = full_block(3, 1, 1);
  mesh.triangles.pop_back();
  mesh.triangles.erase(mesh.triangles.begin(), mesh.triangles.begin() + 2);
  Surface surface{.materials = {{}}};
  surface.material.assign(mesh.triangles.size(), 0);
  surface.normals.resize(mesh.triangles.size());

  const SolidifyReport report = solidify(mesh, surface);
  EXPECT_EQ(report.method, SolidifyMethod::filled);
  EXPECT_EQ(report.holes, 2);
  EXPECT_DOUBLE_EQ(mass_properties(mesh).volume, 3);
  EXPECT_EQ(surface.material, std::vector<std::int32_t>(mesh.triangles.size(), 0));
  EXPECT_EQ(surface.normals.size(), mesh.triangles.size());
}

TEST(Solidify, JoinsOverlappingShellsAndKeepsTheirCorners) {
  Mesh mesh = two_overlapping_blocks();
  EXPECT_NEAR(solidified_volume(mesh, SolidifyMethod::remeshed), 1.875, 1e-3);
  EXPECT_NEAR(mass_properties(mesh).area, 10.5, 0.01);
  EXPECT_EQ(components_by_vertex(mesh.triangles).count, 1);
  EXPECT_LT(mesh.triangles.size(), 500U);
}

TEST(Solidify, JoinsShellsThatOnlyTouchAndSwallowsNestedOnes) {
  Mesh touching = with_moved_part(full_block(1, 1, 1), full_block(1, 1, 1), {1, 0, 0});
  EXPECT_NEAR(solidified_volume(touching, SolidifyMethod::remeshed), 2, 1e-3);
  EXPECT_EQ(components_by_vertex(touching.triangles).count, 1);
  Mesh nested = with_moved_part(full_block(3, 3, 3), full_block(1, 1, 1), {1, 1, 1});
  EXPECT_NEAR(solidified_volume(nested, SolidifyMethod::remeshed), 27, 0.01);
}

TEST(Solidify, KeepsACavityWhenItRemeshes) {
  Mesh mesh = with_moved_part(hollow_block(), full_block(1, 1, 1), {3.5f, 1.25f, 1.25f});
  EXPECT_NEAR(solidified_volume(mesh, SolidifyMethod::remeshed), 56.5, 0.03);
}

TEST(Solidify, GivesASheetTheThicknessThatItReports) {
  Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}}, {{0, 1, 2}, {0, 2, 3}}};
  Surface surface;
  const double thickness = solidify(mesh, surface).sheet_thickness;
  EXPECT_TRUE(is_closed(mesh.triangles));
  EXPECT_LT(thickness, 0.02);
  // The square, and half a cylinder along each side.
  EXPECT_NEAR(mass_properties(mesh).volume, thickness + pi * thickness * thickness / 2,
              0.02 * thickness);
}

TEST(Solidify, CarriesMaterialsAndTextureCoordinatesOver) {
  Mesh mesh = two_overlapping_blocks();
  Surface surface{.materials = {{}, {}}};
  for (const Triangle& triangle : mesh.triangles) {
    surface.material.push_back(triangle[0] / 8);
    auto& uvs = surface.uvs.emplace_back();
    for (int k = 0; k < 3; ++k)
      uvs[k] = {mesh.vertices[triangle[k]].x, mesh.vertices[triangle[k]].z};
  }
  solidify(mesh, surface);
  ASSERT_EQ(surface.uvs.size(), mesh.triangles.size());
  double first_area = 0;
  for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
    const Corners corners = corners_of(mesh, mesh.triangles[index]);
    if (surface.material[index] == 0) first_area += length(vector_area(corners));
    for (int k = 0; k < 3; ++k) {
      ASSERT_NEAR(surface.uvs[index][k][0], corners[k].x, 0.02);
      ASSERT_NEAR(surface.uvs[index][k][1], corners[k].z, 0.02);
    }
  }
  EXPECT_NEAR(first_area, 5.25, 0.05);
}

TEST(Solidify, GivesTheSameMeshOnAnyThreadCount) {
  std::vector<Mesh> results;
  for (const int threads : {1, 3}) {
    set_thread_count(threads);
    Mesh& mesh = results.emplace_back(
        with_moved_part(ring_solid(0.1, 16, 8), ring_solid(0.1, 16, 8), {0.5f, 0, 0}));
    solidified_volume(mesh, SolidifyMethod::remeshed);
  }
  set_thread_count(available_cores());
  EXPECT_TRUE(results[0].vertices == results[1].vertices);
  EXPECT_TRUE(results[0].triangles == results[1].triangles);
}

}  // namespace
}  // namespace kiln
