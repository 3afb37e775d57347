// The episode loop of one env, which the command line and the library share:
//
//   begin(), then for each step: act(), the world's step(), count_step(), and fault() or
//   termination().
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "simulate/run/condition.h"
#include "simulate/run/held_actions.h"
#include "simulate/scene/episode.h"
#include "simulate/world/world.h"

namespace kiln {

class EnvEpisode {
 public:
  /// `rows` receives the env's frame, in a layout that ends with the channels of actions. Envs may
  /// share it. It, the world and the controls must outlive this.
  EnvEpisode(World& world, int env, const Controls& controls, ChannelData& rows)
      : world_(world), env_(env), dt_(controls.dt), rows_(rows), actions_(controls) {}

  std::int64_t number() const { return number_; }
  std::int64_t step() const { return step_; }
  HeldActions& actions() { return actions_; }
  const HeldActions& actions() const { return actions_; }

  void begin(std::int64_t number, const Episode& episode);
  /// Continues after `step` from what World::save() gave. Call begin() first.
  void restore(std::int64_t step, std::span<const std::byte> state);
  /// Writes the actions that are due before the next step. `decision` is empty if there was none.
  void act(std::span<const float> decision) { actions_.act(step_, decision, world_, env_); }
  /// Call it after each step of the world.
  void count_step();

  /// Fills the rows with the present frame, unless they hold it.
  void read_frame();
  /// Call it when something else has used the rows, or has changed the env's state.
  void forget_readings();
  Observation observe(const ValuePath& value);
  std::optional<double> violation(const BoundCondition& condition);

  /// Why the episode is invalid.
  std::optional<std::string> fault() const;
  /// The first of the conditions that holds, or null. None ends an episode before its first step.
  const Condition* termination(std::span<const BoundCondition> conditions);

 private:
  World& world_;
  int env_;
  double dt_;
  ChannelData& rows_;
  HeldActions actions_;
  std::int64_t number_ = 0;
  std::int64_t step_ = 0;
  std::optional<std::string> sampling_fault_;
  bool frame_is_read_ = false;
  std::optional<Measures> measures_;
};

}  // namespace kiln
