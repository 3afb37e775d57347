#pragma once

#include "cli/options.h"
#include "io/playback/frame_range.h"

namespace kiln {

/// --from, --to and --every, which `render` and `export` share.
void declare_frame_range(Options& options, FrameRange& range);

/// Throws InputError if the range ends before it starts.
void check_frame_range(const FrameRange& range);

}  // namespace kiln
