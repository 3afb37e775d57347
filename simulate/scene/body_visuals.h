#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// Adds each body, and each leaf chunk of a fractured one.
void add_body_visuals(const StoredEpisode& episode, Visuals& visuals);

}  // namespace kiln
