#pragma once

#include <cstdint>
#include <optional>

#include "io/playback/frame_range.h"
#include "render/scene_builder.h"
#include "render/sequence.h"

namespace kiln {

struct RunSequenceOptions {
  FrameRange range;
  double least_interval = 0;  ///< Leaves out frames that follow a kept one sooner than this [s].
  std::optional<int> count;   ///< Keeps at most this many, spread evenly, and always the last.
  bool skips_rest = false;    ///< Spreads those only until the motion ends.
  Coloring coloring = Coloring::body;
  Overlays overlays;
};

/// The episode in `row`. The recording must outlive the sequence.
/// Throws InputError if the range holds no frame, or the recording lacks what is to be shown.
Sequence run_sequence(Recording& recording, std::int64_t row, const RunSequenceOptions& options,
                      const PictureOptions& picture);

}  // namespace kiln
