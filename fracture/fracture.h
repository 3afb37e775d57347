// Cuts a cooked asset into closed chunks, and finds the bonds between them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cook/asset.h"
#include "core/error.h"

namespace kiln {

enum class FracturePattern : std::uint8_t { voronoi, slice, radial, cutout, pieces };

/// What users call each pattern, in the order of FracturePattern.
inline constexpr std::array<std::string_view, 5> fracture_pattern_names{
    "voronoi", "slice", "radial", "cutout", "pieces"};

/// Points joined by straight lines, on a page that runs from 0 to 1 rightwards and upwards.
using DrawnStroke = std::vector<std::array<double, 2>>;
using Drawing = std::vector<DrawnStroke>;

/// A bond as a user gives it. What is left out comes from the asset.
struct ListedBond {
  Location where;
  std::array<std::int32_t, 2> chunks{};
  std::optional<double> area;
  std::optional<Vec3d> normal;
  std::optional<Vec3d> centroid;
};

struct BondList {
  Location where;
  std::optional<std::size_t> chunk_count;  ///< The count in the asset that the list is for.
  std::vector<ListedBond> bonds;
};

/// Which chunks the bonds join. With neither, the leaves.
struct SupportOptions {
  std::optional<int> depth;  ///< The chunks at this depth, and any leaves above it.
  std::vector<int> chunks;   ///< These, whatever their depth.

  [[nodiscard]] bool is_given() const { return depth || !chunks.empty(); }
};

/// Lengths are in metres, and points in the asset's frame.
struct FractureOptions {
  /// The first level's pattern. Deeper levels are always Voronoi, with evenly spread sites.
  FracturePattern pattern = FracturePattern::voronoi;
  /// Cells at each level of the hierarchy: {8, 5} makes 8 cells and cuts each chunk in 5.
  /// A cell that holds separate pieces gives a chunk for each. Slices do not use it.
  std::vector<int> chunks{50};
  /// Equal slices of the bounding box along x, y and z.
  std::array<int, 3> slices{2, 2, 2};
  std::uint64_t seed = 0;

  std::optional<Vec3d> impact;   ///< Voronoi sites cluster at it; radial cracks start from it.
  int clusters = 0;              ///< Random points that Voronoi sites cluster at.
  std::optional<double> radius;  ///< Cluster radius; by default 0.1 of the longest side.
  Vec3d stretch{1, 1, 1};        ///< Lengthens Voronoi cells along each axis, at every level.
  std::vector<Vec3d> sites;      ///< In place of the first level's random sites and their count.
  std::optional<double> jitter;  ///< From 0 to 1, for the patterns other than Voronoi.
  /// The length and height of a cutout's bricks, in place of the first level's count.
  std::optional<std::array<double, 2>> brick;
  Drawing cutout;                             ///< In place of bricks and their count.
  std::optional<std::array<double, 2>> tile;  ///< Repeats the drawing at this width and height.
  std::optional<double> noise;                ///< How far the cuts between slices stray from flat.
  std::optional<double> noise_size;           ///< The width of their bumps.
  std::optional<double> gap;                  ///< Separate parts this near each other are bonded.

  SupportOptions support;
  std::optional<BondList> bonds;  ///< In place of those that are found.
  /// False if nothing above `support` was given. Then, if the support or the bonds were, an asset
  /// that has chunks keeps them.
  bool asks_for_cuts = true;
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
