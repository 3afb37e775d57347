#pragma once

#include <functional>

#include "cook/lattice.h"
#include "cook/mesh.h"

namespace kiln {

/// Where a surface cuts an edge of the lattice.
struct EdgeCrossing {
  Vec3d point{};
  Vec3d normal{};  ///< Unit, or zero if it is not known.
};

/// Finds the crossing between an inside node and its outside neighbour. Many threads call it.
using CrossingFinder = std::function<EdgeCrossing(std::int32_t inside, std::int32_t outside)>;

/// The closed, manifold surface around the inside nodes, none of which may lie on the lattice's
/// border. Sharp edges and corners are kept.
///
/// Each separate patch of surface in a cell gets one vertex (Nielson 2004, "Dual Marching Cubes"),
/// placed where the crossings' planes meet (Ju et al. 2002, "Dual Contouring of Hermite Data").
Meshd contour(const Lattice& lattice, const NodeFlags& inside, const CrossingFinder& find_crossing);

}  // namespace kiln
