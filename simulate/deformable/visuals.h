#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// Adds the cloths, soft bodies and sets of particles.
void add_deformable_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln
