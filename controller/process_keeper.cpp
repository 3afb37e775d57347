#include "controller/process_keeper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace kiln {
namespace {

[[noreturn]] void become_shell(const char* command, const KeeperPipes& pipes,
                               const sigset_t& mask) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGXFSZ, SIG_DFL);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  dup2(pipes.input, STDIN_FILENO);
  dup2(pipes.output, STDOUT_FILENO);
  execl("/bin/sh", "sh", "-c", command, nullptr);
  _exit(127);
}

/// Returns when standard input closes. The shell's status goes to standard output.
void watch_shell(pid_t shell) {
  sigset_t endings;
  sigemptyset(&endings);
  sigaddset(&endings, SIGCHLD);
  std::array<pollfd, 2> events{
      {{STDIN_FILENO, POLLIN, 0}, {signalfd(-1, &endings, SFD_NONBLOCK), POLLIN, 0}}};
  while (poll(events.data(), events.size(), -1) <= 0 || events[0].revents == 0) {
    signalfd_siginfo ignored{};
    if (read(events[1].fd, &ignored, sizeof ignored) <= 0) continue;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
      if (ended == shell && write(STDOUT_FILENO, &code, sizeof code) < 0) return;
    }
  }
}

/// Kills some children and waits for them, which makes theirs ours. Returns whether there were any.
bool kill_some_children() {
  std::array<char, 4096> list{};  // Each number is followed by a space.
  const int file = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
  const ssize_t size = read(file, list.data(), list.size());
  close(file);
  bool has_killed = false;
  pid_t child = 0;
  for (ssize_t at = 0; at < size; ++at) {
    if (list[at] != ' ') {
      child = (10 * child) + (list[at] - '0');
      continue;
    }
    if (child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, nullptr, 0) > 0) has_killed = true;
    child = 0;
  }
  return has_killed;
}

}  // namespace

void become_keeper(const char* command, const KeeperPipes& pipes) {
  sigset_t all;
  sigset_t inherited;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &inherited);
  // In a group and under a name of its own, it gets no Ctrl-C or kill that is meant for kiln.
  if (setpgid(0, 0) != 0) _exit(127);
  prctl(PR_SET_NAME, "keeper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::signal(SIGCHLD, SIG_DFL);
  const pid_t shell = fork();
  if (shell == 0) become_shell(command, pipes, inherited);
  const int started = shell > 0 ? 0 : errno;
  if (write(pipes.status, &started, sizeof started) > 0 && shell > 0) {
    // It must hold neither kiln's pipes open, nor the journal's lock.
    dup2(pipes.lifeline, STDIN_FILENO);
    dup2(pipes.status, STDOUT_FILENO);
    closefrom(STDERR_FILENO);
    watch_shell(shell);
  }
  while (kill_some_children()) {
  }
  kill(0, SIGKILL);  // Where /proc lists no children, this reaches those that stayed in the group.
  _exit(127);
}

}  // namespace kiln
