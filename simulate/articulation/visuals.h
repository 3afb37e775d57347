#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// Adds each link of each robot, as the shapes and meshes that it collides with.
void add_articulation_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln
