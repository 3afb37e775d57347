// A scene's keys once checked, and what its asset entries turned out to hold.
#pragma once

#include <kiln/plugin.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/span.h"
#include "simulate/scene/robot_description.h"
#include "simulate/scene/scene.h"
#include "simulate/schema/entry.h"

namespace kiln {

/// One entry of `assets:`. The sizes are the largest among its files.
struct AssetGroup {
  Range files;              ///< In Scene::assets.
  bool is_sampled = false;  ///< It has `files:`, of which each body samples one.
  std::int32_t chunks = 0;  ///< Leaves; 0 if none is fractured.
  std::int32_t bonds = 0;
  std::int32_t hulls = 0;
  std::int32_t all_chunks = 0;
};

class ScenePlugins;

struct SceneSettings {
  std::shared_ptr<const ScenePlugins> plugins;  ///< Holds the keys of added types.
  Entry root;
  std::vector<AssetGroup> asset_groups;
  std::vector<RobotDescription> robots;  ///< One for each entry of `robots:`.
};

/// Gives the assets of one entry, in order.
class AssetSource {
 public:
  virtual ~AssetSource() = default;
  virtual std::vector<std::shared_ptr<const Asset>> load(const SampledEntry& entry,
                                                         std::vector<std::string>& warnings) = 0;
  /// Adds the robot's meshes to the scene's assets, and leaves its URDF in the entry.
  virtual RobotDescription load_robot(Entry& entry, Scene& scene) = 0;
  /// Whether it reads from a recording.
  virtual bool is_stored() const { return false; }
};

/// Checks every key, and only then loads the assets.
Scene read_scene(const Value& tree, const std::string& file, AssetSource& source,
                 const std::vector<api::Plugin>& plugins = {});

/// What SceneAsset::name calls one of an entry's assets.
std::string scene_asset_name(const Entry& entry, std::size_t index);

/// The first step that begins at or after `time`. It forgives the rounding of a fraction.
std::int64_t step_at(double time, double dt);

/// The chunks without children, in rising order.
std::vector<std::int32_t> leaf_chunk_numbers(const Asset& asset);

}  // namespace kiln
