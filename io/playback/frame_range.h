// Chooses among an episode's stored frames.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "simulate/run/recording.h"

namespace kiln {

struct FrameRange {
  std::optional<std::int64_t> first_step;
  std::optional<std::int64_t> last_step;
  std::optional<std::int64_t> every;  ///< The stride, in stored frames.

  bool is_given() const { return first_step || last_step || every; }
};

/// The frames of one episode that lie in a range, by their index. There may be none.
struct FrameSpan {
  FrameSpan(Recording& recording, std::int64_t row, const FrameRange& range);

  /// The last frame is always kept.
  bool keeps(std::int64_t index) const { return (index - first) % every == 0 || index + 1 == end; }

  std::int64_t first;
  std::int64_t end;
  std::int64_t every;
};

std::int64_t step_of_frame(Recording& recording, std::int64_t row, std::int64_t index);

/// The indices of the frames that a range keeps. Throws InputError if there are none.
std::vector<std::int64_t> kept_frames(Recording& recording, std::int64_t row,
                                      const FrameRange& range);

/// Up to `count` of the frames, spread evenly as far as `frames[end]`, and always the last.
std::vector<std::int64_t> spread_frames(std::span<const std::int64_t> frames, std::size_t count,
                                        std::size_t end);

}  // namespace kiln
