#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cook/mesh.h"

namespace kiln {

/// Makes one vertex of all that share a position.
///
/// If the mesh was rounded from `exact` positions, those must be equal too. What only rounding
/// brought together is left to the weld, which knows not to tear the mesh.
void merge_identical_vertices(Mesh& mesh, std::span<const Vec3d> exact = {});

/// For each point, the first of those that it reaches in steps of at most `distance`. So the points
/// that stand for themselves are farther apart than that, and a second weld changes nothing.
std::vector<std::int32_t> weld_targets(std::span<const Vec3f> points, double distance);

}  // namespace kiln
