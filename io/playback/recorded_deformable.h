#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cook/tet_boundary.h"
#include "io/playback/recorded_channel.h"
#include "io/playback/render_scene.h"
#include "simulate/scene/visuals.h"

namespace kiln {

/// In the world frame. A particle that is not alive has no position.
using NodePositions = std::vector<std::optional<Vec3f>>;

/// Cauchy stress, as xx, yy, zz, xy, xz, yz [Pa].
using CellStress = std::array<double, 6>;

double von_mises(const CellStress& stress);

/// A deforming visual with its channels opened, and its indices checked against them.
struct RecordedDeformable : DeformingVisual {
  /// Throws InputError if an index names no recorded point.
  RecordedDeformable(const Recording& recording, DeformingVisual visual, const Color& otherwise);

  bool is_tube() const { return tube_radius > 0 && position.is_recorded(); }

  NodePositions node_positions(const Frame& frame) const;
  /// The points that `triangles` index, or the particles.
  NodePositions surface_positions(const Frame& frame) const;
  /// Those of `triangles` that have not torn.
  std::vector<Triangle> whole_triangles(const Frame& frame) const;
  CellStress stress_of(const Frame& frame, std::size_t cell) const;

  RenderInstance mesh(const Frame& frame) const;
  /// The boundary of the tetrahedra, in heat colours up to a von Mises stress of `most`.
  RenderInstance stress_mesh(const Frame& frame, double most) const;

  RecordedChannel position, surface, alive, stress, torn;
  Color base_color{};
  std::vector<BoundaryFace> cell_faces;
};

/// The deforming visuals whose positions were recorded.
std::vector<RecordedDeformable> recorded_deformables(const Recording& recording,
                                                     const Visuals& visuals);

}  // namespace kiln
