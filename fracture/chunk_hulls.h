#pragma once

#include <span>
#include <vector>

#include "cook/asset.h"
#include "fracture/cut.h"

namespace kiln {

inline constexpr int chunk_hull_vertices = 32;

/// The collision hulls of each piece. A markedly concave piece gets several.
/// Those of different pieces do not overlap, unless the pieces themselves do.
std::vector<std::vector<Hull>> chunk_hulls(std::span<const Piece> leaves, double tolerance);

}  // namespace kiln
