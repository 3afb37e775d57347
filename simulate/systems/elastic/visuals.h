#pragma once

#include "simulate/scene/visuals.h"

namespace kiln::elastic {

/// Adds rods, and tells the cloths that are there where they record their tears.
void add_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln::elastic
