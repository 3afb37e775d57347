#pragma once

#include "simulate/scene/plan.h"

namespace kiln {

/// Moves each body that has `scatter:` from the origin to a random place where it touches no body
/// placed so far, and writes that place into its samples. Throws InputError if it finds none.
void scatter_bodies(EpisodeDraft& draft);

}  // namespace kiln
