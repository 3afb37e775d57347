#pragma once

#include <string>
#include <vector>

#include "fracture/cells.h"
#include "fracture/fracture.h"

namespace kiln {

/// Lays the options' drawing on the box's largest face, and cuts straight through along its lines.
/// A region that is not convex becomes several cells. Throws InputError if nothing is divided.
std::vector<Cell> cutout_cells(const Boundsd& box, const FractureOptions& options,
                               std::vector<std::string>& warnings);

}  // namespace kiln
