// The support level: the chunks that bonds join, one on each path from the whole to a leaf.
#pragma once

#include "fracture/fracture.h"

namespace kiln {

/// Moves the support level up to where the options put it. A support chunk takes over the bonds
/// that leave it, and each chunk at or below the level gets hulls.
/// Throws InputError if the options name no such level, or one below the present one.
void raise_support(Asset& asset, const SupportOptions& options);

}  // namespace kiln
