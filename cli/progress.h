#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>

#include "simulate/run/runner.h"

namespace kiln {

/// Such as "1:05:09".
std::string clock_text(double seconds);

/// While it exists, shows how a run is going on standard error: as a bar on a terminal, and as a
/// plain line now and then in a log. A short run shows nothing.
class Progress {
 public:
  Progress(const RunControl& control, std::int64_t episodes, std::int64_t steps_each);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  void show_until_closed();
  double fraction_done() const;
  std::string status(double seconds) const;

  const RunControl& control_;
  std::int64_t episodes_;
  double total_steps_;
  std::mutex mutex_;
  std::condition_variable closed_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace kiln
