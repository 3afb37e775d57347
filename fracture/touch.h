// Bonds between the separate parts of a mesh.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/asset.h"

namespace kiln {

struct PartChunk {
  std::int32_t chunk;
  /// Which part of the mesh it came from. Of two parts, the lower lends the bond its surface.
  std::int32_t part;
};

/// For each two chunks of different parts, a bond over the outer faces of one that lie inside the
/// other once they are moved out by `gap`. So the parts may touch, overlap or stand a little apart.
/// Strips no wider than about `gap` do not count. A negative gap finds only overlaps.
std::vector<Bond> bonds_where_parts_touch(const std::vector<Chunk>& chunks,
                                          std::span<const PartChunk> leaves, double gap);

}  // namespace kiln
