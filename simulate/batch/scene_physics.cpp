#include "simulate/batch/run_plan.h"

namespace kiln {

Physics scene_physics(const Scene& scene, const SceneModel& model) {
  return {world_layout(model.model),
          [&model](const WorldOptions& options) { return make_world(model.model, options); },
          [&scene, &model](std::int64_t episode) {
            return draw_episode_or_fault(scene, model, episode);
          },
          model.controls,
          model.model.robots.dofs.empty() ? 1 : block_lanes,
          model.model.deformables.sizes.points};
}

}  // namespace kiln
