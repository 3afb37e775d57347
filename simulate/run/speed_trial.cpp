#include "simulate/run/speed_trial.h"

#include <future>
#include <limits>

namespace kiln {
namespace {

class DiscardingSink final : public Sink {
  void accept(Segment /*segment*/) override {}
};

/// When a count of steps was first seen.
struct StepMark {
  RunClock::time_point time;
  std::int64_t steps = 0;
};

}  // namespace

double predict_run_seconds(const RunPlan& plan, std::int64_t episodes, const RunOptions& options,
                           RunClock::duration length, RunClock::duration patience) {
  const RunClock::time_point started = RunClock::now();
  Runner runner(plan, episodes, options);
  std::int64_t begun = 0;
  const auto next_job = [&] {
    return begun < episodes ? std::optional(Job{begun++}) : std::nullopt;
  };
  RunControl control;
  control.is_trial = true;
  DiscardingSink sink;
  auto trial = std::async(std::launch::async, [&] { runner.run(next_job, sink, control); });

  // The first steps find every pair, grow the arrays and capture a GPU's graphs.
  const std::int64_t round = runner.envs();
  StepMark first;
  StepMark last;
  while (trial.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
    // Steps that an early end made needless count as covered.
    const StepMark now{RunClock::now(), control.steps_taken + control.steps_skipped};
    if (control.stop) continue;
    if (now.steps > last.steps) last = now;
    if (first.steps == 0 && now.steps >= 2 * round) first = now;
    const bool is_timed = first.steps > 0 && last.steps >= first.steps + round;
    if (is_timed ? now.time > first.time + length : now.time > started + patience)
      control.stop = true;
  }
  trial.get();
  if (!control.stop) return seconds_since(started);
  if (first.steps == 0 || last.steps == first.steps) return std::numeric_limits<double>::infinity();
  const double all_steps = static_cast<double>(episodes) * static_cast<double>(plan.steps);
  return seconds_in(first.time - started) + seconds_in(last.time - first.time) *
                                                (all_steps - static_cast<double>(first.steps)) /
                                                static_cast<double>(last.steps - first.steps);
}

}  // namespace kiln
