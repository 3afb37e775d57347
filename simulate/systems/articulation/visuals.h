#pragma once

#include "simulate/scene/visuals.h"

namespace kiln::articulation {

/// Adds each link of each robot, as the shapes and meshes that it collides with.
void add_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln::articulation
