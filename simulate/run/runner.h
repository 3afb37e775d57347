// Runs episodes side by side in envs, which are refilled as episodes end.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "simulate/run/env_driver.h"
#include "simulate/run/world_plan.h"

namespace kiln {

/// How other threads and signal handlers watch and stop a run.
struct RunControl {
  /// Once set, each running episode sends a checkpoint, and no other begins.
  std::atomic<bool> stop = false;
  bool is_trial = false;  ///< Then a stop sends no checkpoints.
  std::atomic<std::int64_t> episodes_done = 0;
  std::atomic<std::int64_t> steps_taken = 0;
  /// Steps that need no taking: those before a checkpoint, and those after an early end.
  std::atomic<std::int64_t> steps_skipped = 0;
  std::atomic<std::int64_t> steps_resumed = 0;  ///< Of those, the ones before a checkpoint.
};

struct RunSeconds {
  double step = 0;
  double copy = 0;   ///< Reading, choosing and hashing rows; the mean over the worlds.
  double drain = 0;  ///< Waiting for the sink after the last step.
};

class Runner {
 public:
  using NextJob = std::function<std::optional<Job>()>;

  /// Makes the worlds for about `episodes` jobs. The plan must outlive the runner.
  Runner(const RunPlan& plan, std::int64_t episodes, const RunOptions& options);

  int envs() const { return envs_; }
  std::size_t world_count() const { return worlds_.size(); }

  /// Runs jobs until `next_job`, which one thread calls at a time, gives none. The sink is fed on a
  /// thread of its own, and has every segment when this returns or throws. The decider is never
  /// called together with `next_job`. Without one, actions that are decided outside never change.
  RunSeconds run(const NextJob& next_job, Sink& sink, RunControl& control,
                 Decider* decider = nullptr);

 private:
  const RunPlan& plan_;
  RunOptions options_;
  std::vector<WorldOptions> world_options_;
  std::vector<std::unique_ptr<World>> worlds_;
  int envs_ = 0;
};

}  // namespace kiln
