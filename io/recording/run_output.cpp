#include "io/recording/run_output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "io/recording/earlier_run.h"
#include "io/recording/recording_writer.h"

namespace kiln {
namespace {

/// A journal may name any path, so only what an Output beside it could have made is removed.
void remove_stale_output(const std::string& journal, const std::string& name) {
  if (name.starts_with(".kiln-") && name.ends_with(".tmp") && name.find('/') == std::string::npos) {
    unlink(std::filesystem::path(journal).replace_filename(name).c_str());
  }
}

std::unique_ptr<Journal> open_journal_to_write(const std::string& path) {
  return std::make_unique<Journal>(path, path, JournalFile::Access::write);
}

}  // namespace

std::string journal_path(const std::string& output_path) { return output_path + ".part"; }

void refuse_to_resume(const std::string& name, const std::string& difference) {
  throw InputError({name}, "cannot resume a different run: " + difference,
                   "run it as before, or leave out --resume to start afresh");
}

RunOutput::RunOutput(std::string path, const RunHeader& header, const RunOutputOptions& options)
    : path_(std::move(path)), beginning_(options.beginning) {
  // This shows now whether the output can be written. Keeping it would leave a file after a kill.
  const Output trial(path_);
  name_ = trial.name();
  if (!trial.is_stream()) {
    open_named_journal(header, options);
    return;
  }
  if (options.resume)
    warnings_.emplace_back("--resume needs -o FILE: a stream keeps nothing to resume from");
  journal_ = open_journal_to_write(trial.temporary_path());
  journal_->restart(header);
}

void RunOutput::open_named_journal(const RunHeader& header, const RunOutputOptions& options) {
  const std::string path = journal_path(path_);
  require_free_to_write(path);
  journal_ = open_journal_to_write(path);
  bool is_recovered = false;
  bool holds_work = true;  // One that cannot be read may be another version's.
  try {
    is_recovered = journal_->recover();
    holds_work = !journal_->episodes().empty() || !journal_->damage().empty();
  } catch (const InputError&) {
    if (options.resume) throw;
  }
  for (const std::string& name : journal_->temporary_files()) remove_stale_output(path, name);
  if (options.resume && is_recovered &&
      !(options.force && is_other_shard(journal_->header(), header))) {
    resume_journal(header, options.force);
  } else {
    if (options.guards_shards && is_recovered && holds_work)
      refuse_other_shard(path, journal_->header(), header);
    restart_journal(header, holds_work, options.guards_shards);
  }
  journal_path_ = path;
}

void RunOutput::resume_journal(RunHeader header, bool force) {
  const std::string& path = journal_->name();
  const RunHeader& stored = journal_->header();
  if (const std::string difference = resume_difference(stored, header); !difference.empty())
    refuse_to_resume(path, difference);
  const std::string change = controller_difference(stored, header);
  if (!change.empty() && !journal_->episodes().empty()) {
    if (stored.controller->files != header.controller->files && !force) {
      throw InputError({path}, "cannot resume a different run: " + change,
                       "add --force to keep the episodes that the earlier one made, or leave out "
                       "--resume to start afresh");
    }
    warnings_.push_back(
        fmt::format("{}: {}, and what the earlier one decided is kept", path, change));
  }
  if (!header.controller) header.controller = stored.controller;
  for (const std::string& damage : journal_->damage())
    warnings_.push_back(fmt::format("{}: {}", path, damage));
  const std::vector<std::int64_t>& begun = journal_->episodes();
  // Such a journal was started afresh, over the recording.
  if (!begun.empty() && begun.front() < copied_count()) beginning_ = nullptr;
  journal_->resume(std::move(header));
}

void RunOutput::restart_journal(const RunHeader& header, bool holds_work, bool guards_shards) {
  const std::string path = journal_->name();
  // The journal's lock is held, so no other shard can finish between this look and the run.
  if (const auto earlier = guards_shards ? open_earlier_recording(path_) : nullptr) {
    try {
      refuse_other_shard(path_, earlier->header(), header);
    } catch (const InputError&) {
      if (!holds_work) unlink(path.c_str());
      throw;
    }
  }
  if (holds_work) {
    const std::string backup = unused_backup_path(path);
    if (rename(path.c_str(), backup.c_str()) != 0) throw_file_error(backup, "write", errno);
    warnings_.push_back(
        fmt::format("starting afresh; the unfinished run in {0} is kept as {1}. To go on with it "
                    "instead, rename it to {0} and add --resume",
                    path, backup));
    journal_ = open_journal_to_write(path);
  }
  journal_->restart(header);
}

RunOutput::~RunOutput() {
  if (can_resume() && (committed_ || journal_->episodes().empty())) unlink(journal_path_.c_str());
}

std::int64_t RunOutput::copied_count() const {
  return beginning_ != nullptr ? std::ssize(beginning_->episodes()) : 0;
}

Outcomes RunOutput::outcomes() {
  return count_outcomes(*journal_,
                        beginning_ != nullptr ? count_outcomes(*beginning_) : Outcomes{});
}

std::uint64_t RunOutput::commit(bool complete, const std::string& backup) {
  Output output(path_);
  output.keep_replaced_as(backup);
  journal_->note_temporary_file(std::filesystem::path(output.temporary_path()).filename());
  // A short run that replaces nothing has nothing on the disk to lose, so it need not wait for it.
  const bool durable = journal_->has_lasting_work() || is_regular_file(path_);
  const auto add_episodes = [&](RecordingWriter& writer) {
    if (beginning_ != nullptr) writer.add(*beginning_);
    writer.add(*journal_);
  };
  const std::uint64_t hash =
      write_recording(output, journal_->header(), complete, add_episodes, durable);
  committed_ = true;
  return hash;
}

}  // namespace kiln
