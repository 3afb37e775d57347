#pragma once

#include "simulate/scene/visuals.h"

namespace kiln {

/// The visuals of all systems, sorted and with their ids.
Visuals collect_visuals(const StoredEpisode& episode);

}  // namespace kiln
