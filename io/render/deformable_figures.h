#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cook/tet_boundary.h"
#include "io/render/figure.h"
#include "io/render/recorded_channel.h"
#include "simulate/scene/episode.h"

namespace kiln {

/// In the world. A particle that is not alive has no place.
using NodePlaces = std::vector<std::optional<Vec3f>>;

/// Cauchy's, as xx, yy, zz, xy, xz, yz [Pa].
using CellStress = std::array<double, 6>;

double von_mises(const CellStress& stress);

/// A cloth, a soft body or a set of particles. Its indices fit its channels.
struct DeformableLook {
  std::string path() const { return group + "/" + name; }
  bool is_particles() const { return group == "particles"; }

  NodePlaces node_places(const Frame& frame) const;
  /// Of the points that `triangles` index, or of the particles.
  NodePlaces surface_places(const Frame& frame) const;
  CellStress stress_of(const Frame& frame, std::size_t cell) const;

  PlacedFigure figure(const Frame& frame) const;
  /// The outside of a soft body's cells, in heat colours up to a von Mises stress of `most`.
  PlacedFigure stress_figure(const Frame& frame, double most) const;

  std::string group;  ///< "cloths", "soft_bodies" or "particles".
  std::string name;
  RecordedChannel position, surface, alive, stress;
  std::int32_t number = 0;  ///< Counts on from those of the bodies and wheels.
  Color color{};
  float radius = 0;  ///< Of a particle: half the spacing [m].
  std::vector<Triangle> triangles;
  std::vector<TetCell> cells;
  std::vector<BoundaryFace> cell_faces;
};

/// Those whose positions were recorded.
std::vector<DeformableLook> deformable_looks(const Recording& recording, const Scene& scene,
                                             const Model& model);

}  // namespace kiln
