#pragma once

#include <cstdint>
#include <vector>

#include "io/recording.h"
#include "io/render/camera.h"
#include "io/render/chunk_colors.h"
#include "io/render/image.h"

namespace kiln {

struct FrameSheet {
  Image image;
  std::vector<std::int64_t> steps;  ///< Of the frames shown.
};

/// Draws up to `frames` stored frames of the episode in `row`, from the first to where motion ends,
/// all through one camera. A single frame is the last. `options` are those of each frame.
/// Throws InputError if positions were not recorded, or the sheet would be too large.
FrameSheet draw_run(Recording& recording, std::int64_t row, int frames,
                    const PictureOptions& options, Coloring coloring);

}  // namespace kiln
