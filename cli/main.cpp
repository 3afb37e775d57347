// Picks the subcommand, and turns failures and signals into exits.
#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <new>

#include "cli/help_text.h"
#include "cli/outputs.h"
#include "cli/subcommand.h"
#include "core/version.h"
#include "io/file.h"

namespace kiln {
namespace {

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

ExitCode run_program(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    std::fputs(program_help().c_str(), stderr);
    return ExitCode::bad_input;
  }
  const std::string& first = arguments[0];
  if (first == "--version") {
    print_text(fmt::format("kiln {}\n", kiln_version()));
    return ExitCode::done;
  }
  Subcommand command(find_command(first == "--help" || first == "-h" ? "help" : first));
  return command.run({arguments.begin() + 1, arguments.end()});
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
