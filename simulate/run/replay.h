// Running a recording's episodes again.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "simulate/run/comparer.h"
#include "simulate/run/runner.h"

namespace kiln {

/// An episode of a recording, and which of its checkpoints to start from.
struct ReplayItem {
  std::int64_t row = 0;
  std::int64_t checkpoint = -1;  ///< -1 starts at step 0.
  std::int64_t step = 0;
};

/// Every episode, or one; each from its last checkpoint at or before step `from`. Episodes that
/// end before that step are left out. Throws InputError if that leaves none.
std::vector<ReplayItem> choose_replay_items(Recording& recording,
                                            std::optional<std::int64_t> episode, std::int64_t from);

Job replay_job(Recording& recording, const ReplayItem& item);

/// Decides as a recording's files and controller did. An episode that outlives them ends.
class RecordedDecisions final : public Decider {
 public:
  explicit RecordedDecisions(Recording& recording);

  void decide(std::span<DecisionRequest* const> requests, const std::atomic<bool>& stop) override;
  /// Whoever else reads the recording meanwhile must hold it.
  std::mutex& reading() { return reading_; }

 private:
  std::mutex reading_;
  ReadAhead rows_;
};

/// Compares each frame with the stored one as it is made. `header` describes the new run.
Comparison replay_and_compare(Recording& recording, const std::vector<ReplayItem>& items,
                              const RunHeader& header, const Tolerances& tolerances, Runner& runner,
                              RunControl& control);

}  // namespace kiln
