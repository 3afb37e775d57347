#pragma once

#include <cstdint>
#include <vector>

#include "simulate/batch/recording.h"

namespace kiln {

/// The part of a recording that is exported.
struct RunExcerpt {
  Recording& recording;
  std::int64_t first_row = 0;
  std::int64_t end_row = 0;
  std::int64_t every = 1;  ///< Of the stored frames.

  std::int64_t episode(std::int64_t row) const {
    return recording.episodes()[static_cast<std::size_t>(row)];
  }
  /// An episode's last frame is always kept.
  bool keeps(std::int64_t row, std::int64_t frame) const {
    return frame % every == 0 || frame + 1 == recording.frame_count(row);
  }
};

}  // namespace kiln
