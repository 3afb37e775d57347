#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/file/file.h"

namespace kiln {

struct MergeOptions {
  /// Accepts missing and unfinished shards: then the result is not complete.
  bool partial = false;
  /// Accepts shards whose controllers' files differ, and replaces episodes that they lack.
  bool force = false;
};

struct MergeResult {
  std::int64_t episodes = 0;
  bool complete = false;
  std::uint64_t hash = 0;
  std::vector<std::string> warnings;
  std::string backup;  ///< Where the file that was replaced is kept, if it is.
};

/// Copies the shards of one run, given in any order, into one recording, and commits it.
///
/// Throws InputError, naming them, for shards that are missing, unfinished, damaged, repeated or of
/// another run.
MergeResult merge_recordings(const std::vector<std::string>& paths, const MergeOptions& options,
                             Output& output);

}  // namespace kiln
