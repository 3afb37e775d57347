#include "simulate/run/run_plan.h"

#include <algorithm>
#include <utility>

#include "core/version.h"
#include "simulate/run/event_block.h"
#include "simulate/run/held_actions.h"
#include "simulate/run/rows.h"

namespace kiln {
namespace {

Physics with_action_channels(Physics physics) {
  add_action_channels(physics.controls, physics.layout);
  return physics;
}

std::vector<ValuePath> bind_observations(const Physics& physics) {
  std::vector<LocatedName> paths = physics.controls.observe;
  if (physics.controls.has_controller && paths.empty()) {
    for (const Channel& channel : physics.layout.channels) {
      if (!channel.path.starts_with("sensors/")) continue;
      paths.push_back({channel.path});
      std::ranges::replace(paths.back().text, '/', '.');
    }
  }
  std::vector<ValuePath> observations;
  for (const LocatedName& path : paths) {
    if (std::ranges::count(observations, path.text, &ValuePath::text) > 0) continue;
    observations.emplace_back(path, "control.observe", physics.layout,
                              ValuePath::Extent::whole_rows);
  }
  return observations;
}

}  // namespace

std::int64_t Physics::weighted_bodies() const {
  const NameList* bodies = find_names(layout, body_name_list);
  return (bodies != nullptr ? std::ssize(bodies->names) * body_weight : 0) + nodes;
}

RunPlan::RunPlan(const Scene& scene, Physics source)
    : physics(with_action_channels(std::move(source))),
      dt(scene.dt),
      steps(scene.steps),
      frame_every(scene.record.every),
      checkpoint_every(scene.record.checkpoint_every),
      selection(physics.layout, scene.record),
      records_events(selection.has_events()),
      sends_event_blocks(has_event_blocks(selection.chosen())),
      checks_every_step(
          !scene.terminate.empty() ||
          std::ranges::count(scene.expect, Condition::When::always, &Condition::when) > 0),
      observations(bind_observations(physics)) {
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
          .plugins = scene.plugins,
          .layout = selection.chosen(),
          .sample_keys = model.sample_keys,
          .decision_names = physics.controls.decision_names,
          .scene_episodes = scene.episodes,
          .episode_count = scene.episodes,
          .compression = scene.record.compression};
}

}  // namespace kiln
