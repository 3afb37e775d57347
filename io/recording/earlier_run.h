// What an earlier run left where this one is to write, and whether this one may go on from it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulate/run/recording.h"

namespace kiln {

/// Null unless `path` is a recording that opens. Its assets are left out.
std::unique_ptr<Recording> open_earlier_recording(const std::string& path);

/// Empty if `stored` is the run `header`, or all of it as it was with fewer episodes. Otherwise it
/// says how they differ. Controllers are left to controller_difference().
std::string resume_difference(const RunHeader& stored, const RunHeader& header);

/// Whether they differ only in which of the scene's episodes they make.
bool is_other_shard(const RunHeader& stored, const RunHeader& header);

/// Whether they are episodes of one scene and seed, however many it has, whatever was recorded of
/// them, and whichever kiln made them.
bool is_of_same_dataset(const RunHeader& stored, const RunHeader& header);

/// Throws InputError if `stored`, of the file `name`, is of the same dataset as `header` and has
/// episodes that `header` would not make again.
void refuse_other_shard(const std::string& name, const RunHeader& stored, const RunHeader& header);

/// What --resume finds at the output's path.
struct EarlierOutput {
  /// Sound, and all of this run's episodes or the first of them. Null if there is none such.
  std::unique_ptr<Recording> recording;
  bool is_whole = false;
  /// A file is there that cannot be used, and that may hold what this run does not make again.
  bool is_worth_keeping = false;
  std::vector<std::string> warnings;
};

/// Throws InputError if it is another run, unless a journal shows that it is being replaced. With
/// `force`, a run that differs only by its controller or its shard is to be made again.
EarlierOutput find_earlier_output(const std::string& path, const RunHeader& header, bool force);

}  // namespace kiln
