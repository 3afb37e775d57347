#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cook/asset.h"
#include "cook/mesh.h"

namespace kiln {

enum class UpAxis : std::uint8_t { x, y, z };

/// Triangles as a file gives them, in its own unit and axes. Vertices may repeat or go unused.
/// They are finite, and every index is in range.
struct Soup {
  Meshd mesh;
  Surface surface;
  std::optional<double> unit;  ///< Metres per unit, if the file declares it.
  std::optional<UpAxis> up;
  /// How many vertices the file lists, where the reader has already merged identical ones.
  std::optional<std::int64_t> listed_vertices;
  /// The paths at which the reader looked for materials, textures and buffers, found or not.
  std::vector<std::string> side_files;
  std::vector<std::string> warnings;  ///< What the reader passed over.
};

}  // namespace kiln
