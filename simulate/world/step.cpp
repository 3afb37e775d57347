#include "simulate/world/step.h"

namespace kiln {

StageClock::~StageClock() {
  if (totals_ == nullptr) return;
  for (std::size_t stage = 0; stage < own_.size(); ++stage)
    (*totals_)[stage] += own_[stage].count();
}

void StageClock::start() {
  if (totals_ != nullptr) last_ = std::chrono::steady_clock::now();
}

void StageClock::lap(Stage stage) {
  if (totals_ == nullptr) return;
  const auto now = std::chrono::steady_clock::now();
  own_[static_cast<std::size_t>(stage)] += now - last_;
  last_ = now;
}

void begin_step(const Modules& modules, const Stages& stages, bool sorts_bvh, StageClock& clock) {
  clock.start();
  for (const Phase phase : {Phase::begin_step, Phase::events, Phase::forces})
    modules.run(stages, {phase});
  clock.lap(Stage::forces);
  modules.run(stages, {.phase = Phase::broad_phase, .sorts_bvh = sorts_bvh});
  clock.lap(Stage::broad_phase);
}

void repeat_broad_phase(const Modules& modules, const Stages& stages, StageClock& clock) {
  modules.run(stages, {.phase = Phase::broad_phase, .repeats = true});
  clock.lap(Stage::broad_phase);
}

void solve_step(const Modules& modules, const Stages& stages, bool repeats, StageClock& clock) {
  const auto run = [&](Phase phase) { modules.run(stages, {.phase = phase, .repeats = repeats}); };
  run(Phase::narrow_phase);
  clock.lap(Stage::narrow_phase);
  if (!repeats) {
    run(Phase::wake);
    run(Phase::constraints);
  }
  run(Phase::islands);
  clock.lap(Stage::islands);
  if (!modules.is_adaptive()) run(Phase::prepare);
  run(Phase::solve);
  clock.lap(Stage::solve);
}

void finish_step(const Modules& modules, const Stages& stages, StageClock& clock) {
  const auto run = [&](Stage stage, std::initializer_list<Phase> phases) {
    for (const Phase phase : phases) modules.run(stages, {phase});
    clock.lap(stage);
  };
  modules.solve_fixed_islands(stages);
  run(Stage::solve, {Phase::publish, Phase::couple, Phase::after_solve});
  run(Stage::continuous, {Phase::continuous});
  run(Stage::impacts, {Phase::impacts});
  run(Stage::commit, {Phase::before_commit, Phase::commit, Phase::follow});
  run(Stage::sense, {Phase::sense, Phase::end_step});
}

}  // namespace kiln
