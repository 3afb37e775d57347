// The state of chunks and bonds. All vectors are in the asset's frame.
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
  Screw strain;        ///< The displacement times Young's modulus: the next solve's first guess.
  double load_scale;   ///< Fixed-point units for each N s; 0 in a column that is no chunk.
};

struct BondState {
  float health;  ///< 1 while it holds and 0 once it is broken.
  Vec3f stress;  ///< The largest compression, tension and shear on its face [Pa].
};

/// The impulse on a chunk in this step, about its centre. Fixed point lets contacts add to it in
/// any order.
struct ChunkLoad {
  std::uint64_t impulse[6];
  std::int32_t impacted;
};

/// For Young's modulus 1.
struct BondStiffness {
  Symmetric3<double> shift, turn;
  double inverse_length;
};

struct ChunkWork {
  Screw force, residual, direction, product;
  Symmetric3<double> shift_compliance, turn_compliance;
  std::int32_t parent;  ///< In the search for islands.
  // The rest describes the island that the chunk carries.
  std::int32_t impacted, pinned, split;
  Screw net_load;
  double broken_area, broken_overload;
  float carried_share;  ///< Of the impact that split it, what its bonds could pass on.
  double mass;
  Vec3d moment;
  Mat3d inertia;
};

}  // namespace kiln
