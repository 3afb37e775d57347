#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

/// Makes one vertex of all that share a position.
void merge_identical_vertices(Mesh& mesh);

/// For each point, the first of those that it reaches in steps of at most `distance`. So the points
/// that stand for themselves are farther apart than that, and a second weld changes nothing.
std::vector<std::int32_t> weld_targets(std::span<const Vec3f> points, double distance);

}  // namespace kiln
