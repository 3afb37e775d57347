#pragma once

#include <cstdint>

#include "io/playback/frame_range.h"

namespace kiln {

/// The part of a recording that is exported.
struct RunExcerpt {
  Recording& recording;
  std::int64_t first_row = 0;
  std::int64_t end_row = 0;
  FrameRange range;

  std::int64_t episode(std::int64_t row) const {
    return recording.episodes()[static_cast<std::size_t>(row)];
  }
};

}  // namespace kiln
