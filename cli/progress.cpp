#include "cli/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "cli/report.h"

namespace kiln {
namespace {

constexpr std::chrono::milliseconds bar_interval{500};
constexpr std::chrono::seconds first_log_interval{5};
constexpr std::chrono::seconds longest_log_interval{60};
constexpr int bar_cells = 16;

bool can_redraw_a_line() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

/// Overwrites the terminal's last line. A line that wrapped could not be overwritten.
void redraw_terminal_line(const std::string& line) {
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  std::fprintf(stderr, "\r%.*s\x1b[K", known ? size.ws_col - 1 : 79, line.c_str());
}

}  // namespace

std::string clock_text(double seconds) {
  const auto whole = static_cast<std::int64_t>(std::min(seconds, 1e12));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

Progress::Progress(const RunControl& control, std::int64_t episodes, std::int64_t steps_each)
    : control_(control),
      episodes_(episodes),
      total_steps_(std::max(1.0, static_cast<double>(episodes) * static_cast<double>(steps_each))),
      thread_([this] { show_until_closed(); }) {}

Progress::~Progress() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  closed_.notify_one();
  thread_.join();
}

void Progress::show_until_closed() {
  const bool on_terminal = can_redraw_a_line();
  const RunClock::time_point started = RunClock::now();
  std::chrono::milliseconds interval = on_terminal ? bar_interval : first_log_interval;
  bool drawn = false;
  std::unique_lock lock(mutex_);
  while (!closed_.wait_for(lock, interval, [&] { return closing_; })) {
    const std::string line = status(seconds_since(started));
    if (on_terminal) {
      const auto filled = static_cast<std::size_t>(fraction_done() * bar_cells);
      redraw_terminal_line(fmt::format("[{:.<{}}] {}", std::string(filled, '#'), bar_cells, line));
      drawn = true;
    } else {
      print_summary(line);
      interval = std::min<std::chrono::milliseconds>(2 * interval, longest_log_interval);
    }
  }
  if (drawn) redraw_terminal_line("");
}

double Progress::fraction_done() const {
  return std::min(
      1.0, static_cast<double>(control_.steps_taken + control_.steps_skipped) / total_steps_);
}

std::string Progress::status(double seconds) const {
  const auto taken = static_cast<double>(control_.steps_taken);
  const double done = fraction_done();
  // What an earlier run did says nothing of this one's pace.
  const double gained = done - (static_cast<double>(control_.steps_resumed) / total_steps_);
  const std::string left = gained > 0 ? clock_text(seconds * (1 - done) / gained) : "?";
  return fmt::format("{:.0f}%, {}/{} episodes, {:.0f} steps/s, {} left", 100 * done,
                     control_.episodes_done.load(), episodes_, taken / seconds, left);
}

}  // namespace kiln
