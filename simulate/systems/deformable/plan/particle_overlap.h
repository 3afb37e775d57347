#pragma once

#include <array>
#include <map>

#include "cook/triangle_tree.h"
#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

/// A particle whose initial clearance is below this share of its rest offset is removed.
inline constexpr double least_clearance = 0.9;

/// Whether a point lies within `clearance` [m] of a collider, where that starts.
class ColliderOverlap {
 public:
  ColliderOverlap(const EpisodeDraft& draft, const ColliderParams& collider);
  bool operator()(const Vec3d& position, double clearance) const;

 private:
  GeometryView geometry_;
  Shape shape_;
  Posed pose_;
  Boundsd box_;
};

/// The same, for the surface of a cloth or a soft body, which is given about `center`.
class SurfaceOverlap {
 public:
  SurfaceOverlap(Mesh mesh, const Vec3d& center, bool is_solid)
      : mesh_(std::move(mesh)), tree_(mesh_), center_(center), is_solid_(is_solid) {}
  bool operator()(const Vec3d& position, double clearance) const {
    return tree_.nearest(position - center_, clearance) ||
           (is_solid_ && tree_.winding_number(position - center_) > 0.5);
  }

 private:
  Mesh mesh_;
  TriangleTree tree_;
  Vec3d center_;
  bool is_solid_;
};

/// The same, for the particles of one set.
class ParticleOverlap {
 public:
  /// `coarsest` is the largest spacing in the scene [m].
  ParticleOverlap(double spacing, double coarsest) : spacing_(spacing), cell_(coarsest) {}
  void add(const Vec3d& position) { cells_.emplace(cell_of(position), position); }
  bool operator()(const Vec3d& position, double clearance) const;

 private:
  std::array<double, 3> cell_of(const Vec3d& position) const;

  double spacing_, cell_;
  std::multimap<std::array<double, 3>, Vec3d> cells_;
};

SceneWarning buried_particles_warning(const DeformablePlan& plan);

/// Removes particles that would start in a body, another deformable or an earlier set of particles.
void remove_overlapping_particles(EpisodeDraft& draft);

/// Warns of each set that has no particle left in this episode.
void warn_of_removed_particles(const DeformableEpisodeParams& sampled, SceneModel& built);

}  // namespace kiln::deformable
