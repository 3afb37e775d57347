// The separate parts of a solid.
#pragma once

#include <vector>

#include "cook/solid.h"

namespace kiln {

/// Whether the closed mesh winds round the point. It visits every triangle.
bool encloses(const Meshd& mesh, const Vec3d& point);

/// The parts that share no edge, each with the cavities inside it. Films no thicker than
/// `tolerance` are dropped. An inside-out part that nothing encloses is a piece of its own.
std::vector<Solid> separate_pieces(const Solid& solid, double tolerance);

}  // namespace kiln
