// The state of chunks, bonds and islands, and the records that stand for them during a step.
// All vectors are in the asset's frame.
#pragma once

#include <cstdint>

#include "core/symmetric.h"
#include "simulate/destruction/params.h"

namespace kiln {

/// A force and torque, or a small shift and turn.
struct Screw {
  Vec3d linear, angular;
};

struct ChunkState {
  Screw resting_load;  ///< The impulse of the last step without an impact.
  Screw solved_force;  ///< The load that `strain` was found for.
  Screw strain;        ///< The displacement times Young's modulus: the next solve's first guess.
  double health;
};

struct BondState {
  double health;  ///< It holds while this is above 0.
  Vec3f stress;   ///< The largest compression, tension and shear on its face [Pa].
  std::int32_t unused;
};

/// Of the island that a column carries.
struct IslandState {
  std::int64_t expiry;  ///< The step in which it vanishes, or 0 for never.
  std::int32_t pins;
  std::int16_t unsettled;  ///< Its stress must be solved for again.
  std::int16_t creeping;   ///< Some bond is past its elastic limit.
};

/// The impulse on a leaf in this step, about its centre. Fixed point lets contacts add to it in
/// any order.
struct ChunkLoad {
  std::uint64_t impulse[6];
  std::uint64_t impact;  ///< The size of the part that came from impacts.
};

/// What lets a step pass over a fractured body. Visiting one without need changes nothing.
struct DestructibleWork {
  std::int32_t loaded;    ///< Something pushes it in this step.
  std::int32_t stirring;  ///< One of its islands moves, or was changed, in this step.
  std::int32_t listed;    ///< Its colliders are in Arrays::listed_colliders.
  std::int32_t restless;  ///< The step before left it unsettled.
  std::int32_t broke;     ///< A bond broke at the last visit.
  std::int32_t split;     ///< An island splits in this step.
  std::int32_t stamp;     ///< The last mark that a search used.
};

struct ChunkWork {
  Screw force;
  std::int32_t next_member;       ///< Of its island.
  std::int32_t place, node;       ///< In its island, and in the stress solver.
  std::int32_t mark, next_found;  ///< In a search.
  std::int32_t moved;             ///< It was cut off from the rest of its island.
  double exposure, absorbed;      ///< Of the damage that it is taking.
};

struct IslandWork {
  std::int32_t first_member;
  std::int32_t impacted, split;
  std::int32_t remainder;  ///< A chunk of the part that was not cut off.
  std::int32_t heir;       ///< A chunk of the part cut off that holds the carrier, if any.
  float carried_share;     ///< Of the impact that broke it, what it could bear.
  std::int32_t blow;       ///< On any body, while loads are found: see load_stages.cpp.
};

/// A symmetric 6x6 matrix from a shift and turn to a force and torque, for Young's modulus 1.
struct Stiffness {
  Symmetric3<double> shift;
  Mat3d coupling;  ///< The torque from a shift.
  Symmetric3<double> turn;
};

/// All the bonds between two nodes. `b` is negative for the world.
struct Spring {
  std::int32_t a, b;
  Stiffness stiffness;
};

/// Chunks that the stress solver moves as one.
struct StressNode {
  Screw direction, product, strain, residual;
  Stiffness diagonal;        ///< Factored, once the solve has begun.
  std::int32_t spring, pin;  ///< Its latest spring to a lower node, and to the world.
  std::int32_t group;        ///< While nodes are merged, a lower place in the same group.
};

enum class BreakCause : std::int32_t { stress, impact, event };

/// A bond or a chunk that ran out of health in this step.
struct BreakReport {
  std::int32_t destructible;  ///< Among all envs.
  std::int32_t bond, chunk;   ///< One of them is none.
  std::int32_t column_a, column_b;
  BreakCause cause;
  Vec3d position;
};

}  // namespace kiln
