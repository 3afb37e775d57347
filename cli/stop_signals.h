#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace kiln {

/// Schedulers send the last three ahead of a time limit or a preemption.
inline constexpr std::array stopping_signals{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

/// While it exists, those signals set `stop` instead of ending the process. If the
/// process is still there some seconds later, it exits all the same.
class StopOnSignals {
 public:
  explicit StopOnSignals(std::atomic<bool>& stop);
  StopOnSignals(const StopOnSignals&) = delete;
  StopOnSignals& operator=(const StopOnSignals&) = delete;
  ~StopOnSignals();

  /// The number of the first signal that came, or 0.
  static int caught();

 private:
  std::array<void (*)(int), stopping_signals.size()> previous_{};
};

}  // namespace kiln
