#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/file.h"

namespace kiln {

struct MergeResult {
  std::int64_t episodes = 0;
  bool complete = false;
  std::uint64_t hash = 0;
};

/// Copies the shards of one run, given in any order, into one recording, and commits it.
///
/// Throws InputError, naming them, for shards that are repeated or of another run. It also refuses
/// missing and unfinished shards, unless `partial`: then the result is not complete.
MergeResult merge_recordings(const std::vector<std::string>& paths, bool partial, Output& output);

}  // namespace kiln
