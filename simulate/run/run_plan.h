#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "simulate/run/condition.h"
#include "simulate/run/run.h"
#include "simulate/run/selection.h"
#include "simulate/world/world.h"

namespace kiln {

/// Where a runner gets its worlds and sampled episodes.
struct Physics {
  Layout layout;
  std::function<std::unique_ptr<World>(const WorldOptions&)> make_world;
  std::function<Episode(std::int64_t)> sample;
  Controls controls;
  int side_by_side = 1;    ///< So many envs take no longer than one.
  std::int64_t nodes = 0;  ///< The node count of an episode's deformables.
  int body_weight = 1;     ///< The memory of a body and its contacts, over that under `tgs`.

  /// An episode's size, counted in bodies of `tgs`.
  std::int64_t weighted_bodies() const;
};

/// The engine itself. The scene and the model must outlive the result.
Physics scene_physics(const Scene& scene, const SceneModel& model);

/// What every episode of a run does, with each name in `record:`, `terminate:` and `expect:`
/// resolved. Making one throws InputError for a name that leads nowhere.
struct RunPlan {
  RunPlan(const Scene& scene, Physics source);

  /// The header of a run of all episodes, with the scene's text and the assets' hashes left empty.
  RunHeader header(const Scene& scene, const SceneModel& model) const;

  Physics physics;  ///< Its layout ends with the channels of actions.
  double dt;
  std::int64_t steps;
  std::int64_t frame_every;
  std::int64_t checkpoint_every;
  Selection selection;
  bool records_events;
  bool sends_event_blocks;
  std::vector<BoundCondition> terminate;
  std::vector<BoundCondition> expect;
  bool checks_every_step;
  std::vector<ValuePath> observations;  ///< What a controller is sent.
};

}  // namespace kiln
