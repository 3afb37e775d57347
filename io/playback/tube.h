// A closed tube around a centre line, as rods are drawn.
#pragma once

#include "io/playback/recorded_deformable.h"

namespace kiln {

/// For a centre line of this many points.
std::vector<Triangle> tube_triangles(std::int64_t points);
/// A ring about each point, and then the tips of the two ends.
NodePositions tube_vertices(const NodePositions& line, float radius);

}  // namespace kiln
