// The elements of cloths, solids and rods, in Newton's method.
//
// Each keeps its stress or strain as an unknown of its own, which follows the *linearised* motion.
// The geometric stiffness and the material's law take that, so a stiff element that turns does not
// see the false stretch of a straight step: Magisano et al. 2017, "Advantages of the Mixed Format
// in Geometrically Nonlinear Analysis of Beams and Shells using Solid Finite Elements".
#pragma once

#include "simulate/systems/elastic/elements/blocks.h"

namespace kiln::elastic {

template <class T>
using Vector = std::vector<T>;
template <class T>
using ConstSpan = std::span<const T>;

struct EdgeWork {
  Vec3d direction;
  double tension, stiffness;  ///< Of its law's tangent, at the present length [N, N/m].
  double strain, law_strain;
};

/// A membrane's law and its tangent, in terms of its three edges.
struct MembraneWork {
  Vec3d tensions;   ///< At the present lengths [N].
  Mat3d stiffness;  ///< [N/m]
};

struct CellWork {
  Mat3d rotation, cofactors;
  CellStrain strain;
};

struct RigidMotion {
  Vec3d center, velocity, spin;
  Mat3d inverse_inertia;
};

/// A deformable within an island.
struct Member {
  const Deformable& own;
  std::int32_t index;  ///< In the episode.
  std::int32_t first;  ///< Block.
  ElementStates<Vector> state, start_state;
  RigidMotion acceleration{};  ///< That events give it in this step.
  std::vector<EdgeWork> edges;
  std::vector<MembraneWork> membranes;
  std::vector<CellWork> cells;
  std::vector<FluidLoad> fluid_loads;  ///< For each block, if the scene has a fluid.
  double least_volume = 0;             ///< As DeformableState has it.
  std::vector<Vec3d> segment_forces;
};

// For each kind: `add` puts forces and stiffness into the system, `follow` takes the step that was
// solved for, before the blocks do, and `finish` comes once a sub-step stands.
void add_cloth(Member& member, Substep& s);
void follow_cloth(Member& member, Substep& s);
/// Tears an overloaded edge in `start_state`, and returns whether there was one.
bool tear_cloth(Member& member);

/// Gives the edges of a cloth with membranes the strains that the sub-step starts with.
void begin_membranes(Member& member, const Substep& s);
void add_membranes(Member& member, Substep& s);
void follow_membranes(Member& member, Substep& s);

/// `share` is that of the step which the sub-step completes.
void add_fluid_loads(const Member& member, double share, Substep& s);
/// What FluidLoad::pressure puts on the points of a surface that are at these places [N].
/// Their sum is taken out, since the fluid has fixed the momentum that it gives.
std::vector<Vec3d> pressure_forces(const Surface& surface, std::span<const FluidLoad> loads,
                                   std::span<const Vec3d> places);

void add_solid(Member& member, Substep& s);
void follow_solid(Member& member, Substep& s);
/// Returns the most plastic strain that a cell has gained.
double finish_solid(Member& member);

void add_rod(Member& member, Substep& s);
void follow_rod(Member& member, Substep& s);
void finish_rod(const Member& member, Substep& s);
/// Holds a segment's block to `frame`, which turns with the block `other`.
void add_clamp(const Member& member, std::int32_t segment, std::int32_t other, const Quatd& frame,
               Substep& s);

RigidMotion fit_rigid_motion(const Deformable& own, const Vec3d* positions,
                             const Vec3d* velocities);
/// Applies `internal_damping` to Blocks::drift.
void damp_deformation(const Member& member, Substep& s);

// Elastic energies [J].
double cloth_energy(const Deformable& own, ConstSpan<BlockState> blocks,
                    ConstSpan<double> tensions);
double membrane_energy(const Cloth& cloth, ConstSpan<BlockState> blocks,
                       ConstSpan<double> tensions);
double solid_energy(const Solid& solid, ConstSpan<CellState> cells);
double rod_energy(const Rod& rod, ConstSpan<SegmentState> segments);

// States at step 0.
double first_tension(const Deformable& own, const Edge& edge);
CellState first_cell_state(const Deformable& own, std::int32_t cell);
SegmentState first_segment_state(const Deformable& own, std::int32_t segment);

/// Cauchy's, in the world frame [Pa].
Symmetric3<double> stress_at(const Solid& solid, const StressPoint& point, const CellState& state);

/// Whether any of these edges has torn.
template <std::size_t Count>
bool has_torn(const std::array<std::int32_t, Count>& edges, ConstSpan<double> tensions) {
  return std::ranges::any_of(edges, [&](std::int32_t edge) { return tensions[edge] == torn; });
}

}  // namespace kiln::elastic
