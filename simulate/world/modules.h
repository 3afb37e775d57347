#pragma once

#include <memory>
#include <span>
#include <vector>

#include "simulate/engine/solver.h"

namespace kiln {

/// What a model's worlds are made of: the engine, the solver, and the systems that it uses.
class Modules {
 public:
  explicit Modules(const Model& model);

  std::span<Module* const> all() const { return all_; }
  Module& engine() const { return *all_[0]; }
  Module& solver() const { return *all_[1]; }
  std::span<Module* const> systems() const { return all().subspan(first_system_); }
  bool is_adaptive() const { return model_.features.adaptive; }
  const StepSettings& settings() const { return settings_; }

  /// Gives a call to each, in order.
  void run(const Stages& stages, const PhaseCall& call) const;

  /// Takes the iterative islands that have this schedule through the step, or tries to.
  void attempt_iterative_islands(const Stages& stages, std::int32_t schedule) const;
  void solve_fixed_islands(const Stages& stages) const;

  /// Makes an env with nothing in it, in arrays that the host can write.
  static void clear(const Storage& episode);
  /// Makes step 0 of an episode there, but for Module::settle().
  void start(const Storage& episode, int env, const Params& params) const;

  void declare_channels(ChannelWriter& channels) const;

 private:
  void attempt(const Stages& stages, IslandMethod method, const StepSettings& settings) const;

  const Model& model_;
  StepSettings settings_;
  std::vector<std::unique_ptr<Module>> owned_;
  std::vector<Module*> all_;
  std::size_t first_system_ = 0;
  // With Features::mixes_methods.
  Module* iterative_ = nullptr;
  Module* passes_ = nullptr;
  std::vector<Module*> iterative_systems_;
};

}  // namespace kiln
