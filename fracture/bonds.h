#pragma once

#include <vector>

#include "cook/asset.h"
#include "fracture/interfaces.h"

namespace kiln {

/// One bond for each pair of pieces that touch, sorted by pair. Piece i is chunk `first_chunk + i`.
std::vector<Bond> bonds_of(const Interfaces& interfaces, std::int32_t first_chunk);

/// One bond for each pair of different chunks, sorted by pair, over all the faces of that pair.
std::vector<Bond> merge_bonds(std::vector<Bond> bonds);

/// The bond over a face with these moments and corners. Its outline is empty if they lie in line.
Bond bond_of_face(const std::array<std::int32_t, 2>& chunks, const AreaMoments& moments,
                  const Vec3d& normal, const std::vector<Vec3d>& corners);

/// Lists the lower chunk first.
void order_ends(Bond& bond);

}  // namespace kiln
