#include "cli/subcommand.h"

#include <fmt/core.h>

#include "cli/help_text.h"
#include "cli/outputs.h"
#include "cli/parser.h"
#include "core/threads.h"
#include "io/file/file.h"

namespace kiln {
namespace {

constexpr int max_command_threads = 4096;

}  // namespace

Subcommand::Subcommand(const CommandEntry& entry) : name_(entry.name), command_(entry.make()) {
  command_->declare(options_);
  options_.flag("--force", command_->force,
                "Replace a file of another kind, or a different shard; never an input");
  options_.custom("--report", "FILE", "Write the summary as JSON; - is standard output",
                  [this](const Argument& given) {
                    if (given.text.empty()) given.refuse("a path, or - for standard output");
                    report_path_ = given.text;
                  });
  options_.value("--threads", "N", threads_, "Threads to use (default: the cores available)",
                 {.low = 1, .high = max_command_threads});
}

ExitCode Subcommand::run(const std::vector<std::string>& arguments) {
  if (!parse_arguments(name_, options_, arguments)) {
    print_text(command_help(*this));
    return ExitCode::done;
  }
  report_path_ = command_->report_path(report_path_);
  check_outputs_are_apart(options_, report_path_);
  command_->guard_output(report_path_, OutputKind::report);
  std::optional<Output> report_file;
  if (!report_path_.empty()) report_file.emplace(report_path_, Output::Content::text);
  if (threads_) set_thread_count(*threads_);

  Report report;
  const ExitCode code = command_->run(report);
  if (report_file) {
    report_file->write(report.text());
    report_file->commit();
  }
  return code;
}

const CommandEntry& find_command(const std::string& name) {
  std::string names;
  for (const CommandEntry& entry : CommandEntry::all()) {
    if (entry.name == name) return entry;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
  }
  throw InputError({}, fmt::format("\"{}\" is not a command", name), "start with one of " + names);
}

}  // namespace kiln
