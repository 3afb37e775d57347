#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "io/scene/scene_file.h"
#include "simulate/scene/episode.h"
#include "tests/simulate/near.h"

namespace kiln {

/// A scene from YAML text, with its model and its first episode.
struct BuiltScene {
  explicit BuiltScene(Scene loaded) : scene(std::move(loaded)) {}
  /// The text gets a last line that gives the steps.
  explicit BuiltScene(const std::string& text, const SceneOverrides& overrides = {})
      : scene(parse_scene(text + "\nsteps: 1", "test.yaml", overrides)) {}

  Episode episode(std::int64_t number) const { return sample_episode(scene, built, number); }

  double sample(const std::string& path, std::int64_t number = 0) const {
    for (std::size_t i = 0; i < built.sample_keys.size(); ++i) {
      if (built.sample_keys[i].path == path) return episode(number).samples[i];
    }
    ADD_FAILURE() << "nothing draws " << path;
    return 0;
  }

  Scene scene;
  SceneModel built = build_model(scene);
  Params params = episode(0).params;
};

/// The message that the scene is refused with.
inline std::string refusal(const std::string& text, const SceneOverrides& overrides = {}) {
  try {
    const BuiltScene accepted(text, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace kiln
