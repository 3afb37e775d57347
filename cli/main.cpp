// Picks the subcommand, and turns failures and signals into exits.
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <system_error>

#include "cli/help_text.h"
#include "cli/outputs.h"
#include "cli/stop_signals.h"
#include "cli/subcommand.h"
#include "core/version.h"
#include "io/file/file.h"
#include "io/file/memory_shortage.h"

namespace kiln {
namespace {

/// A forked child has our handlers, but our temporary files are not its to remove.
const pid_t program_id = getpid();

void tidy_up_and_stop(int signal_number) {
  if (getpid() == program_id) remove_temporary_files();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

constexpr std::string_view out_of_memory_text =
    "kiln: error: out of memory\n  fix: use a smaller input, or allow more memory\n";

/// HDF5 crashes on some allocations that fail.
void explain_crash(int signal_number) {
  if (getpid() != program_id || !failed_for_lack_of_memory())
    return tidy_up_and_stop(signal_number);
  remove_temporary_files();
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, out_of_memory_text.data(), out_of_memory_text.size());
  _exit(static_cast<int>(ExitCode::machine_failed));
}

bool has_memory_limit() {
  rlimit space{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &space);
  getrlimit(RLIMIT_DATA, &data);
  return space.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

void install_signal_handlers() {
  // A signal that nohup ignored stays ignored.
  const auto install = [](int signal_number) {
    if (std::signal(signal_number, tidy_up_and_stop) == SIG_IGN)
      std::signal(signal_number, SIG_IGN);
  };
  std::ranges::for_each(stopping_signals, install);
  install(SIGPIPE);  // A closed pipe stops us quietly, like any filter.
  if (has_memory_limit()) std::signal(SIGSEGV, explain_crash);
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

/// The standard library throws the errno, and oneTBB a text.
bool is_thread_failure(const std::exception& error) {
  const auto* system = dynamic_cast<const std::system_error*>(&error);
  return system != nullptr ? system->code() == std::errc::resource_unavailable_try_again
                           : std::string_view(error.what()).starts_with("pthread_");
}

/// Prints the exception that is being handled. Memory may have run out, so it allocates none.
ExitCode report_failure() {
  try {
    throw;
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    if (dynamic_cast<const InputError*>(&error) != nullptr) return ExitCode::bad_input;
  } catch (const std::bad_alloc&) {
    std::fwrite(out_of_memory_text.data(), 1, out_of_memory_text.size(), stderr);
  } catch (const std::exception& error) {
    if (is_thread_failure(error)) {
      std::fputs(
          "kiln: error: cannot start a thread: the limit on processes or on memory is reached\n"
          "  fix: use fewer --threads, or raise ulimit -u or ulimit -v\n",
          stderr);
    } else {
      std::fprintf(stderr, "kiln: error: unexpected failure: %s\n", error.what());
    }
  }
  return ExitCode::machine_failed;
}

/// oneTBB's threads start each other, where nothing can catch a failure.
[[noreturn]] void exit_on_uncaught_failure() {
  if (getpid() != program_id || !std::current_exception()) std::abort();
  static std::mutex first_to_fail;
  first_to_fail.lock();
  const ExitCode code = report_failure();
  remove_temporary_files();
  _exit(static_cast<int>(code));
}

ExitCode run_and_report_failure(int count, char** arguments) {
  try {
    start_file_ledger();
    return run_program({arguments + 1, arguments + count});
  } catch (const std::exception&) {
    return report_failure();
  }
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) {
  kiln::install_signal_handlers();
  std::set_terminate(kiln::exit_on_uncaught_failure);
  return static_cast<int>(kiln::run_and_report_failure(argc, argv));
}
