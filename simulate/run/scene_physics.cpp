#include "simulate/run/run_plan.h"

namespace kiln {

Physics scene_physics(const Scene& scene, const SceneModel& model) {
  const Features& features = model.model.features;
  return {world_layout(model.model),
          [&model](const WorldOptions& options) { return make_world(model.model, options); },
          [&scene, &model](std::int64_t episode) {
            return sample_episode_or_fault(scene, model, episode);
          },
          model.controls,
          features.articulated && !features.adaptive ? block_lanes : 1,
          model.model.other_items,
          features.adaptive ? 8 : 1};
}

}  // namespace kiln
