// The rigid motion that fits a deformable's velocities best, and so has both of its momenta.
#include "simulate/systems/elastic/elements/elements.h"

namespace kiln::elastic {

RigidMotion fit_rigid_motion(const Deformable& own, const Vec3d* positions,
                             const Vec3d* velocities) {
  RigidMotion fit{};
  for (std::int32_t i = 0; i < own.nodes; ++i) {
    fit.center += positions[i] * (own.masses[i] / own.mass);
    fit.velocity += velocities[i] * (own.masses[i] / own.mass);
  }
  Vec3d momentum{};
  Mat3d inertia{};
  for (std::int32_t i = 0; i < own.nodes; ++i) {
    const Vec3d arm = positions[i] - fit.center;
    momentum += cross(arm, velocities[i] - fit.velocity) * own.masses[i];
    inertia = inertia + point_inertia(arm) * own.masses[i];
  }
  // A straight rod has no inertia about its axis.
  const double least = own.kind == Kind::rod ? 1e-3 : 1e-9;
  fit.inverse_inertia = inverse(inertia + diagonal_matrix(least * trace(inertia) + 1e-60));
  for (int round = 0; round < 3; ++round)
    fit.spin += fit.inverse_inertia * (momentum - inertia * fit.spin);
  return fit;
}

void damp_deformation(const Member& member, Substep& s) {
  const Deformable& own = member.own;
  if (own.internal_damping == 0) return;
  Blocks& blocks = s.blocks;
  const bool is_pinned = std::ranges::count(own.pinned, 1) > 0;
  const RigidMotion fit =
      is_pinned ? RigidMotion{}
                : fit_rigid_motion(own, &blocks.base[member.first], &blocks.drift[member.first]);
  const double kept = 1 / (1 + own.internal_damping * s.beta);
  for (std::int32_t block = member.first; block < member.first + own.nodes; ++block) {
    const Vec3d rigid = fit.velocity + cross(fit.spin, blocks.base[block] - fit.center);
    blocks.drift[block] = rigid + (blocks.drift[block] - rigid) * kept;
  }
}

}  // namespace kiln::elastic
