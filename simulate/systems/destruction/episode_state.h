// The host's side of fractured bodies: their state at step 0, and checks on a restored one.
#pragma once

#include "simulate/systems/destruction/arrays.h"

namespace kiln::destruction {

/// Call it once each column has a body of its own.
void build_first_islands(const View& episode);

/// Whether health, bonds and owners agree, so that no stage can index out of range.
bool are_islands_sound(const View& episode);

}  // namespace kiln::destruction
