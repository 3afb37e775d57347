#include "tests/fuzz/small_run.h"

#include <array>
#include <optional>
#include <utility>

#include "io/asset/asset_group.h"
#include "io/recording/run_output.h"
#include "io/scene/scene_file.h"
#include "tests/fuzz/files.h"

namespace kiln {
namespace {

SampleRun record_sample(std::size_t index) {
  constexpr std::array<const char*, sample_run_count> scenes{
      "configs/sensors.yaml",          "configs/conveyor.yaml",
      "configs/gripper.yaml",          "tests/data/scene_v1.yaml",
      "tests/fuzz/seeds/movers.yaml",  "tests/fuzz/seeds/deformables.yaml",
      "tests/fuzz/seeds/breaking.yaml"};
  SceneOverrides overrides{.sets = {"steps=3", "episodes=2", "record={checkpoint_every: 2}"}};
  // Frames this far apart have event blocks between them.
  if (index == 1) overrides.sets = {"steps=18", "record={every: 0, checkpoint_every: 17}"};
  SmallRun run(load_scene(project_path(scenes.at(index)), overrides));
  run.header.scene_text = scene_text(run.scene);
  for (const SceneAsset& entry : run.scene.assets)
    run.header.asset_hashes.push_back(hash_asset(*entry.asset));

  const std::string name = "sample" + std::to_string(index);
  RunOutput output(scratch_path(name), run.header);
  std::int64_t next = 0;
  const auto next_job = [&] {
    return next < run.scene.episodes ? std::optional(Job{next++}) : std::nullopt;
  };
  RunControl control;
  Runner(run.plan, run.scene.episodes, {}).run(next_job, output.journal(), control);
  output.journal().flush();
  const std::string journal = file_bytes(scratch_path(name + ".part"));
  output.commit(true);
  return {scratch_path(name), write_scratch(name + ".journal", journal)};
}

}  // namespace

SmallRun::SmallRun(Scene loaded) : scene(std::move(loaded)) {}

bool SmallRun::is_cheap_to_step() const {
  const Model& built = model.model;
  // No plug-in is loaded, so a scene that uses one cannot be stepped at all.
  return scene.plugins.empty() && built.body_names.size() <= 64 && plan.physics.nodes <= 200 &&
         built.solver.substeps <= 32 && built.solver.iterations <= 32 && built.dt <= 0.02;
}

void try_first_step(const Scene& scene) {
  const SmallRun run(scene);
  const Episode episode = sample_episode(run.scene, run.model, 0);
  if (!run.is_cheap_to_step()) return;
  const auto world = make_world(run.model.model, {});
  world->start(0, episode.params);
  world->step();
  ChannelData data(run.plan.physics.layout.channels.size());
  world->read_frame(0, data);
}

const SampleRun& sample_run(std::size_t index) {
  static std::array<std::optional<SampleRun>, sample_run_count> runs;
  if (!runs.at(index)) runs.at(index) = record_sample(index);
  return *runs.at(index);
}

}  // namespace kiln
