// Triangulates planar polygons that may be concave, have holes, or be slightly broken.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

/// Vertex indices in order round a polygon. A hole runs the opposite way to the loop around it.
using Loop = std::vector<std::int32_t>;

/// Appends triangles that fill `loops`, wound the same way. The loops lie in about one plane, and
/// may nest to any depth.
///
/// Each edge of a loop ends up in exactly one triangle whatever the geometry, so a closed mesh
/// stays closed and keeps its signed volume even where loops touch or cross. Corners in line give
/// no triangle of zero area unless the polygon leaves no choice. Loops of under 3 corners are
/// skipped.
void triangulate(std::span<const Vec3d> vertices, std::span<const Loop> loops,
                 std::vector<Triangle>& triangles);

}  // namespace kiln
