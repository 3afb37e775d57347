#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "simulate/batch/condition.h"
#include "simulate/batch/run.h"
#include "simulate/batch/selection.h"
#include "simulate/world.h"

namespace kiln {

/// Where a runner gets its worlds and draws.
struct Physics {
  Layout layout;
  std::function<std::unique_ptr<World>(const WorldOptions&)> make_world;
  std::function<Episode(std::int64_t)> draw;
  Controls controls;
  int side_by_side = 1;    ///< So many envs take no longer than one.
  std::int64_t nodes = 0;  ///< Of an episode's deformables.
};

/// The engine itself. The scene and the model must outlive the result.
Physics scene_physics(const Scene& scene, const SceneModel& model);

/// What every episode of a run does, with each name in `record:`, `terminate:` and `expect:`
/// resolved. Making one throws InputError for a name that leads nowhere.
struct RunPlan {
  RunPlan(const Scene& scene, Physics source);

  /// Of a run of all the scene's episodes. It leaves the scene's text and the assets' hashes empty.
  RunHeader header(const Scene& scene, const SceneModel& model) const;

  Physics physics;  ///< Its layout ends with the channels of actions.
  double dt;
  std::int64_t steps;
  std::int64_t frame_every;
  std::int64_t checkpoint_every;
  Selection selection;
  bool records_events;
  bool sends_interludes;
  std::vector<BoundCondition> terminate;
  std::vector<BoundCondition> expect;
  bool checks_every_step;
  std::vector<ValuePath> observations;  ///< What a controller is sent.
};

}  // namespace kiln
