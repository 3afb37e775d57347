#include "simulate/run/run_plan.h"

namespace kiln {

Physics scene_physics(const Scene& scene, const SceneModel& model) {
  return {world_layout(model.model),
          [&model](const WorldOptions& options) { return make_world(model.model, options); },
          [&scene, &model](std::int64_t episode) {
            return sample_episode_or_fault(scene, model, episode);
          },
          model.controls,
          model.model.features.articulated ? block_lanes : 1,
          model.model.other_items};
}

}  // namespace kiln
