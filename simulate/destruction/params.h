// What one episode drew for its fractured bodies. Indices are local to the episode.
#pragma once

#include <cstdint>

#include "core/matrix.h"
#include "core/span.h"

namespace kiln {

inline constexpr int bond_outline_points = 8;

/// A bond or a pin, in the asset's frame after scaling. One of zero area pads a column.
struct BondParams {
  std::int32_t body_a = -1;  ///< The column of a leaf chunk.
  std::int32_t body_b = -1;  ///< Likewise, or world_body for a pin.
  float area = 0;
  Vec3f normal{};  ///< From A to B.
  Vec3f centroid{};
  Mat3f second_moment{};  ///< The integral of r r^T over the face, r from the centroid [m^4].
  /// The face's farthest corners in eight directions, from the centroid. Bending peaks at one.
  Vec3f outline[bond_outline_points]{};
};

/// One fractured body. Each leaf chunk has a dynamic BodyParams with the pose of the asset's
/// frame, the chunk's own mass properties and colliders, and the velocity of its own centre.
struct DestructibleParams {
  Range bodies;  ///< The same columns in every episode; unused ones are absent.
  Range bonds;   ///< In Params::bonds, and the same in every episode.
  float compression_strength = 30e6F;  ///< [Pa]
  float tension_strength = 3e6F;
  float shear_strength = 4e6F;
  float poisson = 0.2F;
  float impact_time = 1e-3F;  ///< An impact loads bonds with its impulse over this time [s].
};

}  // namespace kiln
