#pragma once

#include "simulate/scene/visuals.h"

namespace kiln::character {

/// Adds the capsule or box of each character.
void add_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln::character
