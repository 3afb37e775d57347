#include "io/file/file_ledger.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "core/error.h"
#include "io/file/file.h"

namespace kiln {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

struct ClaimedFile {
  std::string path;
  std::string place;  ///< Empty for a stream.
  std::optional<FileIdentity> replaced;
};

struct FileLedger {
  std::atomic<pid_t> owner = 0;
  std::mutex mutex;
  std::map<FileIdentity, std::string> inputs;
  std::set<std::string> input_paths;
  std::map<const OutputClaim*, ClaimedFile> outputs;

  bool is_kept() const { return owner == getpid(); }
};

FileLedger& file_ledger() {
  static FileLedger ledger;
  return ledger;
}

/// Only a regular file has an identity. `stream` is the descriptor that stands for `path`, or -1.
std::optional<FileIdentity> identity_of_file(const std::string& path, int stream) {
  struct stat status{};
  const int failed = stream >= 0 ? fstat(stream, &status) : stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

ClaimedFile describe_output(const std::string& path) {
  if (is_standard_output(path)) return {"<stdout>", "", identity_of_file(path, STDOUT_FILENO)};
  return {path, place_of_file(path), identity_of_file(path, -1)};
}

[[noreturn]] void refuse_input_as_output(const std::string& input, const std::string& output) {
  throw InputError({output},
                   fmt::format("writing this would replace an input{}",
                               input == output ? "" : ", which is read as " + input),
                   "give the output another name");
}

void require_unread(const FileLedger& ledger, const ClaimedFile& output) {
  if (!output.replaced) return;
  const auto input = ledger.inputs.find(*output.replaced);
  if (input != ledger.inputs.end()) refuse_input_as_output(input->second, output.path);
}

void require_unclaimed(const FileLedger& ledger, const ClaimedFile& output) {
  require_unread(ledger, output);
  for (const auto& [claim, other] : ledger.outputs) {
    // Renaming parts two hard links, so named outputs meet only at one place.
    const bool is_shared = output.place.empty() || other.place.empty()
                               ? output.replaced && output.replaced == other.replaced
                               : output.place == other.place;
    if (!is_shared) continue;
    throw InputError({output.path}, "writing this would replace another of the command's outputs",
                     "give each a file of its own");
  }
}

}  // namespace

void start_file_ledger() { file_ledger().owner = getpid(); }

void note_input(const std::string& path) {
  FileLedger& ledger = file_ledger();
  if (!ledger.is_kept()) return;
  const bool is_stream = is_standard_stream(path);
  const std::optional<FileIdentity> identity =
      identity_of_file(path, is_stream ? STDIN_FILENO : -1);
  const std::lock_guard lock(ledger.mutex);
  if (!is_stream) ledger.input_paths.insert(path);
  if (!identity) return;
  const auto input = ledger.inputs.try_emplace(*identity, is_stream ? "<stdin>" : path).first;
  for (const auto& [claim, output] : ledger.outputs) {
    if (output.replaced == identity) refuse_input_as_output(input->second, output.path);
  }
}

std::set<std::string> noted_input_paths() {
  const std::lock_guard lock(file_ledger().mutex);
  return file_ledger().input_paths;
}

void require_free_to_write(const std::string& path) { const OutputClaim trial(path); }

OutputClaim::OutputClaim(std::string path) : path_(std::move(path)) {
  FileLedger& ledger = file_ledger();
  if (!ledger.is_kept()) return;
  ClaimedFile output = describe_output(path_);
  const std::lock_guard lock(ledger.mutex);
  require_unclaimed(ledger, output);
  ledger.outputs.emplace(this, std::move(output));
}

OutputClaim::~OutputClaim() {
  FileLedger& ledger = file_ledger();
  if (!ledger.is_kept()) return;
  const std::lock_guard lock(ledger.mutex);
  ledger.outputs.erase(this);
}

void OutputClaim::check() const {
  FileLedger& ledger = file_ledger();
  if (!ledger.is_kept()) return;
  const ClaimedFile output = describe_output(path_);
  const std::lock_guard lock(ledger.mutex);
  require_unread(ledger, output);
}

}  // namespace kiln
