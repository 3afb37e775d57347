// From a scene's fluids to the model and to Params.
#pragma once

#include <string>
#include <vector>

#include "simulate/scene/plan.h"
#include "simulate/systems/liquid/arrays.h"

namespace kiln::liquid {

struct LiquidModel {
  LiquidSizes sizes{};
  std::vector<std::string> names;
  std::vector<Range> particles;
};

struct LiquidEpisodeParams {
  std::vector<SetParams> sets;
  std::vector<Birth> births;
  std::vector<deformable::Sink> sinks;
  std::vector<Displacement> displacements;
  std::vector<Particle> first_states;
};

/// Call it once the deformables are planned.
void plan_liquids(Planner& planner);
/// Call it once bodies are placed.
void build_liquids(EpisodeDraft& draft);
/// Warns of each set that has no particle left in this episode.
void warn_of_buried_sets(const LiquidEpisodeParams& sampled, SceneModel& built);

}  // namespace kiln::liquid
