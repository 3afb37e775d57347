// What a run would cost, from a short trial of its first episodes.
#pragma once

#include <cstdint>

#include "simulate/run/runner.h"

namespace kiln {

struct RunEstimate {
  double steps = 0;
  double seconds = 0;  ///< The time spent stepping [s].
  double bytes = 0;    ///< The size of the episodes' rows and checkpoints, before compression.
  double asset_samples = 0;
  std::int64_t tried_episodes = 0;
  std::int64_t tried_steps = 0;
  std::int64_t invalid_episodes = 0;  ///< Among those tried.
};

/// Begins episodes of `header`'s range for half of `limit`, and stops any that then still run at
/// the limit. It keeps nothing of them.
RunEstimate estimate_run(const RunPlan& plan, const RunHeader& header, Runner& runner,
                         RunClock::duration limit, Decider* decider = nullptr);

}  // namespace kiln
