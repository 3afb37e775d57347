// Where pieces touch across the walls of their cells.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "fracture/cut.h"
#include "fracture/moments.h"

namespace kiln {

/// A connected region of one piece's face on one cut.
struct CutPatch {
  std::int32_t piece = 0;
  Cut cut{};
  std::vector<std::int32_t> triangles;
  AreaMoments moments;  ///< Negative where a surface that crosses itself is inside out.
  Boundsd box = Boundsd::empty();
};

/// What two patches on opposite sides of a wall have in common.
struct Interface {
  std::array<std::int32_t, 2> patches{};
  bool whole = false;  ///< The two patches are the same region.
  AreaMoments moments;
  std::vector<Vec3d> corners;  ///< The corners of the common region, in no order.
};

struct Interfaces {
  std::vector<CutPatch> patches;
  std::vector<Interface> shared;
};

inline std::array<std::int32_t, 2> pieces_at(const Interface& common,
                                             const Interfaces& interfaces) {
  return {interfaces.patches[common.patches[0]].piece, interfaces.patches[common.patches[1]].piece};
}

/// Regions narrower than about `tolerance` do not count.
Interfaces find_interfaces(std::span<const Piece> pieces, const CutTable& cuts, double tolerance);

/// Each vertex of the patch once, in rising order.
std::vector<std::int32_t> vertices_of(const CutPatch& patch, const Meshd& mesh);

}  // namespace kiln
