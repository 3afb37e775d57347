#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "simulate/run/segment.h"

namespace kiln {

/// Takes segments from any thread, and feeds them to another sink on a thread of its own. Callers
/// wait while it is a few megabytes behind. If that sink throws, so does every later call.
class BackgroundSink final : public Sink {
 public:
  explicit BackgroundSink(Sink& target);
  BackgroundSink(const BackgroundSink&) = delete;
  BackgroundSink& operator=(const BackgroundSink&) = delete;
  /// Passes on what is still queued.
  ~BackgroundSink() override;

  void accept(Segment segment) override;
  void flush() override;

 private:
  void feed_target();

  Sink& target_;
  std::mutex mutex_;
  std::condition_variable filled_;
  std::condition_variable drained_;
  std::vector<Segment> queue_;
  std::size_t queued_bytes_ = 0;
  bool feeding_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace kiln
