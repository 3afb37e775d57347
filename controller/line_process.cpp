#include "controller/line_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "controller/process_keeper.h"
#include "core/error.h"

namespace kiln {
namespace {

constexpr std::size_t longest_answer_bytes = std::size_t{64} << 20;
constexpr int pipe_check_milliseconds = 50;

LineProcess::Seconds pipe_clock() { return std::chrono::steady_clock::now().time_since_epoch(); }

[[noreturn]] void throw_start_failure() {
  throw MachineError({}, "cannot start the controller: " + std::generic_category().message(errno),
                     "free some memory, or raise the limits on processes and open files");
}

}  // namespace

void LineProcess::Descriptor::reset(int number) {
  if (number_ >= 0) close(number_);
  number_ = number;
}

void LineProcess::open_pipe(Descriptor& reader, Descriptor& writer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_start_failure();
  reader.reset(ends[0]);
  writer.reset(ends[1]);
  // If our own standard streams are closed, a pipe takes their numbers.
  for (Descriptor* end : {&reader, &writer}) end->reset(fcntl(*end, F_DUPFD_CLOEXEC, 3));
  if (reader < 0 || writer < 0) throw_start_failure();
}

LineProcess::LineProcess(const std::string& command) {
  Descriptor its_output;
  open_pipe(its_input_, to_it_);
  open_pipe(from_it_, its_output);
  fcntl(to_it_, F_SETFL, O_NONBLOCK);
  fcntl(from_it_, F_SETFL, O_NONBLOCK);
  Descriptor its_lifeline;
  Descriptor its_statuses;
  open_pipe(its_lifeline, lifeline_);
  open_pipe(statuses_, its_statuses);
  keeper_ = fork();
  if (keeper_ < 0) throw_start_failure();
  if (keeper_ == 0)
    become_keeper(command.c_str(), {its_input_, its_output, its_lifeline, its_statuses});
  its_statuses.reset();
  int failure = ECHILD;
  while (read(statuses_, &failure, sizeof failure) < 0 && errno == EINTR) {
  }
  fcntl(statuses_, F_SETFL, O_NONBLOCK);
  if (failure == 0) return;
  end_keeper();
  errno = failure;
  throw_start_failure();
}

LineProcess::~LineProcess() {
  finish(Seconds(0.2));
  end_keeper();
}

void LineProcess::end_keeper() {
  lifeline_.reset();
  while (waitpid(keeper_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

bool LineProcess::receive(std::string& text) const {
  std::array<char, 16384> block;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const ssize_t count = read(from_it_, block.data(), block.size());
  if (count > 0) text.append(block.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

std::optional<int> LineProcess::exit_status() {
  int status = -SIGKILL;  // The end of the keeper kills the shell.
  if (!status_ && read(statuses_, &status, sizeof status) >= 0) status_ = status;
  return status_;
}

LineProcess::Reply LineProcess::exchange(std::string_view line, Seconds patience,
                                         const std::atomic<bool>& stop) {
  std::string text;
  Seconds deadline = pipe_clock() + patience;
  for (std::size_t searched = 0;; searched = text.size()) {
    const ssize_t sent = line.empty() ? 0 : write(to_it_, line.data(), line.size());
    line.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    std::array<pollfd, 2> ends{{{from_it_, POLLIN, 0}, {line.empty() ? -1 : to_it_, POLLOUT, 0}}};
    const bool was_idle = poll(ends.data(), ends.size(), pipe_check_milliseconds) == 0;
    const bool has_ended = was_idle && exit_status();
    if (!receive(text) || (has_ended && text.size() == searched)) return {Outcome::closed, text};

    if (const std::size_t end = text.find('\n', searched); end != std::string::npos) {
      const bool is_one_answer = end + 1 == text.size() && line.empty();
      text.resize(is_one_answer ? end : text.size());
      return {is_one_answer ? Outcome::answered : Outcome::unasked, std::move(text)};
    }
    if (text.size() > longest_answer_bytes) return {Outcome::endless, std::move(text)};
    if (stop) deadline = std::min(deadline, pipe_clock() + Seconds(2));
    if (pipe_clock() > deadline) return {Outcome::late, std::move(text)};
  }
}

std::optional<int> LineProcess::finish(Seconds patience) {
  to_it_.reset();
  const Seconds deadline = pipe_clock() + patience;
  std::string ignored;
  while (!exit_status() && pipe_clock() < deadline) {
    ignored.clear();
    receive(ignored);
    if (ignored.empty()) poll(nullptr, 0, 1);
  }
  return exit_status();
}

}  // namespace kiln
