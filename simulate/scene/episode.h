// From a scene to what a world runs: one model, and the samples of each episode.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "simulate/engine/model.h"
#include "simulate/scene/actions.h"
#include "simulate/scene/scene.h"

namespace kiln {

/// One number that every episode samples.
struct SampleKey {
  /// Such as "bodies.ball.position.z". A repeated body's has a slash: "bodies.crate/3.mass".
  std::string path;
  std::string units;      ///< Empty for pure numbers.
  bool is_index = false;  ///< Of a choice, or of one of an asset's files.
};

struct SceneWarning {
  Location where;
  std::string cause, remedy;
};

struct ScenePlan;

struct SceneModel {
  Model model;
  std::vector<SampleKey> sample_keys;
  std::shared_ptr<const ScenePlan> plan;  ///< Where each thing of the scene lies in the model.
  Controls controls;
  std::vector<SceneWarning> warnings;
};

/// Why an episode's samples cannot be run.
struct SamplingFault {
  std::string cause;
  std::vector<double> samples;
};

struct Episode {
  Params params;
  std::vector<double> samples;       ///< One for each of SceneModel::sample_keys.
  std::vector<std::int32_t> assets;  ///< Those in use, as rising indices into Scene::assets.
  std::optional<SamplingFault> fault;
};

/// Throws InputError for what no episode could run, such as a joint to an unknown body.
SceneModel build_model(const Scene& scene);

/// Depends only on the scene, its seed and the episode's number. Any thread may call it.
/// Throws InputError if the samples contradict each other, or need an asset that is not stored.
Episode sample_episode(const Scene& scene, const SceneModel& model, std::int64_t episode);

/// The same, but samples that cannot be run give a fault. All else is then that of the scene's
/// first episode that can be run, as a placeholder.
Episode sample_episode_or_fault(const Scene& scene, const SceneModel& model, std::int64_t episode);

}  // namespace kiln
