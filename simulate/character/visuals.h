#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// Adds the capsule or box of each character.
void add_character_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln
