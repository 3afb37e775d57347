#include "simulate/run/env_episode.h"

#include <utility>

namespace kiln {

void EnvEpisode::begin(std::int64_t number, const Episode& episode) {
  world_.start(env_, episode.params);
  actions_.begin(number, episode.params);
  number_ = number;
  step_ = 0;
  sampling_fault_.reset();
  if (episode.fault) sampling_fault_ = episode.fault->cause;
  forget_readings();
}

void EnvEpisode::restore(std::int64_t step, std::span<const std::byte> state) {
  world_.restore(env_, state);
  step_ = step;
  forget_readings();
}

void EnvEpisode::count_step() {
  ++step_;
  forget_readings();
}

void EnvEpisode::read_frame() {
  if (std::exchange(frame_is_read_, true)) return;
  world_.read_frame(env_, rows_);
  actions_.read_frame(rows_);
}

void EnvEpisode::forget_readings() {
  frame_is_read_ = false;
  measures_.reset();
}

Observation EnvEpisode::observe(const ValuePath& value) {
  if (value.needs_frame()) read_frame();
  if (value.needs_measures() && !measures_) measures_ = world_.measure(env_);
  return {step_, static_cast<double>(step_) * dt_, measures_.value_or(Measures{}), &rows_};
}

std::optional<double> EnvEpisode::violation(const BoundCondition& condition) {
  return condition.violation(observe(condition.value()));
}

std::optional<std::string> EnvEpisode::fault() const {
  return sampling_fault_ ? sampling_fault_ : world_.fault(env_);
}

const Condition* EnvEpisode::termination(std::span<const BoundCondition> conditions) {
  if (step_ == 0) return nullptr;
  for (const BoundCondition& condition : conditions) {
    if (!violation(condition)) return &condition.condition();
  }
  return nullptr;
}

}  // namespace kiln
