#include "simulate/batch/run_plan.h"

#include <algorithm>
#include <utility>

#include "core/version.h"
#include "simulate/batch/interlude.h"

namespace kiln {

RunPlan::RunPlan(const Scene& scene, Physics source)
    : physics(std::move(source)),
      dt(scene.dt),
      steps(scene.steps),
      frame_every(scene.record.every),
      checkpoint_every(scene.record.checkpoint_every),
      selection(physics.layout, scene.record),
      records_events(selection.has_events()),
      sends_interludes(has_interludes(selection.chosen())),
      checks_every_step(
          !scene.terminate.empty() ||
          std::ranges::count(scene.expect, Condition::When::always, &Condition::when) > 0) {
  for (const Condition& condition : scene.terminate)
    terminate.emplace_back(condition, physics.layout);
  for (const Condition& condition : scene.expect) expect.emplace_back(condition, physics.layout);
}

RunHeader RunPlan::header(const Scene& scene, const SceneModel& model) const {
  return {.kiln_version = std::string(kiln_version()),
          .physics_revision = physics_revision,
          .seed = scene.seed,
          .rng = "philox4x32-10",
          .dt = dt,
          .assets = scene.assets,
          .layout = selection.chosen(),
          .sample_keys = model.sample_keys,
          .scene_episodes = scene.episodes,
          .episode_count = scene.episodes,
          .compression = scene.record.compression};
}

}  // namespace kiln
