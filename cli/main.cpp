// Picks the subcommand, handles the options that all of them share, and turns failures into exits.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>
#include <optional>

#include "cli/command.h"
#include "cli/help.h"
#include "cli/parser.h"
#include "core/threads.h"
#include "core/version.h"
#include "io/file.h"

namespace kiln {
namespace {

constexpr int max_command_threads = 4096;

void tidy_up_and_stop(int signal_number) {
  remove_temporary_files();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void install_signal_handlers() {
  // A closed pipe stops us quietly, like any filter. A signal that nohup ignored stays ignored.
  for (const int signal_number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    if (std::signal(signal_number, tidy_up_and_stop) == SIG_IGN)
      std::signal(signal_number, SIG_IGN);
  }
  // A write past the file size limit then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

ExitCode print_and_finish(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw_file_error("<stdout>", "write", errno);
  }
  return ExitCode::done;
}

void check_report_path(const std::string& path, const Options& options) {
  const std::string* output = options.output_path();
  if (output != nullptr && !options.is_dry() && is_standard_output(path) &&
      is_standard_output(*output)) {
    throw InputError({}, "the report and the data would both go to standard output",
                     "name a file with -o, or with --report");
  }
  const auto is_report = [&](const std::string& other) { return is_same_file(path, other); };
  if ((output != nullptr && is_report(*output)) ||
      std::ranges::any_of(options.input_paths(), is_report)) {
    throw InputError({path}, "the report would replace an input or the output",
                     "give --report a file of its own");
  }
}

/// Two outputs in one place would replace each other, or mix in the pipe.
void check_outputs_are_apart(std::vector<Argument> outputs, const std::string& report_path) {
  if (!report_path.empty()) outputs.push_back({"--report", report_path});
  for (auto a = outputs.begin(); a != outputs.end(); ++a) {
    for (auto b = a + 1; b != outputs.end(); ++b) {
      const bool share_pipe = is_standard_output(a->text) && is_standard_output(b->text);
      if (a->name == b->name || (!share_pipe && !is_same_file(a->text, b->text))) continue;
      throw InputError({},
                       fmt::format("{} and {} would both go to {}", a->name, b->name,
                                   share_pipe ? "standard output" : a->text),
                       "give each a file of its own");
    }
  }
}

ExitCode run_subcommand(const CommandEntry& entry, const std::vector<std::string>& arguments) {
  const std::unique_ptr<Command> command = entry.make();
  Options options;
  command->declare(options);
  std::string report_path;
  std::optional<int> threads;
  options.custom("--report", "FILE", "Write the summary as JSON; - is standard output",
                 [&](const Argument& given) {
                   if (given.text.empty()) given.refuse("a path, or - for standard output");
                   report_path = given.text;
                 });
  options.value("--threads", "N", threads, "Threads to use (default: the cores available)",
                {.low = 1, .high = max_command_threads});
  if (!parse_arguments(std::string(entry.name), options, arguments)) {
    return print_and_finish(command_help(entry.name, options));
  }

  check_outputs_are_apart(options.extra_outputs(), report_path);
  std::optional<Output> report_file;
  if (!report_path.empty()) {
    check_report_path(report_path, options);
    report_file.emplace(report_path, Output::Content::text);
  }
  if (threads) set_thread_count(*threads);

  Report report;
  const ExitCode code = command->run(report);
  if (report_file) {
    report_file->write(report.text());
    report_file->commit();
  }
  return code;
}

const CommandEntry& find_subcommand(const std::string& name) {
  std::string names;
  for (const CommandEntry& entry : CommandEntry::all()) {
    if (entry.name == name) return entry;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", entry.name);
  }
  throw InputError({}, fmt::format("\"{}\" is not a command", name), "start with one of " + names);
}

ExitCode run_program(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    std::fputs(program_help().c_str(), stderr);
    return ExitCode::bad_input;
  }
  const std::string& first = arguments[0];
  if (first == "--version") return print_and_finish(fmt::format("kiln {}\n", kiln_version()));
  if (first == "--help" || first == "-h" || first == "help") {
    if (arguments.size() == 1) return print_and_finish(program_help());
    return run_subcommand(find_subcommand(arguments[1]), {"--help"});
  }
  return run_subcommand(find_subcommand(first), {arguments.begin() + 1, arguments.end()});
}

ExitCode run_and_report_failure(int count, char** arguments) {
  try {
    return run_program({arguments + 1, arguments + count});
  } catch (const InputError& error) {
    print_summary(error.what());
    return ExitCode::bad_input;
  } catch (const MachineError& error) {
    print_summary(error.what());
  } catch (const std::bad_alloc&) {
    std::fputs("kiln: error: out of memory\n  fix: use a smaller input, or allow more memory\n",
               stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kiln: error: unexpected failure: %s\n", error.what());
  }
  return ExitCode::machine_failed;
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
  kiln::install_signal_handlers();
  return static_cast<int>(kiln::run_and_report_failure(argc, argv));
}
