#pragma once

#include <span>

#include "io/playback/recorded_episode.h"

namespace kiln {

/// Turns each endless plane into a square under all that happens in `frames`, which is not empty.
void bound_grounds(RecordedEpisode& episode, std::span<const std::int64_t> frames);

}  // namespace kiln
