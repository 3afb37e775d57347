#pragma once

#include <array>
#include <atomic>
#include <csignal>

namespace kiln {

/// While it exists, SIGHUP, SIGINT and SIGTERM set `stop` instead of ending the process. If the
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
  std::array<void (*)(int), 3> previous_{};
};

}  // namespace kiln
