#pragma once

#include "simulate/scene/visuals.h"

namespace kiln::destruction {

/// Gives the chunks that add_rigid_visuals() added their bonds, pins and channels.
void add_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln::destruction
