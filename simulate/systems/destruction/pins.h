// Finds the faces by which a fractured body is bonded to the world.
//
// A recording does not store its pins, so its visuals are found by the same rule.
#pragma once

#include <optional>
#include <span>

#include "cook/asset.h"
#include "core/bounds.h"
#include "simulate/schema/entry.h"

namespace kiln::destruction {

/// Where a body lies at step 0, and the box that pins it.
struct PinRegion {
  PinRegion(const SampledEntry& body, const Posed& body_pose, const Vec3d& shift);

  /// Whether the box contains `vertex`, which is in the asset's frame before scaling.
  bool holds(const Vec3f& vertex) const;

  Posed pose;
  Vec3d scale;
  Boundsd box{};
};

/// The chunk's pin, in the asset's frame before scaling.
std::optional<Bond> find_pin(const Chunk& chunk, const PinRegion& region);

/// One of a body's assets may be unfractured. It is then its only chunk, which `whole` holds.
std::span<const Chunk> chunks_to_pin(const Asset& asset, Chunk& whole);

}  // namespace kiln::destruction
