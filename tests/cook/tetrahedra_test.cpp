#include "cook/tetrahedra.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "cook/mass.h"
#include "cook/triangle_tree.h"
#include "core/error.h"
#include "core/union_find.h"
#include "tests/cook/block_solids.h"

namespace kiln {
namespace {

struct TetSurvey {
  double volume = 0;
  double outer_area = 0;
  double worst_quality = 1;
  int pieces = 0;
};

/// Also checks that no face has more than two cells, and that the embedding gives the mesh back.
TetSurvey survey_tets(const Mesh& mesh, double size) {
  const TetMesh tets = tetrahedralize(mesh, size);
  const Mesh nodes{.vertices = tets.vertices};
  TetSurvey survey;
  std::map<Triangle, int> faces;
  DisjointSets pieces(tets.vertices.size());
  for (const auto& cell : tets.cells) {
    std::array<Vec3d, 4> p{};
    for (int k = 0; k < 4; ++k) {
      p[k] = to_double(tets.vertices[cell[k]]);
      Triangle face{cell[k], cell[(k + 1) % 4], cell[(k + 2) % 4]};
      std::ranges::sort(face);
      ++faces[face];
      pieces.join(cell[0], cell[k]);
    }
    survey.volume += dot(cross(p[1] - p[0], p[2] - p[0]), p[3] - p[0]) / 6;
    survey.worst_quality = min(survey.worst_quality, tet_quality(p));
  }
  for (const auto& [face, cells] : faces) {
    EXPECT_LE(cells, 2);
    if (cells == 1) survey.outer_area += length(vector_area(corners_of(nodes, face)));
  }
  for (int node = 0; node < std::ssize(tets.vertices); ++node)
    survey.pieces += pieces.find(node) == node;
  for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    Vec3f place{};
    for (int k = 0; k < 4; ++k) {
      place += tets.vertices[tets.cells[tets.embedding_cell[vertex]][k]] *
               tets.embedding_weights[vertex][k];
    }
    EXPECT_LT(length(place - mesh.vertices[vertex]), 1e-5);
  }
  EXPECT_GE(survey.worst_quality, least_tet_quality);
  return survey;
}

Mesh box_of_size(const Vec3f& size) {
  Mesh mesh = full_block(1, 1, 1);
  for (Vec3f& vertex : mesh.vertices) vertex = scaled(vertex, size);
  return mesh;
}

TEST(Tetrahedra, QualityIsOneWhenRegularAndNegativeWhenInverted) {
  EXPECT_NEAR(tet_quality({{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}}}), 1, 1e-12);
  EXPECT_NEAR(tet_quality({{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {1, 1, 1}}}), -1, 1e-12);
}

TEST(Tetrahedra, FillABoxExactlyAtAnySize) {
  const Mesh beam = box_of_size({1, 0.1f, 0.1f});
  EXPECT_EQ(tetrahedralize(beam, 0.025).cells.size(), 5U * 40 * 4 * 4);
  for (const double size : {0.025, 0.037, 0.095, 0.15, 5.0}) {
    const TetSurvey survey = survey_tets(beam, size);
    EXPECT_NEAR(survey.volume, 0.01, 1e-8) << size;
    EXPECT_NEAR(survey.outer_area, 0.42, 1e-6) << size;
  }
}

TEST(Tetrahedra, FollowACurvedSurfaceMoreCloselyAsTheyShrink) {
  const Mesh ring = ring_solid(0.4, 64, 32);
  const MassProperties exact = mass_properties(ring);
  // Chords of length h cut about (h / r)^2 / 6 from a tube of radius r.
  for (const double size : {0.2, 0.1}) {
    const TetSurvey survey = survey_tets(ring, size);
    const double tolerance = 2 * (size / 0.4) * (size / 0.4) / 6;
    EXPECT_NEAR(survey.volume / exact.volume, 1, tolerance);
    EXPECT_NEAR(survey.outer_area / exact.area, 1, tolerance);
  }
}

TEST(Tetrahedra, LeaveACavityEmpty) {
  EXPECT_NEAR(survey_tets(hollow_block(), 0.5).volume, 56, 1e-4);
  // Off the lattice, each of the 12 edges of length 2 may be bevelled by half a cell.
  EXPECT_NEAR(survey_tets(hollow_block(), 0.3).volume, 56, 12 * 2 * 0.3 * 0.3 / 2);
}

TEST(Tetrahedra, KeepAPartThinnerThanACellInOnePiece) {
  Mesh wire = ring_solid(0.03, 64, 8);
  for (Vec3f& vertex : wire.vertices) vertex.z += 0.5f * vertex.x;
  EXPECT_EQ(survey_tets(wire, 0.2).pieces, 1);
}

TEST(Tetrahedra, RefuseTooManyCellsAndMeshesWithoutVolume) {
  EXPECT_THROW(tetrahedralize(full_block(1, 1, 1), 1e-3), InputError);
  EXPECT_THROW(tetrahedralize(full_block(1, 1, 1), 1e-300), InputError);
  EXPECT_THROW(tetrahedralize(box_of_size({1, 1, 1e-5f}), 0.1), InputError);
  EXPECT_THROW(tetrahedralize(box_of_size({1, 1, 0}), 0.1), InputError);
}

}  // namespace
}  // namespace kiln
