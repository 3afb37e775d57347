// Scenes as YAML. Everything here throws InputError, with file and line, for a bad scene.
#pragma once

#include <kiln/plugin.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "simulate/scene/scene.h"

namespace kiln {

/// What the command line changes in a scene.
struct SceneOverrides {
  std::vector<std::string> sets;    ///< Each "KEY.PATH=VALUE", applied in order.
  std::vector<std::string> assets;  ///< Each "NAME=FILE", or "NAME=-" for standard input.
  std::optional<std::uint64_t> seed;
  std::vector<SceneAsset> cooked;  ///< As `assets`, from memory.
  std::vector<api::Plugin> plugins;
};

/// Reads a file, or standard input for "-", and loads, cooks and fractures its assets.
Scene load_scene(const std::string& path, const SceneOverrides& overrides = {});

/// The same from text. `file` names it in messages, and paths are relative to its folder.
Scene parse_scene(std::string_view text, const std::string& file,
                  const SceneOverrides& overrides = {});

/// YAML with every default filled in. With the sampled assets, it gives the same episodes again.
/// It holds no absolute path, so reloading it may give a robot's meshes other names.
std::string scene_text(const Scene& scene);

/// Reloads scene_text(). It opens no file: `assets` holds those that were stored, in any order.
/// The result lists the same assets in the same order as the original scene did.
Scene parse_stored_scene(std::string_view text, const std::string& file,
                         const std::vector<SceneAsset>& assets,
                         const std::vector<std::string>& sets = {},
                         const std::vector<api::Plugin>& plugins = {});

}  // namespace kiln
