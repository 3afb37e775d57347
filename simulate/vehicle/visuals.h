#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// Adds the wheels. A chassis is a body like any other.
void add_vehicle_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln
