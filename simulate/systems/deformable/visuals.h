#pragma once

#include "simulate/scene/visuals.h"

namespace kiln::deformable {

/// Adds the cloths, soft bodies and sets of particles.
void add_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln::deformable
