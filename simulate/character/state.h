#pragma once

#include "simulate/arrays.h"

namespace kiln {

/// Finds what each character of a staged episode stands on at step 0.
void start_characters(const Arrays& episode);
/// Whether the indices in a restored state are in range.
bool characters_fit(const Arrays& episode);

}  // namespace kiln
