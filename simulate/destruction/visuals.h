#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// Gives the chunks that add_rigid_visuals() added their bonds, pins and channels.
void add_destruction_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln
