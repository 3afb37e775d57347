// Cuts a cooked asset into closed chunks, and finds the bonds between them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cook/asset.h"

namespace kiln {

enum class FracturePattern : std::uint8_t { voronoi, slice, radial, cutout };

/// What users call each pattern, in the order of FracturePattern.
inline constexpr std::array<std::string_view, 4> fracture_pattern_names{"voronoi", "slice",
                                                                        "radial", "cutout"};

/// Which chunks the bonds join. With neither, the leaves.
struct SupportOptions {
  std::optional<int> depth;  ///< The chunks at this depth, and any leaves above it.
  std::vector<int> chunks;   ///< These, whatever their depth.

  [[nodiscard]] bool is_given() const { return depth || !chunks.empty(); }
};

/// Lengths are in metres, and points in the asset's frame.
struct FractureOptions {
  /// Of the first level. Deeper levels are always Voronoi, with evenly spread sites.
  FracturePattern pattern = FracturePattern::voronoi;
  /// Cells at each level of the hierarchy: {8, 5} makes 8 cells and cuts each chunk in 5.
  /// A cell that holds separate pieces gives a chunk for each. Slices do not use it.
  std::vector<int> chunks{50};
  /// Equal slices of the bounding box along x, y and z.
  std::array<int, 3> slices{2, 2, 2};
  std::uint64_t seed = 0;

  std::optional<Vec3d> impact;   ///< Voronoi sites crowd round it; radial cracks start from it.
  int clusters = 0;              ///< Random points that Voronoi sites crowd round.
  std::optional<double> radius;  ///< Of the crowding. A tenth of the longest side unless given.
  Vec3d stretch{1, 1, 1};        ///< Lengthens Voronoi cells along each axis, at every level.
  std::vector<Vec3d> sites;      ///< In place of the first level's random sites and their count.
  std::optional<double> jitter;  ///< From 0 to 1, for the patterns other than Voronoi.
  /// The length and height of a cutout's bricks, in place of the first level's count.
  std::optional<std::array<double, 2>> brick;

  SupportOptions support;
};

struct FractureResult {
  /// The input with its chunks and bonds replaced.
  Asset asset;
  std::vector<std::string> warnings;
};

/// Throws InputError if an option is out of range, or does not apply to the pattern.
void check_fracture_options(const FractureOptions& options);

/// Throws InputError if an option is out of range, or if the mesh is open or flat.
FractureResult fracture(Asset asset, const FractureOptions& options);

}  // namespace kiln
