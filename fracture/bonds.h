#pragma once

#include <vector>

#include "cook/asset.h"
#include "fracture/interfaces.h"

namespace kiln {

/// One bond for each pair of pieces that touch, sorted by pair. Piece i is chunk `first_chunk + i`.
std::vector<Bond> bonds_of(const Interfaces& interfaces, std::int32_t first_chunk);

}  // namespace kiln
