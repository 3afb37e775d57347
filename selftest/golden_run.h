// Runs a built-in scene, to show that a way of running changes no bit.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "selftest/scenes.h"
#include "simulate/scene/episode.h"
#include "simulate/world/world.h"

namespace kiln {

struct GoldenOutcome {
  /// For each episode, a hash of every channel at every step and of the whole state at the end.
  std::vector<std::uint64_t> episodes;
  std::optional<std::string> fault;
  double steps_per_second = 0;  ///< Of all episodes together, without reading frames.

  std::uint64_t hash() const;
};

struct TracedStage {
  std::int64_t step = 0;  ///< Of the world, from 1.
  std::string name;
  std::uint64_t state = 0;
};

class GoldenRun {
 public:
  explicit GoldenRun(const GoldenScene& golden);

  /// Episodes start a few steps apart, and every `hop` steps each restarts from a checkpoint.
  GoldenOutcome run(const WorldOptions& options, std::int64_t hop = 0) const;

  /// The same run, with the state after each stage.
  std::vector<TracedStage> trace(WorldOptions options) const;

 private:
  Params params(std::int64_t episode) const;

  Scene scene_;
  SceneModel built_;
};

/// What a scene's GoldenOutcome::hash() must be.
std::uint64_t known_hash(const GoldenScene& golden);

/// The first stage of `reference` after which `other` had another state, if any.
std::optional<TracedStage> first_different_stage(const std::vector<TracedStage>& reference,
                                                 const std::vector<TracedStage>& other);

/// Runs every built-in scene with these options and on the CPU. Returns how the first to fail did.
std::optional<std::string> why_not_to_trust(WorldOptions options);

}  // namespace kiln
