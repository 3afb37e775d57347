// The order of a step. It has two parts, since the host may have to grow the contact arrays between
// them.
#pragma once

#include <chrono>

#include "simulate/world/modules.h"
#include "simulate/world/stage_times.h"

namespace kiln {

class StageClock {
 public:
  /// Without `totals`, it never reads the time.
  explicit StageClock(StageTimes* totals) : totals_(totals) {}
  StageClock(const StageClock&) = delete;
  StageClock& operator=(const StageClock&) = delete;
  ~StageClock();

  void start();
  /// Gives a stage the time since start() or the last lap.
  void lap(Stage stage);

 private:
  StageTimes* totals_;
  std::chrono::steady_clock::time_point last_;
  std::array<std::chrono::nanoseconds, stage_names.size()> own_{};
};

/// Up to the search for new pairs, which sets Counter::needed_slots.
void begin_step(const Modules& modules, const Stages& stages, bool sorts_bvh, StageClock& clock);
/// The same search again, after the solver has set Counter::widened.
void repeat_broad_phase(const Modules& modules, const Stages& stages, StageClock& clock);
/// From the new pairs to the solver's result. It changes no body, so it can be repeated.
void solve_step(const Modules& modules, const Stages& stages, bool repeats, StageClock& clock);
void finish_step(const Modules& modules, const Stages& stages, StageClock& clock);

}  // namespace kiln
