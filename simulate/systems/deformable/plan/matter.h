// What a deformable's keys mean under every method: its masses, its first state and its moduli.
#pragma once

#include "simulate/systems/deformable/plan/plan.h"

namespace kiln::deformable {

inline constexpr double default_young = 1e6;  // Pa
inline constexpr double plate_drag_coefficient = 1.2;

/// At step 0, in the world frame.
struct PlacedNodes {
  std::vector<Vec3d> positions, velocities;
  std::vector<double> masses;
  std::vector<std::uint8_t> pinned;  ///< A rod's pins are not marked.
};

PlacedNodes place_nodes(const EpisodeDraft& draft, const DeformablePlan& plan);

/// A node's mass for each unit of its lumped length, area or volume at scale 1.
double node_density(const SampledEntry& own, const SampledEntry& material, const RestMesh& mesh);
double rest_offset_of(const SampledEntry& own, const RestMesh& mesh);
/// [N m]
double cloth_bending(const SampledEntry& cloth, const SampledEntry& material);

struct SolidModuli {
  double young, poisson;
};
SolidModuli solid_moduli(const SampledEntry& material);

}  // namespace kiln::deformable
