#pragma once

#include <array>
#include <cstdint>

#include "cook/asset.h"

namespace kiln {

inline constexpr std::int64_t max_tetrahedra = 2'000'000;

/// No cell that tetrahedralize() makes has a lower tet_quality().
inline constexpr double least_tet_quality = 0.3;

/// Volume over that of a regular tetrahedron with the same mean square edge: 1 at best, 0 when flat
/// and negative when inverted.
double tet_quality(const std::array<Vec3d, 4>& corners);

/// Fills a mesh that bounds a volume with cells whose edges are about `size`, and embeds its
/// vertices. A box along the axes is filled exactly. Throws InputError, with no location, if that
/// would take more than `max_tetrahedra`.
TetMesh tetrahedralize(const Mesh& mesh, double size);

}  // namespace kiln
