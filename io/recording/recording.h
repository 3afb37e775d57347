// Reading a run back: a recording, or the journal that an unfinished run left.
#pragma once

#include <kiln/plugin.h>

#include <memory>
#include <string>
#include <vector>

#include "io/file/file.h"
#include "simulate/run/recording.h"
#include "simulate/run/rows.h"

namespace kiln {

struct RecordingOptions {
  /// Reads on past a failed checksum, and lists it in damage(), so that the value can be named.
  bool tolerate_damage = false;
  /// Leaves every asset null, which is faster.
  bool skip_assets = false;
};

/// Reads a path, or standard input for "-". Refuses by name a file of another kind or a newer
/// version.
std::unique_ptr<Recording> open_recording(const std::string& path,
                                          const RecordingOptions& options = {});
std::unique_ptr<Recording> open_recording(const Input& input, const RecordingOptions& options = {});

/// The scene that was run, for build_model and sample_episode. Each of `sets` is "KEY.PATH=VALUE".
Scene stored_scene(const Recording& recording, const std::vector<std::string>& sets = {},
                   const std::vector<api::Plugin>& plugins = {});

}  // namespace kiln
