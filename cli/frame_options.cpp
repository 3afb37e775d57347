#include "cli/frame_options.h"

#include <fmt/core.h>

namespace kiln {

void declare_frame_range(Options& options, FrameRange& range) {
  options.value("--from", "STEP", range.first_step, "Leave out the frames before this step",
                Limits::at_least(0));
  options.value("--to", "STEP", range.last_step, "Leave out the frames after this step",
                Limits::at_least(0));
  options.value("--every", "N", range.every, "Keep every N-th stored frame, and the last",
                Limits::at_least(1));
}

void check_frame_range(const FrameRange& range) {
  if (!range.first_step || !range.last_step || *range.first_step <= *range.last_step) return;
  throw InputError({},
                   fmt::format("--from {} is after --to {}", *range.first_step, *range.last_step),
                   "swap them");
}

}  // namespace kiln
