#pragma once

#include "simulate/schema/entry.h"

namespace kiln {

/// Throws InputError for a `repeat` whose `step` leaves copies inside one another in every episode.
void refuse_coinciding_copies(const Entry& scene);

}  // namespace kiln
