#pragma once

#include <vector>

#include "cook/mesh.h"
#include "core/random.h"

namespace kiln {

/// Random points, uniform over the inside of a closed mesh of positive volume. A thin or hollow
/// solid costs no more than a full one. None are returned if no inside can be found.
std::vector<Vec3d> points_inside(const Meshd& mesh, int count, RandomStream& random);

/// The same, but denser near the centres: at a distance d from the nearest, the density goes as
/// (radius^2 + d^2)^-2.
std::vector<Vec3d> points_around(const Meshd& mesh, int count, const std::vector<Vec3d>& centers,
                                 double radius, RandomStream& random);

}  // namespace kiln
