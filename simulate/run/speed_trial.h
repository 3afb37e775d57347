#pragma once

#include "simulate/run/runner.h"

namespace kiln {

/// Steps the first episodes for about `length` after a warm-up, records nothing, and returns the
/// seconds that all `episodes` would take at that speed. It is infinite if the warm-up takes longer
/// than `patience`. Actions that are decided outside never change.
double predict_run_seconds(const RunPlan& plan, std::int64_t episodes, const RunOptions& options,
                           RunClock::duration length, RunClock::duration patience);

}  // namespace kiln
