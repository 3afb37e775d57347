// Where a run goes: into the journal OUT.part as it runs, and from there into OUT.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/journal.h"

namespace kiln {

std::string journal_path(const std::string& output_path);

/// Throws InputError unless `stored`, of the file `name`, is the same run as `header`: the same
/// physics revision, seed, scene, assets and episodes.
void require_same_run(const std::string& name, const RunHeader& stored, const RunHeader& header);

/// The output at `path` if it is the whole of this run, or null if there is still work to do.
/// Throws InputError if it is another run, unless a journal shows that it is being replaced.
std::unique_ptr<Recording> find_finished_run(const std::string& path, const RunHeader& header);

class RunOutput {
 public:
  /// With `resume`, it goes on with the journal that is there, if any, which must be of this run.
  RunOutput(std::string path, const RunHeader& header, bool resume);
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;
  /// Leaves the journal only if it holds work that is in no recording.
  ~RunOutput();

  /// For messages.
  const std::string& name() const { return name_; }
  Journal& journal() { return *journal_; }
  /// A stream has nothing beside it, so its journal has no name and goes with the process.
  bool can_resume() const { return !journal_path_.empty(); }
  const std::vector<std::string>& warnings() const { return warnings_; }

  /// Writes the recording, and returns its hash.
  std::uint64_t commit(bool complete);

 private:
  void open_named_journal(const RunHeader& header, bool resume);

  std::string path_;
  std::string name_;
  std::string journal_path_;
  std::unique_ptr<Journal> journal_;
  bool committed_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace kiln
