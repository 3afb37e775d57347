#include "io/playback/frame_range.h"

#include <fmt/core.h>

#include <algorithm>

namespace kiln {
namespace {

std::int64_t frames_up_to_step(Recording& recording, std::int64_t row, std::int64_t step) {
  std::int64_t low = 0;
  for (std::int64_t high = recording.frame_count(row); low < high;) {
    const std::int64_t middle = (low + high) / 2;
    if (step_of_frame(recording, row, middle) <= step) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace

FrameSpan::FrameSpan(Recording& recording, std::int64_t row, const FrameRange& range)
    : first(range.first_step ? frames_up_to_step(recording, row, *range.first_step - 1) : 0),
      end(range.last_step ? frames_up_to_step(recording, row, *range.last_step)
                          : recording.frame_count(row)),
      every(range.every.value_or(1)) {}

std::int64_t step_of_frame(Recording& recording, std::int64_t row, std::int64_t index) {
  Frame stamp;
  recording.read_frame_stamp(row, index, stamp);
  return stamp.step;
}

std::vector<std::int64_t> kept_frames(Recording& recording, std::int64_t row,
                                      const FrameRange& range) {
  const FrameSpan span(recording, row, range);
  std::vector<std::int64_t> kept;
  for (std::int64_t index = span.first; index < span.end; ++index) {
    if (span.keeps(index)) kept.push_back(index);
  }
  if (!kept.empty()) return kept;
  const std::int64_t count = recording.frame_count(row);
  throw InputError({recording.name()},
                   fmt::format("episode {} has no stored frame in that range of steps",
                               recording.episodes()[row]),
                   fmt::format("widen --from and --to; it has {} frames, of steps 0 to {}", count,
                               step_of_frame(recording, row, count - 1)));
}

std::vector<std::int64_t> spread_frames(std::span<const std::int64_t> frames, std::size_t count,
                                        std::size_t end) {
  count = std::min(count, frames.size());
  end = std::max(end, count - 1);
  std::vector<std::int64_t> chosen;
  for (std::size_t k = 0; k + 1 < count; ++k) chosen.push_back(frames[end * k / (count - 1)]);
  chosen.push_back(frames.back());
  return chosen;
}

}  // namespace kiln
