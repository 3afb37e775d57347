// Fill-reducing orders of elimination.
#pragma once

#include <span>

#include "core/span.h"
#include "simulate/systems/elastic/algebra/block_matrix.h"

namespace kiln::elastic {

struct Ordering {
  /// Makes these blocks the next supernode.
  void append(std::span<const std::int32_t> supernode);

  std::vector<std::int32_t> blocks;
  std::vector<std::int32_t> ends;  ///< Of each supernode, in `blocks`.
};

/// Appends the blocks of each range by nested dissection: George 1973, "Nested Dissection of a
/// Regular Finite Element Mesh". Each cut is the best of the median planes in the given `layouts`,
/// which hold a place for each block.
void dissect(const BlockMatrix& matrix, std::span<const Range> ranges,
             std::span<const std::span<const Vec3d>> layouts, Ordering& ordering);

}  // namespace kiln::elastic
