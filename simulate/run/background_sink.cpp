#include "simulate/run/background_sink.h"

#include <utility>

#include "core/threads.h"

namespace kiln {
namespace {

constexpr std::size_t most_queued_bytes = std::size_t{2} << 20;

}  // namespace

BackgroundSink::BackgroundSink(Sink& target)
    : target_(target), thread_([this] { feed_target(); }) {}

BackgroundSink::~BackgroundSink() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  filled_.notify_one();
  thread_.join();
}

void BackgroundSink::accept(Segment segment) {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] { return failure_ || queued_bytes_ < most_queued_bytes; });
  if (failure_) std::rethrow_exception(failure_);
  queued_bytes_ += sizeof segment + segment.frames.size() +
                   segment.decisions.size() * sizeof(float) +
                   (segment.checkpoint ? segment.checkpoint->state.size() : 0);
  queue_.push_back(std::move(segment));
  lock.unlock();
  filled_.notify_one();
}

void BackgroundSink::flush() {
  std::unique_lock lock(mutex_);
  drained_.wait(lock, [&] { return failure_ || (queue_.empty() && !feeding_); });
  if (failure_) std::rethrow_exception(failure_);
}

void BackgroundSink::feed_target() {
  keep_loops_on_this_thread();
  std::unique_lock lock(mutex_);
  while (!failure_) {
    filled_.wait(lock, [&] { return closing_ || !queue_.empty(); });
    if (queue_.empty()) return;
    std::vector<Segment> batch = std::exchange(queue_, {});
    queued_bytes_ = 0;
    feeding_ = true;
    lock.unlock();
    drained_.notify_all();

    std::exception_ptr failure;
    try {
      for (Segment& segment : batch) target_.accept(std::move(segment));
      target_.flush();
    } catch (...) {
      failure = std::current_exception();
    }

    lock.lock();
    failure_ = failure;
    feeding_ = false;
    drained_.notify_all();
  }
}

}  // namespace kiln
