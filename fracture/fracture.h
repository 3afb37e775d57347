// Cuts a cooked asset into closed chunks, and finds the bonds between them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cook/asset.h"

namespace kiln {

enum class FracturePattern : std::uint8_t { voronoi, slice };

/// What users call each pattern, in the order of FracturePattern.
inline constexpr std::array<std::string_view, 2> fracture_pattern_names{"voronoi", "slice"};

struct FractureOptions {
  FracturePattern pattern = FracturePattern::voronoi;
  /// Voronoi cells at each level of the hierarchy: {8, 5} makes 8 cells and cuts each chunk in 5.
  /// A cell that holds separate pieces gives a chunk for each.
  std::vector<int> chunks{50};
  /// Equal slices of the bounding box along x, y and z.
  std::array<int, 3> slices{2, 2, 2};
  std::uint64_t seed = 0;
};

struct FractureResult {
  /// The input with its chunks and bonds replaced. The leaves are the support chunks.
  Asset asset;
  std::vector<std::string> warnings;
};

/// Throws InputError if an option is out of range, or if the mesh is open or flat.
FractureResult fracture(Asset asset, const FractureOptions& options);

}  // namespace kiln
