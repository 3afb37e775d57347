#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/report.h"
#include "io/file/file.h"
#include "io/playback/frame_range.h"

namespace kiln {

/// What to take from a recording.
struct RunExportOptions {
  std::string part;
  std::optional<std::int64_t> episode;
  FrameRange range;
};

/// `format` is "csv", "glb" or "vtk".
void export_run(const Input& input, std::string_view format, const RunExportOptions& options,
                Output& output, Report& report);

/// Throws InputError if `path` is an action table that the recording was made from.
void refuse_to_replace_actions(const Input& recording, const std::string& path);

}  // namespace kiln
