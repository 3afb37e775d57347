#pragma once

#include "simulate/scene/visuals.h"

namespace kiln::vehicle {

/// Adds the wheels. A chassis is a body like any other.
void add_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln::vehicle
