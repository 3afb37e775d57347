#pragma once

#include <cstdint>
#include <optional>

#include "io/render/film.h"
#include "io/render/frame_range.h"
#include "io/render/run_stager.h"

namespace kiln {

struct RunFilmOptions {
  FrameRange range;
  double least_interval = 0;  ///< Leaves out frames that follow a shot sooner than this [s].
  std::optional<int> count;   ///< At most this many of the rest, spread evenly. One is the last.
  bool skips_rest = false;    ///< Spreads them only until the motion ends.
  Coloring coloring = Coloring::body;
  Overlays overlays;
};

/// The episode in `row`. The recording must outlive the film.
/// Throws InputError if the range holds no frame, or the recording lacks what is to be shown.
Film run_film(Recording& recording, std::int64_t row, const RunFilmOptions& options,
              const PictureOptions& picture);

}  // namespace kiln
