#include "io/run_output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "io/recording.h"
#include "io/recording_writer.h"

namespace kiln {
namespace {

bool is_file_on_disk(const std::string& path) {
  std::error_code error;
  return !is_standard_output(path) && std::filesystem::is_regular_file(path, error);
}

/// A journal may name any path, so only what an Output beside it could have made is removed.
void remove_stale_output(const std::string& journal, const std::string& name) {
  if (name.starts_with(".kiln-") && name.ends_with(".tmp") && name.find('/') == std::string::npos) {
    unlink(std::filesystem::path(journal).replace_filename(name).c_str());
  }
}

std::string run_difference(const RunHeader& stored, const RunHeader& header) {
  std::string difference = compare_origins(stored, header).first_that_matters();
  if (difference.empty() && (stored.first_episode != header.first_episode ||
                             stored.episode_count != header.episode_count)) {
    return fmt::format("it is of {} episodes from number {}, not {} from number {}",
                       stored.episode_count, stored.first_episode, header.episode_count,
                       header.first_episode);
  }
  if (difference.empty() && !same_datasets(stored, header)) return "it has other channels";
  return difference;
}

}  // namespace

std::string journal_path(const std::string& output_path) { return output_path + ".part"; }

void require_same_run(const std::string& name, const RunHeader& stored, const RunHeader& header) {
  const std::string difference = run_difference(stored, header);
  if (difference.empty()) return;
  throw InputError({name}, "cannot resume a different run: " + difference,
                   "run it as before, or leave out --resume to start afresh");
}

std::unique_ptr<Recording> find_finished_run(const std::string& path, const RunHeader& header) {
  if (!is_file_on_disk(path)) return nullptr;
  std::unique_ptr<Recording> found;
  try {
    found = open_recording(path, {.skip_assets = true});
  } catch (const InputError&) {
    return nullptr;  // What is no recording holds no work to keep.
  }
  if (!found->complete()) return nullptr;
  const std::string journal = journal_path(path);
  if (!is_file_on_disk(journal)) {
    require_same_run(path, found->header(), header);
    return found;
  }
  if (!run_difference(found->header(), header).empty()) return nullptr;

  // The run was stopped between naming its recording and removing its journal.
  Journal left(journal, journal, JournalFile::Access::write);
  if (!left.recover() || run_difference(left.header(), header).empty()) unlink(journal.c_str());
  return found;
}

RunOutput::RunOutput(std::string path, const RunHeader& header, bool resume)
    : path_(std::move(path)) {
  // This shows now whether the output can be written. Keeping it would leave a file after a kill.
  const Output trial(path_);
  name_ = trial.name();
  if (!trial.is_stream()) {
    open_named_journal(header, resume);
    return;
  }
  if (resume)
    warnings_.emplace_back("--resume needs -o FILE: a stream keeps nothing to resume from");
  journal_ = std::make_unique<Journal>(trial.temporary_path(), trial.temporary_path(),
                                       JournalFile::Access::write);
  journal_->restart(header);
}

void RunOutput::open_named_journal(const RunHeader& header, bool resume) {
  const std::string path = journal_path(path_);
  const bool existed = is_file_on_disk(path);
  journal_ = std::make_unique<Journal>(path, path, JournalFile::Access::write);
  if (resume && journal_->recover()) {
    require_same_run(path, journal_->header(), header);
    for (const std::string& damage : journal_->damage()) {
      warnings_.push_back(fmt::format("{}: {}", path, damage));
    }
    for (const std::string& name : journal_->temporary_files()) remove_stale_output(path, name);
    journal_->resume(header);
  } else {
    if (existed && !resume) {
      warnings_.push_back(fmt::format(
          "starting afresh over the unfinished run in {}; --resume would go on with it", path));
    }
    journal_->restart(header);
  }
  journal_path_ = path;
}

RunOutput::~RunOutput() {
  if (can_resume() && (committed_ || journal_->episodes().empty())) unlink(journal_path_.c_str());
}

std::uint64_t RunOutput::commit(bool complete) {
  Output output(path_);
  journal_->note_temporary_file(std::filesystem::path(output.temporary_path()).filename());
  // A short run that replaces nothing has nothing on the disk to lose, so it need not wait for it.
  const bool durable = journal_->has_lasting_work() || is_file_on_disk(path_);
  const std::uint64_t hash = write_recording(
      output, journal_->header(), complete, [&](RecordingWriter& writer) { writer.add(*journal_); },
      durable);
  committed_ = true;
  return hash;
}

}  // namespace kiln
