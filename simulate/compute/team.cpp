#include "simulate/compute/team.h"

#include <algorithm>
#include <cassert>
#include <thread>

#include "core/threads.h"

namespace kiln {
namespace {

/// Spins at first, then lets a thread with work have the core.
class Backoff {
 public:
  void wait() {
    if (++spins_ > 2000) {
      std::this_thread::yield();
    } else {
#ifdef __SSE2__
      __builtin_ia32_pause();
#endif
    }
  }

 private:
  std::int64_t spins_ = 0;
};

std::uint64_t pack_runs(std::int64_t first, std::int64_t end) {
  return static_cast<std::uint64_t>(end) << 32 | static_cast<std::uint64_t>(first);
}

}  // namespace

Team::Team(int threads) : shares_(static_cast<std::size_t>(threads)) {}

void Team::lead(const std::function<void()>& stages) {
  leading_.store(true, std::memory_order_relaxed);
  const auto leader = [&] {
    struct StopHelpers {
      std::atomic<bool>& leading;
      ~StopHelpers() { leading.store(false, std::memory_order_relaxed); }
    } const stop_helpers{leading_};
    stages();
  };
  run_with_helpers(static_cast<int>(shares_.size()) - 1, leader,
                   [this](int thread) { help(thread); });
}

void Team::share(const StageFunction& stage, std::int32_t first, std::int32_t end,
                 std::int32_t grain) {
  assert(grain > 0 && first < end);
  stage_ = stage;
  first_ = first;
  end_ = end;
  grain_ = grain;
  helped_runs_.store(0, std::memory_order_relaxed);
  const std::int64_t runs = (end - first + grain - 1) / grain;
  const auto threads = std::min<std::int64_t>(std::ssize(shares_), runs);
  sharers_.store(static_cast<int>(threads), std::memory_order_relaxed);
  for (auto thread = threads - 1; thread >= 0; --thread) {
    shares_[thread].runs.store(pack_runs(runs * thread / threads, runs * (thread + 1) / threads),
                               std::memory_order_release);
  }
  const std::int64_t others = runs - work(0);
  for (Backoff backoff; helped_runs_.load(std::memory_order_acquire) != others;) backoff.wait();
}

void Team::help(int thread) {
  Backoff backoff;
  while (leading_.load(std::memory_order_relaxed)) {
    // Polling only its own share spares the other threads' cache lines.
    const std::uint64_t runs = shares_[thread].runs.load(std::memory_order_relaxed);
    if (static_cast<std::uint32_t>(runs) == runs >> 32) {
      backoff.wait();
      continue;
    }
    // A stage ends only after this sum, so the runs counted all belong to one stage.
    const std::int32_t done = work(thread);
    if (done > 0) helped_runs_.fetch_add(done, std::memory_order_release);
    backoff = {};
  }
}

std::int32_t Team::work(int thread) {
  std::int32_t done = 0;
  bool stole = false;
  // If every thread looked at every share, a stage would cost threads^2 cache misses. So a helper
  // goes beyond its neighbours only once it has found the load uneven.
  constexpr int most_turns = 4;
  const int sharers = std::max(sharers_.load(std::memory_order_relaxed), thread + 1);
  for (int turn = 0; turn < sharers && (thread == 0 || turn < most_turns || stole); ++turn) {
    std::atomic<std::uint64_t>& share = shares_[(thread + turn) % sharers].runs;
    std::uint64_t runs = share.load(std::memory_order_relaxed);
    for (;;) {
      const auto first = static_cast<std::int32_t>(runs & 0xffffffffU);
      const auto end = static_cast<std::int32_t>(runs >> 32);
      if (first == end) break;
      // The owner takes from the front and others from the back, in chunks that shrink.
      const std::int32_t chunk = std::clamp((end - first) / 4, 1, 16);
      const bool own = turn == 0;
      const std::uint64_t rest =
          own ? pack_runs(first + chunk, end) : pack_runs(first, end - chunk);
      if (!share.compare_exchange_weak(runs, rest, std::memory_order_acquire)) continue;
      do_runs(own ? first : end - chunk, own ? first + chunk : end);
      done += chunk;
      stole = !own;
      runs = rest;
    }
  }
  return done;
}

void Team::do_runs(std::int32_t first, std::int32_t end) const {
  stage_(first_ + first * grain_, std::min(first_ + end * grain_, end_));
}

}  // namespace kiln
