// The host's side of fractured bodies: their state at step 0, and checks on a restored one.
#pragma once

#include "simulate/arrays.h"
#include "simulate/model.h"

namespace kiln {

/// Call it once each column has a body of its own.
void build_first_islands(const Arrays& episode, const Params& params);

/// Whether health, bonds and carriers agree, so that no stage can index out of range.
bool are_islands_sound(const Arrays& episode);

}  // namespace kiln
