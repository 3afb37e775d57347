// The two places that a scene's assets come from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulate/scene/settings.h"

namespace kiln {

/// How the Mark of a value that came from --asset begins. Its path is relative to the working
/// folder, as on any command line.
inline constexpr std::string_view asset_option = "--asset ";

/// A path that a scene gives. `folder` is empty, or ends in a slash.
std::string in_folder(const std::string& folder, std::string path);

/// Reads files, and cooks and fractures what the entry asks for.
class FileAssets final : public AssetSource {
 public:
  /// Each of `cooked` stands for the entry of its name.
  FileAssets(const std::string& scene_file, const std::vector<SceneAsset>& cooked);
  std::vector<std::shared_ptr<const Asset>> load(const SampledEntry& entry,
                                                 std::vector<std::string>& warnings) override;
  RobotDescription load_robot(Entry& entry, Scene& scene) override;

  /// Gives each asset of the scene that was loaded its source.
  void name_sources(Scene& scene) const;

 private:
  std::map<std::string, std::string> sources_;  ///< By the asset's name.
  std::string folder_;                          ///< Empty, or ends in a slash.
  const std::vector<SceneAsset>& cooked_;
};

/// Looks up what a recording stored. Those that it did not store are null.
class StoredAssets final : public AssetSource {
 public:
  explicit StoredAssets(const std::vector<SceneAsset>& assets) : assets_(assets) {}
  std::vector<std::shared_ptr<const Asset>> load(const SampledEntry& entry,
                                                 std::vector<std::string>& warnings) override;
  RobotDescription load_robot(Entry& entry, Scene& scene) override;
  bool is_stored() const override { return true; }

 private:
  const std::vector<SceneAsset>& assets_;
  std::int64_t listed_ = 0;
};

}  // namespace kiln
