// Where a run goes: into the journal OUT.part as it runs, and from there into OUT.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/recording/journal.h"
#include "simulate/run/summary.h"

namespace kiln {

std::string journal_path(const std::string& output_path);

/// Throws InputError: the file `name` is of another run.
[[noreturn]] void refuse_to_resume(const std::string& name, const std::string& difference);

struct RunOutputOptions {
  /// Goes on with the journal that is there, if any, which must be of this run.
  bool resume = false;
  /// Goes on even if the controller's files have changed, and sets another shard's journal aside.
  bool force = false;
  /// Refuses to replace other episodes of the same run.
  bool guards_shards = false;
  /// The run's first episodes, which are copied and not made. It must outlive the output.
  Recording* beginning = nullptr;
};

class RunOutput {
 public:
  /// A journal that holds work and is not resumed is renamed, with a warning.
  RunOutput(std::string path, const RunHeader& header, const RunOutputOptions& options = {});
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

  /// How many of the run's episodes come from the earlier recording, and not from the journal.
  std::int64_t copied_count() const;
  /// The outcomes of the earlier recording and the journal together.
  Outcomes outcomes();

  /// Writes the recording, and returns its hash. The file that it replaces becomes `backup`, unless
  /// that is empty.
  std::uint64_t commit(bool complete, const std::string& backup = {});

 private:
  void open_named_journal(const RunHeader& header, const RunOutputOptions& options);
  void resume_journal(RunHeader header, bool force);
  void restart_journal(const RunHeader& header, bool holds_work, bool guards_shards);

  std::string path_;
  std::string name_;
  std::string journal_path_;
  std::unique_ptr<Journal> journal_;
  Recording* beginning_;
  bool committed_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace kiln
