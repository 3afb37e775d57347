#include "io/file/child_process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "core/error.h"

namespace kiln {
namespace {

constexpr std::size_t child_base_memory = std::size_t{768} << 20;
constexpr std::size_t child_memory_per_byte = 64;  // Compressed meshes and XML both expand a lot.
constexpr std::size_t child_base_seconds = 3;
constexpr std::size_t child_bytes_per_second = std::size_t{2} << 20;
constexpr int child_out_of_memory = 4;  // An exit code.

/// Only ever set in a child, which has one thread.
struct ChildAllowance {
  bool is_child = false;
  std::size_t memory_at_start = 0;
  rlim_t inherited_memory = RLIM_INFINITY;
  std::size_t input_bytes = 0;
} child_allowance;

std::size_t mapped_bytes() {
  std::array<char, 64> text{};
  const int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return 0;
  const bool was_read = read(descriptor, text.data(), text.size() - 1) > 0;
  close(descriptor);
  return was_read ? std::strtoull(text.data(), nullptr, 10) * getpagesize() : 0;
}

void set_soft_limit(decltype(RLIMIT_AS) resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

void prepare_child() {
  // The parent's handlers would remove its temporary files.
  for (const int number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    if (std::signal(number, SIG_DFL) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  set_soft_limit(RLIMIT_CORE, 0);
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  rlimit memory{};
  getrlimit(RLIMIT_AS, &memory);
  child_allowance = {true, mapped_bytes(), memory.rlim_cur};
  allow_child_input(0);
}

[[noreturn]] void run_as_child(const std::function<std::string()>& work, int descriptor) noexcept {
  prepare_child();
  const std::string result = work();
  for (std::size_t sent = 0; sent < result.size();) {
    const ssize_t count = write(descriptor, result.data() + sent, result.size() - sent);
    if (count <= 0) _exit(EXIT_FAILURE);
    sent += count;
  }
  _exit(EXIT_SUCCESS);
}

[[noreturn]] void throw_child_failure() {
  throw MachineError({}, "cannot start a process: " + std::generic_category().message(errno),
                     "free some memory, or raise the limit on processes");
}

}  // namespace

void allow_child_input(std::size_t bytes) {
  if (!child_allowance.is_child) return;
  constexpr unsigned wall_seconds_per_cpu_second =
      100;  // Only a child that is stuck waits so long.
  const std::size_t input = child_allowance.input_bytes += bytes;
  const std::size_t seconds = child_base_seconds + input / child_bytes_per_second;
  set_soft_limit(RLIMIT_CPU, seconds);
  alarm(seconds * wall_seconds_per_cpu_second);
  if (child_allowance.memory_at_start == 0) return;
  set_soft_limit(RLIMIT_AS, std::min<rlim_t>(child_allowance.inherited_memory,
                                             child_allowance.memory_at_start + child_base_memory +
                                                 input * child_memory_per_byte));
}

void leave_if_machine_lacks_memory() {
  rlimit memory{};
  getrlimit(RLIMIT_AS, &memory);
  const bool is_inherited =
      memory.rlim_cur != RLIM_INFINITY && memory.rlim_cur == child_allowance.inherited_memory;
  if (child_allowance.is_child && is_inherited) _exit(child_out_of_memory);
}

ChildOutcome run_in_child_process(const std::function<std::string()>& work) {
  // A pipe would stay open in the children that other threads fork meanwhile.
  struct ResultFile {
    int descriptor = memfd_create("kiln-import", MFD_CLOEXEC);
    ~ResultFile() { close(descriptor); }
  } const file;
  if (file.descriptor < 0) throw_child_failure();
  const pid_t child = fork();
  if (child < 0) throw_child_failure();
  if (child == 0) run_as_child(work, file.descriptor);

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM)) {
    return {ChildOutcome::Ending::too_slow};
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == child_out_of_memory) throw std::bad_alloc();
  if (status != 0) return {ChildOutcome::Ending::crashed};
  ChildOutcome outcome;
  outcome.result.resize(lseek(file.descriptor, 0, SEEK_END));
  for (off_t done = 0; done < std::ssize(outcome.result);) {
    const ssize_t count =
        pread(file.descriptor, &outcome.result[done], outcome.result.size() - done, done);
    if (count <= 0) return {ChildOutcome::Ending::crashed};
    done += count;
  }
  return outcome;
}

}  // namespace kiln
