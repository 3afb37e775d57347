#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "simulate/compute/device.h"

namespace kiln {

/// Work-stealing threads for the stages of a step, at a fraction of a microsecond for each stage.
///
/// Each thread claims runs of items from its own share first, so that it meets the same data in
/// every pass, and then from the others' shares. The leader waits for work to be done, never for a
/// thread to arrive, so a busy machine only makes a step serial.
class Team {
 public:
  explicit Team(int threads);

  /// Calls `stages` on this thread while the others stand by.
  void lead(const std::function<void()>& stages);
  void share(const StageFunction& stage, std::int32_t first, std::int32_t end, std::int32_t grain);

 private:
  /// The unclaimed runs: the first in the low half, and the end in the high half.
  struct alignas(64) Share {
    std::atomic<std::uint64_t> runs{0};
  };

  void help(int thread);
  /// Returns the number of runs that it did.
  std::int32_t work(int thread);
  void do_runs(std::int32_t first, std::int32_t end) const;

  std::vector<Share> shares_;
  // Read only by a thread that holds a claim, so the leader may change them between stages.
  alignas(64) StageFunction stage_{};
  std::int32_t first_ = 0;
  std::int32_t end_ = 0;
  std::int32_t grain_ = 1;
  std::atomic<int> sharers_{0};  ///< Those that were given runs. Any thread may read it.
  alignas(64) std::atomic<std::int32_t> helped_runs_{0};
  alignas(64) std::atomic<bool> leading_{false};
};

}  // namespace kiln
