#pragma once

#include <string>
#include <vector>

#include "fracture/cells.h"
#include "fracture/fracture.h"

namespace kiln {

/// How many levels lie below the whole.
int level_count(const FractureOptions& options);

/// The cells that cut the mesh of chunk number `chunk`, which lies at `depth`. Only the first
/// level adds warnings.
std::vector<Cell> lay_out_cells(const Meshd& mesh, const FractureOptions& options, int depth,
                                std::int32_t chunk, std::vector<std::string>& warnings);

}  // namespace kiln
