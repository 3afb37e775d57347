#pragma once

#include <vector>

#include "core/random.h"
#include "fracture/cells.h"
#include "fracture/fracture.h"

namespace kiln {

/// A grid, x fastest. Jitter shifts and tilts the cuts and noise roughens them, never so far that
/// two of them meet. Throws InputError if the noise is too high for that, or too fine.
std::vector<Cell> slice_cells(const Boundsd& box, const FractureOptions& options,
                              RandomStream& random);

}  // namespace kiln
