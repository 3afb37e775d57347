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
  std::span<Module* const> systems() const { return all().subspan(2); }
  const StepSettings& settings() const { return settings_; }

  /// Gives a call to each, in order.
  void run(const Stages& stages, const PhaseCall& call) const;

  /// Makes an env with nothing in it, in arrays that the host can write.
  static void clear(const Storage& episode);
  /// Makes step 0 of an episode there, but for Module::settle().
  void start(const Storage& episode, int env, const Params& params) const;

  void declare_channels(ChannelWriter& channels) const;

 private:
  StepSettings settings_;
  std::vector<std::unique_ptr<Module>> owned_;
  std::vector<Module*> all_;
};

}  // namespace kiln
